#include "counters/roofline/peaks_cache.h"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "counters/cpu/probe_loops.h"
#include "layers/yaml/expression.h"
#include "support/output_file.h"

namespace layer_bench {
namespace {

constexpr std::string_view kFormatVersion = "1";

std::filesystem::path cache_folder() {
  const auto folder_in = [](const char* variable) {
    const char* value = std::getenv(variable);
    return std::filesystem::path(value == nullptr ? "" : value);
  };
  if (folder_in("XDG_CACHE_HOME").is_absolute()) return folder_in("XDG_CACHE_HOME");
  return folder_in("HOME").is_absolute() ? folder_in("HOME") / ".cache" : "";
}

double rate_of(const yaml::Node& node) {
  const double rate = evaluate(node, yaml::no_variables).as_number().value_or(0);
  if (rate <= 0) node.fail("a peak must be a number above 0");
  return rate;
}

}  // namespace

std::filesystem::path peaks_cache_file(const DeviceDescription& device) {
  if (cache_folder().empty()) return {};
  utsname system{};
  uname(&system);
  // A virtual machine may keep its names when it moves to another generation of processor.
  std::string name = fmt::format("{} {} {} {} threads", system.nodename, device.name,
                                 widest_probe_loops().instruction_set, device.threads);
  std::ranges::replace_if(name, [](unsigned char c) { return std::isalnum(c) == 0; }, '_');
  return cache_folder() / "layer_bench" / "peaks" / (name + ".yaml");
}

std::optional<Peaks> load_peaks(const std::filesystem::path& file) {
  try {
    const yaml::Node root = yaml::parse_file(file);
    if (root.at("format").scalar() != kFormatVersion) return std::nullopt;
    Peaks peaks{.bytes_per_second = rate_of(root.at("bytes_per_second"))};
    for (const yaml::Node& entry : root.at("flops_per_second").entries()) {
      peaks.flops_per_second[parse_enum<DType>(entry.key)] = rate_of(entry);
    }
    if (!peaks.flops_per_second.contains(DType::kFp32)) return std::nullopt;
    if (const yaml::Node* writes = root.find("write_bytes_per_second")) {
      peaks.write_bytes_per_second = rate_of(*writes);
      peaks.cached_write_bytes_per_second = rate_of(root.at("cached_write_bytes_per_second"));
      peaks.copy_bytes_per_second = rate_of(root.at("copy_bytes_per_second"));
      peaks.compute_probe_seconds = rate_of(root.at("compute_probe_seconds"));
      peaks.memory_probe_seconds = rate_of(root.at("memory_probe_seconds"));
    }
    return peaks;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void save_peaks(const Peaks& peaks, const std::filesystem::path& file) {
  std::vector<std::string> rates;
  for (const auto& [dtype, rate] : peaks.flops_per_second) {
    rates.push_back(fmt::format("{}: {}", name_of(dtype), rate));
  }
  std::filesystem::create_directories(file.parent_path());
  std::string text =
      fmt::format("format: {}\nbytes_per_second: {}\nflops_per_second: {{{}}}\n", kFormatVersion,
                  peaks.bytes_per_second.value_or(0), join(rates, ", "));
  if (peaks.write_bytes_per_second) {
    text += fmt::format(
        "write_bytes_per_second: {}\ncached_write_bytes_per_second: {}\ncopy_bytes_per_second: {}\n"
        "compute_probe_seconds: {:.12f}\nmemory_probe_seconds: {:.12f}\n",
        *peaks.write_bytes_per_second, peaks.cached_write_bytes_per_second.value_or(0),
        peaks.copy_bytes_per_second.value_or(0), peaks.compute_probe_seconds,
        peaks.memory_probe_seconds);
  }
  OutputFile(file).write(text);
}

}  // namespace layer_bench
