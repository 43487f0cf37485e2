#include "results/totals.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/groups.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

// Layers, counted by their ops.
class Tally {
 public:
  void add(const Member& member) {
    Op& op = ops_[member.op];
    ++op.layers;
    op.work += static_cast<double>(member.calls) * member.work.value_or(0);
    ++layers_;
  }

  // "27 relu, 2 add and 3 other layers", with the most work first.
  std::string text() {
    constexpr std::size_t kMostNamed = 3;
    std::vector<std::pair<std::string, Op>> ops(ops_.begin(), ops_.end());
    std::ranges::stable_sort(ops, std::greater(), [](const auto& op) { return op.second.work; });
    if (ops.size() > kMostNamed) ops.resize(kMostNamed - 1);
    std::vector<std::string> parts;
    std::int64_t others = layers_;
    for (const auto& [name, op] : ops) {
      parts.push_back(without_trailing_spaces(fmt::format("{} {}", op.layers, name)));
      others -= op.layers;
    }
    if (others > 0) parts.push_back(fmt::format("{} other", others));
    const std::string last = parts.back() + (layers_ == 1 ? " layer" : " layers");
    parts.pop_back();
    return parts.empty() ? last : join(parts, ", ") + " and " + last;
  }

 private:
  struct Op {
    std::int64_t layers = 0;
    double work = 0;
  };

  Groups<Op> ops_;
  std::int64_t layers_ = 0;
};

std::string lacks_text(const Variant& variant, const Total& total, Tally& summed,
                       Groups<Tally>& missing) {
  std::vector<std::string> parts;
  bool is_only_unselected = true;
  for (auto& [why, layers] : missing) {
    parts.push_back(layers.text() + " " + why);
    is_only_unselected &= why == LayerTime::kUnselected;
  }
  if (!variant.lists_all_layers) parts.emplace_back("whatever layers its file does not list");
  if (parts.empty()) return "";
  const bool names_the_sum = is_only_unselected && variant.lists_all_layers && total.layers > 0;
  std::string text = "without " + join(parts, ", and ");
  if (names_the_sum) text = "only " + summed.text() + ", " + text;
  if (total.coverage) {
    text += "; " + coverage_text(std::min(0.99, *total.coverage)) + " of its work";
  }
  return text;
}

// The work of some layers, with a time and without.
struct WorkShares {
  void add(const Member& member, const LayerTime& time) {
    const auto calls = static_cast<double>(member.calls);
    (time.seconds ? summed : missing) += calls * member.work.value_or(0);
    seconds += calls * time.seconds.value_or(0);
  }
  double coverage() const { return missing == 0 ? 1 : summed / (summed + missing); }

  double summed = 0;
  double missing = 0;
  double seconds = 0;
};

}  // namespace

LayerTime LayerTime::of(Outcome outcome, double seconds) {
  if (outcome == Outcome::kMeasured) return {.seconds = seconds};
  return {.why_not = outcome == Outcome::kSkipped ? "that cannot run" : "that failed",
          .was_tried = true};
}

Total total_of(const Variant& variant, const std::function<LayerTime(const Member&)>& time_of) {
  Total total;
  Tally summed;
  Groups<Tally> missing;  // by reason
  WorkShares whole;
  std::map<TrainingPhase, WorkShares> phases;
  bool knows_work = variant.lists_all_layers;
  for (const Member& member : variant.layers) {
    if (member.role == Member::Role::kView) continue;
    LayerTime time = time_of(member);
    whole.add(member, time);
    if (member.training_phase) phases[*member.training_phase].add(member, time);
    if (time.seconds) {
      ++total.layers;
      summed.add(member);
      continue;
    }
    if (time.why_not.empty()) {
      time.why_not = member.role == Member::Role::kUnselected ? LayerTime::kUnselected
                                                              : "that this part of the run lacks";
    }
    missing[time.why_not].add(member);
    total.left_out += time.was_tried ? 1 : 0;
    knows_work &= member.work > 0;
  }
  total.seconds = whole.seconds;
  if (knows_work) total.coverage = whole.coverage();
  for (const auto& [phase, part] : phases) {
    total.phases.push_back({name_of(phase), part.seconds, part.coverage()});
  }
  total.lacks = lacks_text(variant, total, summed, missing);
  return total;
}

std::string part_text(const std::string& variant, const Total& total) {
  return total.lacks.empty() ? "" : "The total of " + variant + " is a part: " + total.lacks + ".";
}

std::string coverage_text(double coverage) {
  constexpr double kRoundingError = 1e-9;
  return fmt::format("{:.0f}%", std::floor((100 * coverage) + kRoundingError));
}

std::optional<double> tokens_per_second(const Variant& variant, const Total& total) {
  if (!variant.tokens || !total.is_whole() || total.seconds <= 0) return std::nullopt;
  return static_cast<double>(*variant.tokens) / total.seconds;
}

std::string token_rate_text(double tokens_per_second) {
  return fmt::format("{:.{}f} tokens a second", tokens_per_second, tokens_per_second < 100 ? 1 : 0);
}

std::vector<std::string> remarks_on_total(const Variant& variant, const Total& total,
                                          const std::function<std::string(double)>& time_text) {
  std::vector<std::string> phases;
  for (const auto& [name, seconds, coverage] : total.phases) {
    phases.push_back(fmt::format("{} {}({} of its work)", name,
                                 time_text ? time_text(seconds) + " " : "",
                                 coverage_text(coverage)));
  }
  std::vector<std::string> remarks;
  if (!phases.empty()) remarks.push_back("Its phases are " + join(phases, ", ") + ".");
  std::ranges::copy(variant.remarks, std::back_inserter(remarks));
  if (!variant.assumed.empty()) remarks.push_back("Assumed: " + join(variant.assumed, "; ") + ".");
  return remarks;
}

std::string selection_text(const Variant& variant) {
  const auto if_selected = [](const Member& member) {
    return member.role == Member::Role::kSelected ? LayerTime{.seconds = 0} : LayerTime();
  };
  if (!variant.adds_up || !variant.has_layer(Member::Role::kUnselected)) return "";
  return part_text(variant.name, total_of(variant, if_selected));
}

double work_of(double flops, double bytes, const std::string& dtype, const Value& peaks) {
  constexpr double kTypicalBytesPerSecond = 1e11;
  constexpr double kTypicalRidge = 10;
  const double bandwidth = peaks["bytes_per_second"].as_number().value_or(kTypicalBytesPerSecond);
  const Value& rates = peaks["flops_per_second"];
  const double rate = rates[dtype].as_number().value_or(
      rates["fp32"].as_number().value_or(kTypicalRidge * bandwidth));
  return rounded(std::max(flops / rate, std::max(1.0, bytes) / bandwidth), 3);
}

}  // namespace layer_bench
