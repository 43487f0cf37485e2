#include "analysis/advice/counter_findings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "analysis/advice/framework_terms.h"
#include "support/groups.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr double kFarAbove = 4;

// Something that takes time: a layer, a kernel or an operator.
struct Item {
  std::string name;
  double seconds = 0;
  std::string figure;  // that sets it apart
};

using Items = std::vector<Item>;

struct Finding {
  const char* kind;
  const char* text;
  Items items;
};

bool holds_any(const std::string& name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [text = lower_case(name)](std::string_view part) {
    return text.find(part) != std::string::npos;
  });
}

// TensorFlow turns a filter into cuDNN's order with this one.
bool shuffles_weights(const std::string& kernel) {
  return holds_any(kernel, {"shuffleintensor3simple"});
}

bool converts_layout(const std::string& kernel) {
  return holds_any(kernel, {"nchwtonhwc", "nhwctonchw", "swapdimension", "tensortransformgeneric"});
}

bool has_weights(const std::string& type) {
  return holds_any(type, {"conv", "dense", "fullyconnected", "addmm", "linear"});
}

// By our names, and those of TensorFlow, MXNet and PyTorch.
bool could_be_fused(const std::string& type) {
  static const std::set<std::string> names{"activation",     "add",
                                           "batchnorm",      "bias",
                                           "biasadd",        "clampmin",
                                           "clip",           "cudnnbatchnorm",
                                           "fusedbatchnorm", "gelu",
                                           "hardswish",      "hardtanh",
                                           "leakyrelu",      "nativebatchnorm",
                                           "relu",           "relu6",
                                           "silu",           "threshold"};
  return names.contains(replace_all(replace_all(lower_case(type), "aten::", ""), "_", ""));
}

class Examiner {
 public:
  Examiner(const Section& section, const TextbookCosts& costs) : section_(section), costs_(costs) {
    for (const ReportedLayer& layer : section.layers) {
      if (layer.seconds) layers_.push_back(&layer);
    }
  }

  double total_seconds() const {
    // A section may hold only some of its network's rows.
    double seconds = section_.end_to_end == nullptr
                         ? section_.total.seconds
                         : section_.end_to_end->layers_seconds.value_or(section_.total.seconds);
    for (const Item& each : operators([](const Value& row) { return row["kind"] != "kernel"; })) {
      seconds += each.seconds;
    }
    return seconds;
  }

  std::vector<Finding> findings() const {
    return {
        {"own_kernel",
         "layer_bench's own kernels ran far above the floor, so these times may be ours and not "
         "the layers'; time them in your framework before you act on them",
         slow_own_kernels()},
        {"weight_shuffle",
         "The weights are reshuffled on every run; store them in the kernel's order",
         kernels(shuffles_weights)},
        {"conversions",
         "Layouts are converted; give each kernel its tensors in the layout that it wants",
         conversions()},
        {"unfused",
         "Biases, norms, activations and adds run as kernels of their own; fuse them into the "
         "layer before",
         unfused()},
        {"executed_flops", "Far more flops are executed than the layer has; try another engine",
         far_above(&Examiner::executed_over_textbook)},
        {"traffic", "DRAM traffic is far above the operands' size; try another engine or layout",
         far_above(&Examiner::traffic_over_operands)},
        {"occupancy", "Much of the device is idle; try a larger batch or another engine", idle()},
        {"latency",
         "Runs of small layers cost mostly their launches; merge them, or on a GPU launch them as "
         "a graph",
         small_runs()}};
  }

 private:
  static Item item_of(const ReportedLayer& layer, std::string figure = "") {
    return {layer.name, layer.total_seconds().value_or(0), std::move(figure)};
  }

