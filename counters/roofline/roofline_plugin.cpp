#include "counters/roofline/roofline_plugin.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "counters/plugin_adapter.h"

namespace layer_bench {

// Layers of indices do an operation an element at most, so any vector unit's peak serves.
std::optional<double> Peaks::rate_in(DType dtype) const {
  const auto found = flops_per_second.find(is_index_type(dtype) ? DType::kFp32 : dtype);
  return found == flops_per_second.end() ? std::nullopt : std::optional(found->second);
}

double Peaks::floor_seconds(double flops, DType dtype, std::int64_t bytes,
                            std::int64_t written_bytes, const MachineSpeed& speed) const {
  constexpr double kUnbounded = std::numeric_limits<double>::infinity();
  const double read_rate = bytes_per_second.value_or(kUnbounded);
  const std::int64_t written = std::clamp<std::int64_t>(written_bytes, 0, bytes);
  const std::int64_t cached = std::min(written, cache_bytes);
  double moving = static_cast<double>(bytes) / read_rate;
  if (write_bytes_per_second && bytes > core_cache_bytes) {
    const double writing =
        (static_cast<double>(cached) / cached_write_bytes_per_second.value_or(read_rate)) +
        (static_cast<double>(written - cached) / *write_bytes_per_second);
    moving = (static_cast<double>(bytes - written) / read_rate) + writing;
    // Only as many bytes as are both read and written can overlap.
    if (const auto paired = static_cast<double>(std::min(written, bytes - written));
        paired > 0 && copy_bytes_per_second) {
      const double apart = (1 / read_rate) + (writing / static_cast<double>(written));
      moving -= paired * std::max(0.0, apart - (2 / *copy_bytes_per_second));
    }
  }
  return std::max(flops / rate_in(dtype).value_or(kUnbounded) / speed.compute,
                  moving / speed.memory);
}

void RooflinePlugin::collect(const LbLayer& layer, const LbHost& host) const {
  const bool is_fp4 = std::string_view(layer.dtype) == "fp4";
  const DType dtype = is_fp4 ? DType::kFp8 : parse_enum<DType>(layer.dtype);
  const double speedup = is_fp4 ? peaks_.fp4_over_fp8 : 1;
  const std::optional<double> flops_per_second = peaks_.rate_in(dtype);
  if (!flops_per_second || speedup == 0 || !peaks_.bytes_per_second) {
    const std::string warning = fmt::format(
        "memory_bound and roofline_percent are absent: this device's {} peaks are unknown",
        layer.dtype);
    host.warn(host.context, warning.c_str());
    return;
  }
  const double floor = peaks_.floor_seconds(static_cast<double>(layer.needed_flops) / speedup,
                                            dtype, layer.needed_bytes, layer.write_bytes);
  record_for_layer(host, metrics::kFloorSeconds, floor, LB_MODELLED);
  record_for_layer(host, metrics::kRidge, speedup * *flops_per_second / *peaks_.bytes_per_second,
                   LB_MODELLED);
}

}  // namespace layer_bench
