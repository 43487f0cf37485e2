#include <sstream>

#include "cli/commands.h"
#include "cli/stored_inputs.h"
#include "results/json_writer.h"
#include "results/report/report_reader.h"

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

}  // namespace

ExitStatus import_command(const ImportOptions& options) {
  if (!options.output.ends_with(".json")) {
    throw InputError("import needs -o with a name that ends in .json, since a table becomes a run");
  }
  protect_inputs("--output", options.output, {options.file});
  const OutputFile output(options.output);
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
  return kFine;
}

}  // namespace layer_bench