  // Of PyTorch's table, by their own time on the GPU if it has one.
  Items operators(const auto& is_wanted) const {
    const bool has_gpu = std::ranges::any_of(
        section_.operators, [](const Value& row) { return row["Self CUDA"].as_number() > 0; });
    Groups<std::pair<double, double>> by_name;
    for (const Value& row : section_.operators) {
      if (!is_wanted(row)) continue;
      auto& [seconds, calls] =
          by_name[row["kind"] == "kernel" ? function_name(row["Name"].text()) : row["Name"].text()];
      seconds += row[has_gpu ? "Self CUDA" : "Self CPU"].as_number().value_or(0) / 1e6;
      calls += row["# of Calls"].as_number().value_or(0);
    }
    Items items;
    for (const auto& [name, sums] : by_name) {
      if (sums.first > 0) {
        items.push_back({name, sums.first, counted(std::llround(sums.second), "call")});
      }
    }
    return items;
  }

  Items kernels(bool (*is_wanted)(const std::string&)) const {
    Items items = operators(
        [&](const Value& row) { return row["kind"] == "kernel" && is_wanted(row["Name"].text()); });
    for (const ReportedLayer* layer : layers_) {
      Item item{.name = layer->name};
      for (const ReportedKernel& kernel : layer->kernels) {
        if (!is_wanted(kernel.fields->name)) continue;
        item.seconds += kernel.work.seconds.value_or(0) * layer->calls();
        item.figure = function_name(kernel.fields->name);
      }
      if (item.seconds > 0) items.push_back(item);
    }
    return items;
  }

  Items slow_own_kernels() const {
    Items items;
    for (const ReportedLayer* layer : layers_) {
      if (layer->fields().slow_own_kernel != true) continue;
      items.push_back(
          item_of(*layer, layer->counter("roofline_percent").as_percent() + " of its roofline"));
    }
    return items;
  }

  Items conversions() const {
    Items items = kernels(converts_layout);
    for (const ReportedLayer* layer : layers_) {
      if (layer->type == "reorder") items.push_back(item_of(*layer));
    }
    return items;
  }

  Items unfused() const {
    if (field_text(section_.settings, "fuse") == "true") return {};
    const bool has_head =
        !operators([](const Value& row) { return has_weights(row["Name"].text()); }).empty();
    Items items =
        operators([&](const Value& row) { return has_head && could_be_fused(row["Name"].text()); });
    for (bool follows_head = false; const ReportedLayer* layer : layers_) {
      follows_head = has_weights(layer->type) || (follows_head && could_be_fused(layer->type));
      if (follows_head && !has_weights(layer->type)) items.push_back(item_of(*layer));
    }
    return items;
  }

  // Unknown unless the hardware counted it.
  Figure over_textbook(const ReportedLayer& layer, const Figure& counted, const char* field) const {
    std::optional<double> textbook =
        std::string_view(field) == "flops" ? layer.fields().flops : layer.fields().bytes;
    if (const auto cost = costs_.find(layer.name); cost != costs_.end()) {
      textbook = std::string_view(field) == "flops" ? cost->second.flops : cost->second.bytes();
    }
    return counted.is_modelled ? Figure() : counted / Figure{textbook};
  }

  // An exponential counts as one flop and takes many, so only sums of products can be judged.
  Figure executed_over_textbook(const ReportedLayer& layer) const {
    return has_weights(layer.type) ? over_textbook(layer, layer.work.flops, "flops") : Figure();
  }

  Figure traffic_over_operands(const ReportedLayer& layer) const {
    return over_textbook(layer, layer.work.bytes(), "bytes");
  }

  Items far_above(Figure (Examiner::*ratio_of)(const ReportedLayer&) const) const {
    Items items;
    for (const ReportedLayer* layer : layers_) {
      const double ratio = (this->*ratio_of)(*layer).value.value_or(0);
      if (ratio >= kFarAbove) items.push_back(item_of(*layer, fmt::format("{:.0f}x", ratio)));
    }
    return items;
  }

