#include "layers/gpu_file.h"

#include <fmt/format.h>

#include <cmath>

#include "layers/yaml/expression.h"

namespace layer_bench {
namespace {

constexpr std::string_view kFormatVersion = "1";

// Calls `visit(key, field, unit)`; the file counts each field in that unit.
void for_each_number(auto& device, const auto& visit) {
  auto& gpu = device.gpu;
  visit("compute_capability", gpu.compute_capability, 1);
  visit("multiprocessors", gpu.multiprocessors, 1);
  visit("clock_mhz", gpu.clock_hz, 1e6);
  visit("memory_clock_mhz", gpu.memory_clock_hz, 1e6);
  visit("memory_bus_bits", gpu.memory_bus_bits, 1);
  visit("memory_mib", gpu.memory_bytes, 1 << 20);
  visit("l2_kib", device.last_level_cache_bytes, 1 << 10);
  visit("threads_per_multiprocessor", gpu.threads_per_multiprocessor, 1);
  visit("blocks_per_multiprocessor", gpu.blocks_per_multiprocessor, 1);
  visit("shared_bytes_per_block", gpu.shared_bytes_per_block, 1);
}

double count_in(const yaml::Node& node) {
  constexpr double kLargest = 1 << 24;
  const double count = evaluate(node, yaml::no_variables).as_number().value_or(0);
  if (count >= 1 && count <= kLargest && count == std::floor(count)) return count;
  const bool is_version = node.key == "compute_capability";
  node.fail(fmt::format("{} must be a whole number from 1 to {}{}", node.key, kLargest,
                        is_version ? ", such as 89 for 8.9" : ""));
}

std::string quoted(const std::string& text) { return "'" + replace_all(text, "'", "''") + "'"; }

}  // namespace

DeviceDescription read_gpu(const yaml::Node& root) {
  root.expect_format(kFormatVersion);
  DeviceDescription device{.kind = DeviceKind::kCuda};
  std::vector<std::string> keys{"format", "name", "source", "timing"};
  for_each_number(
      device, [&](const char* key, auto& /*field*/, double /*unit*/) { keys.emplace_back(key); });
  root.allow_only(keys, "key");
  device.name = root.at("name").scalar();
  for_each_number(device, [&]<class Field>(const char* key, Field& field, double unit) {
    field = static_cast<Field>(count_in(root.at(key)) * unit);
  });
  return device;
}

std::string gpu_yaml(const DeviceDescription& device, const std::string& source) {
  std::string text = fmt::format("format: {}\nname: {}\nsource: {}\n", kFormatVersion,
                                 quoted(device.name), quoted(source));
  for_each_number(device, [&](const char* key, auto field, double unit) {
    text += fmt::format("{}: {}\n", key, std::llround(static_cast<double>(field) / unit));
  });
  return text;
}

}  // namespace layer_bench
