#include "cli/commands/versions.h"

#include <fmt/format.h>

#include "benchmarks/runner/google_benchmark.h"
#include "importers/onnx/library.h"
#include "importers/shipped_files.h"
#include "layers/device_loader.h"

namespace layer_bench {
namespace {

// A part that cannot be loaded says why.
std::string line_of(const char* part, const auto& versions) {
  try {
    return fmt::format("\n{}: {}", part, versions_text(versions()));
  } catch (const std::runtime_error& error) {
    return fmt::format("\n{}: absent ({})", part, error.what());
  }
}

Record harness_versions() {
  const std::string version = Value(google_benchmark_context(""))["library_version"].text();
  return {{"Google Benchmark", version.substr(version.starts_with('v') ? 1 : 0)}};
}

// They load without a GPU.
Record cuda_versions() {
  const OfflinePlanner opened = open_offline_planner(load_gpu("h100"));
  if (opened.versions.empty()) {
    throw std::runtime_error(opened.shortfall.substr(opened.shortfall.find(": ") + 2));
  }
  return opened.versions;
}

}  // namespace

std::string versions_report() {
  return "layer_bench " LAYER_BENCH_VERSION + line_of("harness", harness_versions) +
         line_of("cpu", [] { return open_device("cpu", 1)->description().versions; }) +
         line_of("cuda", cuda_versions) +
         line_of("onnx", [] { return Record{{"libonnx", onnx::library().version()}}; });
}

}  // namespace layer_bench
