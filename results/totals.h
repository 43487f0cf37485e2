#pragma once

#include <functional>

#include "results/run.h"

namespace layer_bench {

// The time of one call of a layer, or else why there is none.
struct LayerTime {
  static LayerTime of(Outcome outcome, double seconds);

  static constexpr auto kUnselected = "that the options leave out";

  std::optional<double> seconds;
  std::string why_not;     // as in "2 layers that cannot run"; if empty, the run simply lacks it
  bool was_tried = false;  // it was skipped, or failed
};

// The same as a Total, over one phase of a training step.
struct PhaseTotal {
  std::string name;
  double seconds = 0;
  double coverage = 1;
};

// The sum over a variant's layers, each as often as its calls, and what that sum covers. Every
// command gets its totals from total_of, with the times that it has: the rows' medians, a
// comparison's estimates, or a plan's floors.
struct Total {
  // Whether it may stand for the network, as its latency.
  bool is_whole() const { return coverage >= 0.95; }

  double seconds = 0;
  std::int64_t layers = 0;    // in the sum
  std::int64_t left_out = 0;  // skipped or failed
  // The share of the variant's work that is in the sum. It is unknown if some layer's work is.
  std::optional<double> coverage;
  // "without 2 LSTM layers that cannot run, so 12% of its work"; empty if it has every layer.
  std::string lacks;
  std::vector<PhaseTotal> phases;  // empty unless it trains
};

Total total_of(const Variant& variant, const std::function<LayerTime(const Member&)>& time_of);

// "vgg19/fp32/auto/b1 is a part: ...", for the first line of an output; empty if nothing is
// lacking.
std::string part_text(const std::string& variant, const Total& total);

// "94%". It is rounded down, so that a part never reads as 100%.
std::string coverage_text(double coverage);

// None unless the variant is a language model's, and the total is whole.
std::optional<double> tokens_per_second(const Variant& variant, const Total& total);
// "1520 tokens a second"
std::string token_rate_text(double tokens_per_second);

// The lines that go with a total: its phases, its network's remarks, and what was assumed.
// `time_text` writes a time, or is null if nothing was timed.
std::vector<std::string> remarks_on_total(const Variant& variant, const Total& total,
                                          const std::function<std::string(double)>& time_text);

// A `part_text` before anything is measured, for a variant of which only some layers are selected.
std::string selection_text(const Variant& variant);

// A layer's floor on the roofline of those `peaks`, which are as a run's context holds them. Where
// they lack the dtype, those of fp32 or of a typical device serve, since only shares are wanted.
double work_of(double flops, double bytes, const std::string& dtype, const Value& peaks);

}  // namespace layer_bench
