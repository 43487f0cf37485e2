#include "results/totals.h"

namespace layer_bench {

void Total::add(const Total& other) {
  measured += other.measured;
  left_out += other.left_out;
  disturbed += other.disturbed;
  seconds += other.seconds;
  slow_own_seconds += other.slow_own_seconds;
  flops = flops + other.flops;
  dram_bytes = dram_bytes + other.dram_bytes;
  if (other.slowest_seconds > slowest_seconds) {
    slowest_layer = other.slowest_layer;
    slowest_seconds = other.slowest_seconds;
  }
}

void Totals::add(const Row& row) {
  const Value* variants = find_field(row.layer, "variants");
  if (variants == nullptr || variants->as<List>() == nullptr) return;
  CaseTotal& one = cases_[row.family_index];
  one.variants = *variants->as<List>();
  if (row.outcome != Outcome::kMeasured) {
    one.total = {.left_out = 1};
  } else if (row.aggregate.empty() || row.aggregate == "median") {  // the median comes later
    const auto calls = static_cast<double>(row.calls());
    const bool is_slow_own = field_text(row.layer, "slow_own_kernel") == "true";
    one.total = {.measured = 1,
                 .disturbed = field_text(row.layer, "disturbed") == "true" ? 1 : 0,
                 .seconds = calls * row.seconds(),
                 .slow_own_seconds = is_slow_own ? calls * row.seconds() : 0,
                 .flops = Figure{calls} * Figure::counter(row, "flops"),
                 .dram_bytes = Figure{calls} * Figure::dram_bytes(row),
                 .slowest_layer = field_text(row.layer, "name"),
                 .slowest_seconds = calls * row.seconds()};
  }
}

std::vector<Total> Totals::by_variant() const {
  std::vector<Total> totals;
  std::map<std::string, std::size_t> places;
  for (const auto& [index, one] : cases_) {
    for (const Value& variant : one.variants) {
      const auto [place, is_new] = places.try_emplace(variant.text(), totals.size());
      if (is_new) totals.push_back({.variant = variant.text()});
      totals[place->second].add(one.total);
    }
  }
  return totals;
}

}  // namespace layer_bench
