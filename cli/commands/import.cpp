#include <fmt/format.h>

#include <algorithm>

#include "analysis/stored_inputs.h"
#include "cli/commands.h"
#include "importers/file_kind.h"
#include "importers/network_sources.h"
#include "importers/piped_inputs.h"
#include "importers/selection.h"
#include "layers/yaml/network_reader.h"
#include "results/io/outputs.h"
#include "results/io/run_file.h"
#include "results/report/report_reader.h"

namespace layer_bench {
namespace {

std::string contents_of(const Section& section) {
  if (section.kind == Section::Kind::kOperators) {
    return counted(std::ssize(section.operators), "operator row");
  }
  if (section.kind == Section::Kind::kModules) return counted(std::ssize(section.layers), "module");
  std::int64_t kernels = 0;
  for (const ReportedLayer& layer : section.layers) kernels += std::ssize(layer.kernels);
  return counted(std::ssize(section.layers), "layer") +
         (kernels == 0 ? "" : " with " + counted(kernels, "kernel"));
}

std::string contents_of(const Network& network, const ImportedNetwork& imported, FileKind kind) {
  std::string text = counted(std::ssize(network.layers), "layer");
  if (kind == FileKind::kTrace) {
    std::int64_t calls = 0;
    for (const Layer& layer : network.layers) calls += layer.calls;
    text += " with " + counted(calls, "call");
  } else if (kind == FileKind::kShapeList) {
    text += " from " + counted(std::ssize(imported.entries), "problem");
  }
  const std::int64_t missing = count_missing(network.layers);
  return text + (missing == 0 ? "" : fmt::format("; {} of the layers unsupported", missing));
}

void check_settings_apply(const NetworkSettings& settings, const ImportedNetwork& imported) {
  const auto check = [&](const std::string& name, const std::string& flag) {
    if (std::ranges::count(imported.sizes, name) != 0) return;
    throw InputError(flag + " is given, but " + imported.origin + " has no such size" +
                     suggestion(name, imported.sizes));
  };
  if (settings.batch) check("batch", "--batch");
  for (const auto& [name, value] : settings.params) check(name, "--set " + name);
}

void write_network(const ImportOptions& options) {
  if (!options.published.target.empty()) throw InputError("--target is for a table, not a network");
  keep_piped_input(options.file);
  const FileKind kind = kind_of_file(file_meant_by(options.file));
  const NetworkSettings settings = load_settings(options.sizes);
  if (!options.op.empty() && kind != FileKind::kShapeList) {
    throw InputError("--op is for a list of shapes");
  }
  ImportedNetwork imported = import_network(file_meant_by(options.file),
                                            {{options.op}, options.sizes.input_shapes}, settings);
  check_settings_apply(settings, imported);
  if (!options.published.name.empty()) imported.name = options.published.name;
  const Network network = read_network(imported.document(), imported.name, {});
  const std::string text = imported.yaml_text();
  Outputs(options.forces)
      .claim("--output", options.output, unedited_network_kind(text))
      .write(with_checksum_line(text));
  say(fmt::format("imported {}: {}", network.name, contents_of(network, imported, kind)));
  for (const std::string& note : imported.notes) say(on_one_line(note));
}

void write_run(const ImportOptions& options) {
  if (!options.op.empty()) throw InputError("--op is for a list of shapes, with -o NETWORK.yaml");
  const NetworkSettings sizes = load_settings(options.sizes);
  if (sizes.batch || !sizes.params.empty() || !options.sizes.input_shapes.empty()) {
    throw InputError("--batch, --set and --input are for an ONNX model, with -o NETWORK.yaml");
  }
  const Run run = load_run(options.file, options.published);
  if (!run.is_imported()) throw InputError(options.file + " is a run already");

  Outputs(options.forces).claim("--output", options.output, run_kind()).write(run_json(run));

  const Report report = report_of({run});
  for (const Section& section : report.sections) {
    say(on_one_line("imported " + section.name + ": " + contents_of(section)));
  }
  for (const std::string& note : report.notes) say(on_one_line(note));
}

}  // namespace

ExitStatus import_command(const ImportOptions& options) {
  std::string name = lower_case(options.output);
  if (name.ends_with(".gz")) name.resize(name.rfind('.'));
  const bool wants_network = name.ends_with(".yaml") || name.ends_with(".yml");
  if (!wants_network && !name.ends_with(".json")) {
    throw InputError(
        "import needs -o with a name that ends in .json, for a run, or in .yaml, for a network");
  }
  (wants_network ? write_network : write_run)(options);
  return kFine;
}

}  // namespace layer_bench
