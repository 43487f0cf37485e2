#include "results/report/work.h"

namespace layer_bench {

Work Work::from(const Record& counters, const Value& sources, std::optional<double> seconds) {
  const auto counter = [&](std::string_view name) -> Figure {
    const Value* value = find_field(counters, name);
    if (value == nullptr) return {};
    return {.value = value->as_number(), .is_modelled = sources[name] == "modelled"};
  };
  const bool is_counted = counter("executed_flops").value || !counter("flops").value;
  const std::optional<double> traced_seconds = counter("gpu_seconds").value;
  return {.seconds = traced_seconds ? traced_seconds : seconds,
          .flops = counter(is_counted ? "executed_flops" : "flops"),
          .read_bytes = counter("dram_read_bytes"),
          .write_bytes = counter("dram_write_bytes"),
          .occupancy = counter("achieved_occupancy"),
          .intensity = counter(is_counted ? "measured_intensity" : "arithmetic_intensity"),
          .throughput = counter("measured_throughput"),
          .memory_bound = counter(is_counted ? "measured_memory_bound" : "memory_bound")};
}

Work Work::none() { return {.seconds = 0, .flops = {0}, .read_bytes = {0}, .write_bytes = {0}}; }

void Work::add(const Work& part, double times) {
  if (part.seconds == 0) return;  // a view, whatever else its row says
  const Figure count{times};
  const Figure added = count * Figure{part.seconds};
  const Figure time = Figure{seconds} + added;
  const Figure weighted = (occupancy * Figure{seconds}) + (part.occupancy * added);
  *this = {.seconds = time.value,
           .flops = flops + (count * part.flops),
           .read_bytes = read_bytes + (count * part.read_bytes),
           .write_bytes = write_bytes + (count * part.write_bytes),
           .occupancy = seconds == 0 ? part.occupancy : weighted / time,
           .needed_flops = done_flops() + (count * part.done_flops())};
}

std::string Work::limiter() const {
  if (!memory_bound.value || bytes().value.value_or(0) == 0) return "";
  return memory_bound.value != 0 ? "memory" : "compute";
}

void Work::derive(std::optional<double> ridge) {
  if (!intensity.value) intensity = flops / bytes();
  if (!throughput.value) throughput = done_flops() / Figure{seconds} / Figure{1e9};
  if (!memory_bound.value && intensity.value && ridge) {
    memory_bound = {.value = *intensity.value < *ridge ? 1 : 0,
                    .is_modelled = intensity.is_modelled};
  }
}

}  // namespace layer_bench
