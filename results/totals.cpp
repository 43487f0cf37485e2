#include "results/totals.h"

namespace layer_bench {

void Totals::add(const Row& row) {
  const std::string variant = field_text(row.layer, "variant");
  if (row.outcome != Outcome::kMeasured) {
    cases_[row.family_index] = {.variant = variant, .left_out = 1};
  } else if (row.aggregate.empty() || row.aggregate == "median") {  // the median comes later
    cases_[row.family_index] = {.variant = variant,
                                .measured = 1,
                                .seconds = row.seconds(),
                                .flops = Figure::counter(row, "flops"),
                                .dram_bytes = Figure::dram_bytes(row),
                                .slowest_layer = field_text(row.layer, "name")};
  }
}

std::vector<Total> Totals::by_variant() const {
  std::vector<Total> totals;
  std::map<std::string, std::size_t> places;
  for (const auto& [index, one] : cases_) {
    const auto [place, is_new] = places.try_emplace(one.variant, totals.size());
    if (is_new) totals.push_back({.variant = one.variant});
    Total& total = totals[place->second];
    total.measured += one.measured;
    total.left_out += one.left_out;
    total.seconds += one.seconds;
    total.flops = total.flops + one.flops;
    total.dram_bytes = total.dram_bytes + one.dram_bytes;
    if (one.seconds > total.slowest_seconds) {
      total.slowest_layer = one.slowest_layer;
      total.slowest_seconds = one.seconds;
    }
  }
  return totals;
}

}  // namespace layer_bench
