#include "counters/roofline/gpu_peaks.h"

#include <algorithm>
#include <cmath>

#include "layers/modules.h"
#include "layers/yaml/expression.h"

namespace layer_bench {
namespace {

// One entry of the table.
struct GpuKind {
  bool matches(const DeviceDescription& device) const {
    const std::string name = " " + replace_all(device.name, "-", " ") + " ";
    const auto is_in_name = [&](const std::string& word) {
      return name.find(" " + word + " ") != std::string::npos;
    };
    return device.gpu.compute_capability == compute_capability &&
           device.gpu.multiprocessors <= most_multiprocessors &&
           (names.empty() || std::ranges::any_of(names, is_in_name));
  }

  double compute_capability = 0;
  std::vector<std::string> names;
  double most_multiprocessors = INFINITY;
  std::map<DType, double> per_cycle;
  double fp4_per_cycle = 0;
  std::optional<double> bytes_per_second;
};

double positive_number_in(const yaml::Node& node) {
  const double number = evaluate(node, yaml::no_variables).as_number().value_or(0);
  if (number > 0 && std::isfinite(number)) return number;
  node.fail("'" + node.key + "' must be a number above 0");
}

GpuKind read_kind(const yaml::Node& entry) {
  entry.allow_only({"compute_capability", "names", "most_multiprocessors", "per_cycle",
                    "memory_gb_per_second", "source"},
                   "key");
  if (entry.at("source").scalar().empty()) entry.fail("'source' is empty");
  const yaml::Node& capability = entry.at("compute_capability");
  GpuKind kind{.compute_capability = positive_number_in(capability)};
  if (capability.scalar().find('.') != std::string::npos) {
    capability.fail("'compute_capability' must be a whole number, such as 89 for 8.9");
  }
  if (const yaml::Node* names = entry.find("names")) {
    for (const yaml::Node& word : names->items()) kind.names.push_back(word.scalar());
  }
  if (const yaml::Node* most = entry.find("most_multiprocessors")) {
    kind.most_multiprocessors = positive_number_in(*most);
  }
  for (const yaml::Node& rate : entry.at("per_cycle").entries()) {
    if (rate.key == "fp4") {
      kind.fp4_per_cycle = positive_number_in(rate);
      continue;
    }
    kind.per_cycle[rate.blame([&] { return parse_enum<DType>(rate.key); })] =
        positive_number_in(rate);
  }
  if (const yaml::Node* bandwidth = entry.find("memory_gb_per_second")) {
    kind.bytes_per_second = 1e9 * positive_number_in(*bandwidth);
  }
  return kind;
}

}  // namespace

Peaks gpu_peaks(const DeviceDescription& device, const yaml::Node& table) {
  table.expect_format("1");
  table.allow_only({"format", "gpus"}, "key");
  std::vector<GpuKind> kinds;
  for (const yaml::Node& entry : table.at("gpus").items()) kinds.push_back(read_kind(entry));

  const GpuDescription& gpu = device.gpu;
  Peaks peaks{.source = Source::kModelled};
  // The bus moves data on both edges of the clock.
  const double bytes_per_second = 2 * gpu.memory_clock_hz * gpu.memory_bus_bits / 8;
  if (bytes_per_second > 0) peaks.bytes_per_second = bytes_per_second;
  const auto kind =
      std::ranges::find_if(kinds, [&](const GpuKind& each) { return each.matches(device); });
  if (kind == kinds.end()) return peaks;
  if (kind->bytes_per_second) peaks.bytes_per_second = kind->bytes_per_second;
  for (const auto& [dtype, per_cycle] : kind->per_cycle) {
    const double per_second = gpu.clock_hz * gpu.multiprocessors * per_cycle;
    if (per_second > 0) peaks.flops_per_second[dtype] = per_second;
    if (dtype == DType::kFp8) peaks.fp4_over_fp8 = kind->fp4_per_cycle / per_cycle;
  }
  return peaks;
}

Peaks gpu_peaks(const DeviceDescription& device) {
  return gpu_peaks(device, yaml::parse_file(gpu_peaks_file()));
}

std::filesystem::path gpu_peaks_file() { return shipped_folder() / "gpu_peaks.yaml"; }

}  // namespace layer_bench