  // The best matrix kernels have a low occupancy by design, so one near its roofline is left alone.
  Items idle() const {
    const double low_percent = section_.is_gpu ? 15 : 60;
    constexpr double kNearRoofline = 50;
    Items items;
    for (const ReportedLayer* layer : layers_) {
      const Figure& occupancy = layer->work.occupancy;
      if (!occupancy.value || occupancy.is_modelled || is_small(*layer)) continue;
      if (*occupancy.value < low_percent &&
          !(layer->counter("roofline_percent").value >= kNearRoofline)) {
        items.push_back(item_of(*layer, "occupancy " + occupancy.as_percent()));
      }
    }
    return items;
  }

  static bool is_small(const ReportedLayer& layer) {
    const double small_seconds = has_weights(layer.type) ? 10e-6 : 50e-6;
    return layer.limiter() == "latency" || layer.seconds < small_seconds;
  }

  // A run goes on past a few larger layers, such as the concats between a decoder's slices.
  Items small_runs() const {
    constexpr std::int64_t kFewestLayers = 8;
    constexpr std::size_t kWidestGap = 2;
    Items runs;
    for (std::size_t first = 0; first < layers_.size(); ++first) {
      if (!is_small(*layers_[first])) continue;
      std::size_t last = first;
      Item run;
      std::int64_t count = 0;
      for (std::size_t i = first; i < layers_.size() && i <= last + kWidestGap + 1; ++i) {
        if (has_weights(layers_[i]->type) && !is_small(*layers_[i])) break;
        if (!is_small(*layers_[i])) continue;
        run.seconds += item_of(*layers_[i]).seconds;
        last = i;
        ++count;
      }
      if (count >= kFewestLayers) {
        runs.push_back({layers_[first]->name + " to " + layers_[last]->name, run.seconds,
                        counted(count, "layer")});
      }
      first = last;
    }
    return runs;
  }

  const Section& section_;
  const TextbookCosts& costs_;
  std::vector<const ReportedLayer*> layers_;  // that ran
};

// "a (66%, 128x), b (3%, 9x) and 5 more"
std::string worst_of(const Items& items, double total_seconds) {
  constexpr std::size_t kMostNamed = 3;
  std::vector<std::string> parts;
  for (const Item& item : std::span(items).first(std::min(kMostNamed, items.size()))) {
    parts.push_back(fmt::format("{} ({:.1f}%{}{})", item.name, 100 * item.seconds / total_seconds,
                                item.figure.empty() ? "" : ", ", item.figure));
  }
  return join(parts, ", ") +
         (items.size() > kMostNamed ? fmt::format(" and {} more", items.size() - kMostNamed) : "");
}

}  // namespace

std::vector<Record> counter_findings(const Section& section, const TextbookCosts& costs) {
  constexpr double kLeastShare = 0.01;
  if (section.kind != Section::Kind::kLayers && section.kind != Section::Kind::kOperators) {
    return {};
  }
  const Examiner examiner(section, costs);
  const double total = examiner.total_seconds();
  std::optional<Framework> framework = Framework::kPyTorch;  // whose tables have the operators
  if (section.variant != nullptr) framework = section.variant->framework;
  std::vector<Record> rows;
  for (Finding& finding : examiner.findings()) {
    std::ranges::stable_sort(finding.items, std::greater(), &Item::seconds);
    double seconds = 0;
    std::vector<std::string> names;
    for (const Item& item : finding.items) {
      seconds += item.seconds;
      names.push_back(item.name);
    }
    if (total <= 0 || seconds < kLeastShare * total) continue;
    rows.push_back(
        {{"kind", finding.kind},
         {"advice", fmt::format("{}: {}.{}", finding.text, worst_of(finding.items, total),
                                in_terms_of(framework, finding.kind))},
         {"time", seconds},
         {"share", 100 * seconds / total},
         {"layers", names},
         {"variant", section.name}});
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const Record& row) { return find_field(row, "time")->as_number(); });
  return rows;
}

}  // namespace layer_bench
