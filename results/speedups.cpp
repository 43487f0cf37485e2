#include "results/speedups.h"

#include <fmt/format.h>

#include <cmath>

#include "results/figures.h"
#include "support/text.h"

namespace layer_bench {

// The library's total comes from the speedups, whose two sides were timed in turns.
std::string speedup_text(const Variant& variant,
                         const std::function<LayerTime(const Member&)>& time_of,
                         const std::function<std::optional<double>(const Member&)>& speedup_of) {
  std::int64_t layers = 0;
  double logarithms = 0;
  std::pair<double, std::string> worst{INFINITY, ""};
  for (const Member& member : variant.layers) {
    const std::optional<double> speedup = speedup_of(member);
    if (!speedup) continue;
    ++layers;
    logarithms += std::log(*speedup);
    if (*speedup < worst.first) worst = {*speedup, member.layer};
  }
  if (layers == 0 || !variant.settings) return "";
  std::string text = fmt::format("In {}, {} is {} times as fast as the library", variant.name,
                                 variant.settings->kernel,
                                 three_digits(std::exp(logarithms / static_cast<double>(layers))));
  if (layers > 1) {
    text += fmt::format(", as the geometric mean of {} layers; its worst is {}, in {}", layers,
                        three_digits(worst.first), worst.second);
  }
  if (!variant.adds_up) return text + ".";
  const Total with = total_of(variant, time_of);
  const Total without = total_of(variant, [&](const Member& member) {
    LayerTime time = time_of(member);
    if (time.seconds) *time.seconds *= speedup_of(member).value_or(1);
    return time;
  });
  return fmt::format("{}. The total goes from {} to {}{}.", text, time_text(without.seconds),
                     time_text(with.seconds),
                     with.lacks.empty() ? "" : ", but is a part: " + with.lacks);
}

}  // namespace layer_bench
