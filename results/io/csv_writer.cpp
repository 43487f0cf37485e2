#include "results/io/csv_writer.h"

#include <algorithm>
#include <set>

#include "support/csv.h"

namespace layer_bench {

CsvWriter::CsvWriter(std::ostream& out, const RunHeader& header)
    : out_(out),
      row_columns_{"name",           "iterations",       "real_time",        "cpu_time",
                   "time_unit",      "bytes_per_second", "items_per_second", "label",
                   "error_occurred", "error_message",    "skipped",          "skip_message",
                   "run_type",       "repetition_index", "aggregate_name"},
      layer_columns_(header.layer_fields) {
  for (const CounterColumn& counter : header.counters) row_columns_.push_back(counter.name);
  List names(row_columns_.begin(), row_columns_.end());
  for (const std::string& field : layer_columns_) {
    const bool is_taken = std::ranges::count(row_columns_, field) != 0;
    names.emplace_back(is_taken ? "layer_" + field : field);
  }
  out_ << csv_line(names);
}

void CsvWriter::write_parsed(std::ostream& out, const Value& file) {
  RunHeader header;
  for (const auto& [name, unit] : file["units"].fields()) header.counters.push_back({name, ""});
  std::set<std::string> seen;
  for (const Value& row : file["benchmarks"].items()) {
    for (const auto& [name, value] : row["layer"].fields()) {
      if (seen.insert(name).second) header.layer_fields.push_back(name);
    }
  }
  CsvWriter writer(out, header);
  for (const Value& row : file["benchmarks"].items()) {
    writer.write_line(row.fields(), row["layer"].fields());
  }
  std::vector<Record> views;
  for (const Value& view : file["views"].items()) views.push_back(view["layer"].fields());
  writer.finish(views);
}

void CsvWriter::add(const Row& row) {
  Record fields = benchmark_fields(row);
  append(fields, row.counters);
  write_line(std::move(fields), row.layer);
}

void CsvWriter::finish(const std::vector<Record>& views) {
  for (const Record& view : views) {
    write_line({{"name", field_text(view, "case")}, {"run_type", "view"}}, view);
  }
}

void CsvWriter::write_line(Record fields, const Record& layer) {
  if (value_of(fields, "skipped") == true || value_of(fields, "error_occurred") == true) {
    std::erase_if(fields, [](const auto& field) { return field.first.ends_with("_time"); });
  }
  List cells = pick_fields(fields, row_columns_);
  std::ranges::move(pick_fields(layer, layer_columns_), std::back_inserter(cells));
  out_ << csv_line(cells);
}

}  // namespace layer_bench
