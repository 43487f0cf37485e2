#include "results/json_writer.h"

#include "results/json.h"

namespace layer_bench {

JsonWriter::JsonWriter(std::ostream& out, const RunHeader& header) : out_(out) {
  Record units;
  for (const CounterColumn& counter : header.counters) {
    units.emplace_back(counter.name, counter.unit);
  }
  out_ << "{\n  \"context\": " << to_json(header.context) << ",\n  \"units\": " << to_json(units)
       << ",\n  \"benchmarks\": [";
}

void JsonWriter::add(const Row& row) {
  Record fields = benchmark_fields(row);
  append(fields, row.counters);
  fields.emplace_back("layer", row.layer);
  add_item(fields);
}

void JsonWriter::finish(const std::vector<Record>& views) {
  out_ << "\n  ],\n  \"views\": [";
  list_is_empty_ = true;
  for (const Record& view : views) add_item({{"name", field_text(view, "case")}, {"layer", view}});
  out_ << "\n  ]\n}\n";
}

void JsonWriter::add_item(const Record& item) {
  out_ << (list_is_empty_ ? "\n    " : ",\n    ") << to_json(item);
  list_is_empty_ = false;
}

}  // namespace layer_bench
