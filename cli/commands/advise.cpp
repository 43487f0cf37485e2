#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "analysis/advice/advice_text.h"
#include "analysis/advice/advised_run.h"
#include "analysis/advice/report_findings.h"
#include "analysis/stored_inputs.h"
#include "analysis/worker_server.h"
#include "benchmarks/cases/lists.h"
#include "benchmarks/runner/worker_pool.h"
#include "cli/commands.h"
#include "importers/file_kind.h"
#include "importers/piped_inputs.h"
#include "importers/selection.h"
#include "results/io/outputs.h"
#include "results/io/run_file.h"
#include "results/report/run_page.h"

namespace layer_bench {
namespace {

// A trace could be either, and holds times.
bool names_a_profile(const std::string& word) {
  const std::string extension = lower_case(std::filesystem::path(word).extension());
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(word, ignored) || extension == ".yaml" ||
      extension == ".yml") {
    return false;
  }
  const FileKind kind = kind_of_file(word);
  return kind == FileKind::kTrace || kind == FileKind::kOther;
}

Run stored_run(const AdviseOptions& options) {
  const SweepOptions& sweep = options.run.sweep;
  if (sweep.networks.size() != 1 || !sweep.layers.empty()) {
    throw InputError("advise takes one network, or one profile");
  }
  std::string measuring_option = options.largest_error > 0 ? "max-error" : "";
  for (const auto& [key, values] : sweep.values) {
    if (key != "batch" && !values.empty()) measuring_option = key;
  }
  if (!measuring_option.empty()) {
    throw InputError(
        "--" + measuring_option + " is for a network, which is run, and " + sweep.networks[0] +
        " is a profile, which is only read; `import -o NET.yaml` makes a network of a trace");
  }
  if (split_lists("--batch", sweep.values.at("batch")).size() > 1) {
    throw InputError("advise takes one --batch");
  }
  return load_run(sweep.networks[0], {});
}

// `claim_outputs` gets the files that the worker has read, before anything is measured.
Run measured_run(const AdviseOptions& options, const auto& claim_outputs) {
  const RunOptions& given = options.run;
  if (!options.shapes_from.empty()) {
    throw InputError("--shapes-from is for an imported profile, and not for a network");
  }
  if (devices_of(given).size() > 1) throw InputError("advise takes one --device");
  keep_piped_inputs(given.sweep);
  WorkerPool pool(given);
  const auto [variant, network] = load_one_variant("advise", given.sweep);
  const Manifest manifest = pool.manifest();
  claim_outputs(manifest.inputs);
  Run run = advised_run(pool, manifest, options.largest_error);
  run.origin = network.name;
  return run;
}

// An ONNX model's images are NCHW, and a saving must be counted from there. But runtimes hold
// 8-bit images with their channels last, and a trace's layers have their own layouts.
void start_from_own_layout(SweepOptions& sweep) {
  if (!sweep.values["layout"].empty()) return;
  keep_piped_inputs(sweep);
  const Network network = load_one_variant("advise", sweep).second;
  const bool is_quantized = std::ranges::any_of(network.layers, [](const Layer& layer) {
    return is_8_bit(layer.op->dtype()) && layer.op->cost().macs > 0;
  });
  if (network.framework == Framework::kOnnx && !is_quantized) sweep.values["layout"] = {"nchw"};
}

}  // namespace

ExitStatus advise_command(AdviseOptions options) {
  const auto format = parse_enum<TableFormat>(options.format);
  if (std::isnan(options.largest_error)) throw InputError("--max-error takes a number from 0 to 1");
  options.run.profile.is_on = true;
  options.run.case_timeout = "0";  // `advise` has no flag that would allow more
  const bool is_of_a_profile = std::ranges::any_of(options.run.sweep.networks, names_a_profile);
  if (!is_of_a_profile) start_from_own_layout(options.run.sweep);
  if (options.run.is_worker) return serve_as_worker(options.run);
  const OutputOptions& output = options.run.output;
  std::optional<OutputFile> file;
  std::optional<OutputFile> page;
  const auto claim_outputs = [&](const std::vector<std::string>& inputs_of_workers) {
    Outputs outputs(output.forces, inputs_of_workers);
    file = outputs.claim_if_given("--benchmark_out", output.file, run_kind());
    page = outputs.claim_if_given("--html", output.html_file, page_kind());
    format_by_extension("advise's --benchmark_out", output.file, {"json"});
  };

  const Run run = is_of_a_profile ? stored_run(options) : measured_run(options, claim_outputs);
  SweepOptions shapes = options.run.sweep;
  shapes.networks.clear();
  if (!options.shapes_from.empty()) shapes.networks = {options.shapes_from};
  const Report report = report_with_findings({run}, shapes);
  if (is_of_a_profile) claim_outputs({});
  if (file) file->write(run_json(run));
  if (page) page->write(run_page(report, {}).html());
  for (const std::string& remark : print_advice(std::cout, report, format)) {
    say(on_one_line(remark));
  }
  return kFine;
}

}  // namespace layer_bench
