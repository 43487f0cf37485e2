#include "results/report/report.h"

#include <algorithm>
#include <unordered_map>

namespace layer_bench {

const ReportedKernel& ReportedLayer::main_kernel() const {
  return *std::ranges::max_element(kernels, {}, [](const auto& each) { return each.work.seconds; });
}

std::string ReportedLayer::limiter() const {
  if (!fields().limiter.empty()) return fields().limiter;
  return kernels.empty() ? work.limiter() : main_kernel().work.limiter();
}

bool ReportedLayer::has_modelled_limiter() const {
  return !fields().limiter.empty() || work.intensity.is_modelled;
}

Figure ReportedLayer::cpu_seconds() const {
  const Figure published = counter("cpu_seconds");
  return published.value ? published
                         : counter("host_seconds") + (Figure{-1} * counter("gpu_seconds"));
}

std::optional<double> ReportedLayer::total_seconds() const {
  return (Figure{seconds} * Figure{calls()}).value;
}

void Section::sum_up() {
  if (variant == nullptr) return;
  std::unordered_map<const Member*, const ReportedLayer*> present;
  for (const ReportedLayer& layer : layers) present[layer.member] = &layer;
  total = total_of(*variant, [&](const Member& member) {
    const auto found = present.find(&member);
    if (found == present.end()) {
      return LayerTime{.why_not = is_filtered ? LayerTime::kUnselected : ""};
    }
    return LayerTime::of(found->second->row->outcome(), found->second->seconds.value_or(0));
  });
}

std::string Report::part_text() const {
  const auto is_part = [](const Section& each) {
    return each.adds_up() && !each.total.lacks.empty();
  };
  const auto first = std::ranges::find_if(sections, is_part);
  if (first == sections.end()) return "";
  const auto others = std::ranges::count_if(sections, is_part) - 1;
  return layer_bench::part_text(first->name, first->total) +
         (others == 0 ? "" : " The same goes for " + counted(others, "other total") + ".");
}

Work Section::work() const {
  if (timed_layers() == 0) return {};
  Work sum = Work::none();
  for (const ReportedLayer& layer : layers) {
    if (layer.seconds) sum.add(layer.work, layer.calls());
  }
  sum.derive(ridge_for(*std::ranges::max_element(layers, {}, [](const ReportedLayer& layer) {
    return layer.calls() * layer.work.flops.value.value_or(0);
  })));
  return sum;
}

std::int64_t Section::timed_layers() const {
  return std::ranges::count_if(layers, [](const auto& layer) { return layer.seconds.has_value(); });
}

std::optional<double> Section::ridge_for(const ReportedLayer& layer) const {
  if (const auto own = layer.row->counter("roofline_ridge"); own && !is_imported) return own;
  const std::string dtype = is_imported ? "fp32" : field_text(settings, "dtype");
  return (Figure{(*peaks)["flops_per_second"][dtype].as_number()} /
          Figure{(*peaks)["bytes_per_second"].as_number()})
      .value;
}

}  // namespace layer_bench
