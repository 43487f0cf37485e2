#include "results/row.h"

#include <algorithm>

#include "support/fields.h"

namespace layer_bench {

Outcome Row::outcome() const {
  if (error_occurred == true) return Outcome::kFailed;
  return skipped == true ? Outcome::kSkipped : Outcome::kMeasured;
}

void Row::set_outcome(Outcome outcome, const std::string& why) {
  if (outcome == Outcome::kMeasured) return;
  (outcome == Outcome::kFailed ? error_occurred : skipped) = true;
  (outcome == Outcome::kFailed ? error_message : skip_message) = why;
}

double Row::seconds() const { return real_time / units_per_second(time_unit); }

Record fields_of(const Row& row) { return to_record(row); }
Record fields_of(const LayerFields& layer) { return to_record(layer); }
Row row_from(const Value& fields) { return from_value<Row>(fields); }
LayerFields layer_from(const Value& fields) { return from_value<LayerFields>(fields); }
std::vector<std::string> layer_keys() { return keys_of<LayerFields>(); }

std::vector<const Row*> best_rows(std::vector<const Row*> rows) {
  for (const std::string_view aggregate : {"", "median", "mean"}) {
    if (std::ranges::find(rows, aggregate, &Row::aggregate_name) == rows.end()) continue;
    std::erase_if(rows, [&](const Row* row) { return row->aggregate_name != aggregate; });
    return rows;
  }
  return {};
}

std::optional<TypicalRow> typical_row(const std::vector<const Row*>& rows) {
  for (const Outcome outcome : {Outcome::kFailed, Outcome::kSkipped}) {
    const auto found = std::ranges::find(rows, outcome, &Row::outcome);
    if (found != rows.end()) return TypicalRow{.row = *found};
  }
  std::vector<const Row*> best = best_rows(rows);
  if (best.empty()) return std::nullopt;
  std::ranges::sort(best, {}, &Row::seconds);
  const Row& upper = *best[best.size() / 2];
  const Row& lower = *best[(best.size() - 1) / 2];
  TypicalRow typical{
      .row = &upper,
      .seconds = (upper.seconds() + lower.seconds()) / 2,
      .host_seconds = (upper.cpu_time + lower.cpu_time) / 2 / units_per_second(upper.time_unit)};
  std::vector<const EndToEnd*> wholes;
  for (const Row* row : best) {
    if (const auto& whole = row->layer.end_to_end) wholes.push_back(&*whole);
  }
  std::ranges::sort(wholes, {}, &EndToEnd::seconds);
  if (!wholes.empty()) typical.end_to_end = wholes[wholes.size() / 2];
  return typical;
}

double units_per_second(std::string_view time_unit) {
  if (time_unit == "ns") return 1e9;
  if (time_unit == "us") return 1e6;
  return time_unit == "ms" ? 1e3 : 1;
}

}  // namespace layer_bench
