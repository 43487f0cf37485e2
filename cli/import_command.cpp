#include <fmt/format.h>

#include <sstream>

#include "cli/commands.h"
#include "cli/stored_inputs.h"
#include "importers/networks/shape_list.h"
#include "layers/yaml/network_reader.h"
#include "results/json_writer.h"
#include "results/report/report_reader.h"
#include "results/stored_file.h"

namespace layer_bench {
namespace {

std::string contents_of(const Profile& profile) {
  if (profile.kind == Profile::Kind::kOperators) {
    return counted(std::ssize(profile.operators), "operator row");
  }
  if (profile.kind == Profile::Kind::kModules) return counted(std::ssize(profile.layers), "module");
  std::int64_t kernels = 0;
  for (const LayerProfile& layer : profile.layers) kernels += std::ssize(layer.kernels);
  return counted(std::ssize(profile.layers), "layer") +
         (kernels == 0 ? "" : " with " + counted(kernels, "kernel"));
}

void import_network(const ImportOptions& options, const OutputFile& output) {
  const std::string text = read_stored_file(options.file);
  if (!is_shape_list(text)) {
    throw InputError(options.file +
                     " is no list of benchdnn's problems, and so makes no network; a table of "
                     "times makes a run, with -o RUN.json");
  }
  if (!options.published.target.empty()) throw InputError("--target is for a table, not a network");
  ImportedNetwork imported = read_shape_list(text, options.file, options.op == "conv_transpose");
  if (!options.published.name.empty()) imported.name = options.published.name;
  const Network network = read_network(imported.document(), imported.name, {});
  output.write(imported.yaml_text());
  say(fmt::format("imported {}: {} from {}", network.name,
                  counted(std::ssize(network.layers), "layer"),
                  counted(std::ssize(imported.entries), "problem")));
}

void import_run(const ImportOptions& options, const OutputFile& output) {
  if (!options.op.empty()) throw InputError("--op is for a list of shapes, with -o NETWORK.yaml");
  const StoredRun run = load_run(options.file, options.published);
  if (!run.is_imported()) throw InputError(options.file + " is a run already");
  std::ostringstream text;
  JsonWriter::write(text, run);
  output.write(text.view());

  const Report report = report_of({&run, 1});
  for (const Profile& profile : report.profiles) {
    say(on_one_line("imported " + profile.name + ": " + contents_of(profile)));
  }
  for (const std::string& note : report.notes) say(on_one_line(note));
}

}  // namespace

ExitStatus import_command(const ImportOptions& options) {
  const bool wants_network = options.output.ends_with(".yaml") || options.output.ends_with(".yml");
  if (!wants_network && !options.output.ends_with(".json")) {
    throw InputError(
        "import needs -o with a name that ends in .json, for a run, or in .yaml, for a network");
  }
  protect_inputs("--output", options.output, {options.file});
  (wants_network ? import_network : import_run)(options, OutputFile(options.output));
  return kFine;
}

}  // namespace layer_bench
