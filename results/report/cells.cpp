#include "results/report/cells.h"

#include "support/statistics.h"

namespace layer_bench {

Columns operator+(Columns columns, const Columns& more) {
  columns.insert(columns.end(), more.begin(), more.end());
  return columns;
}

Columns work_columns(const std::string& prefix) {
  return {prefix + "_flops",
          prefix + "_dram_read_bytes",
          prefix + "_dram_write_bytes",
          prefix + "_achieved_occupancy (%)",
          prefix + "_arithmetic_intensity (flops/byte)",
          prefix + "_arithmetic_throughput (GFlops)",
          prefix + "_memory_bound"};
}

Figure microseconds(std::optional<double> seconds) { return Figure{seconds} * Figure{1e6}; }

Figure percent_of(const Figure& part, const Figure& whole) { return Figure{100} * part / whole; }

Cells& Cells::text(const std::string& column, const Value& value) {
  if (!value.is_unknown() && value != "") cells_.emplace_back(column, value);
  return *this;
}

Cells& Cells::figure(const std::string& column, const Figure& figure) {
  if (!figure.value) return *this;
  const Value whole = whole_if_exact(*figure.value);
  add(column, whole.as<double>() == nullptr ? whole : whole_if_exact(without_tail(*figure.value)),
      figure.is_modelled);
  return *this;
}

Cells& Cells::coverage() {
  return text("coverage", section_->total.coverage).text("lacks", section_->total.lacks);
}

Cells& Cells::work(const std::string& prefix, const Work& work) {
  const Columns columns = work_columns(prefix);
  auto column = columns.begin();
  for (const Figure& each : {work.flops, work.read_bytes, work.write_bytes, work.occupancy,
                             work.intensity, work.throughput}) {
    figure(*column++, each);
  }
  const Figure& bound = work.memory_bound;
  if (bound.value) add(*column, *bound.value != 0, bound.is_modelled);
  return *this;
}

Cells& Cells::flags(const std::vector<std::string>& names) {
  return text("flags", join(names, ";"));
}

Record Cells::row() {
  cells_.emplace_back("variant", section_->name);
  sources_.shrink_to_fit();
  cells_.emplace_back("sources", std::move(sources_));
  cells_.shrink_to_fit();
  return std::move(cells_);
}

void Cells::add(const std::string& column, const Value& value, bool is_modelled) {
  const char* known = section_->is_imported ? "imported" : "measured";
  cells_.emplace_back(column, value);
  sources_.emplace_back(column, is_modelled ? "modelled" : known);
}

}  // namespace layer_bench
