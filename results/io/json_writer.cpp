#include "results/io/json_writer.h"

#include "support/json.h"

namespace layer_bench {
namespace {

RunHeader header_of(const Record& context, const Record& units) {
  RunHeader header{.context = context};
  for (const auto& [name, unit] : units) header.counters.push_back({name, unit.text()});
  return header;
}

}  // namespace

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
  begin_list("views");
  for (const Record& view : views) {
    add_item(Record{{"name", field_text(view, "case")}, {"layer", view}});
  }
  end_file();
}

void JsonWriter::write(std::ostream& out, const Run& run) {
  JsonWriter writer(out, header_of(run.context, run.units));
  for (const Row& row : run.rows) writer.add(row);
  writer.begin_list("views");
  for (const Row& view : run.views) {
    Record fields{{"name", view.name}};
    append(fields, view.counters);
    fields.emplace_back("layer", view.layer);
    writer.add_item(fields);
  }
  if (!run.operator_tables.empty()) writer.begin_list("operator_tables");
  for (const Value& table : run.operator_tables) writer.add_item(table);
  writer.end_file();
}

void JsonWriter::write_parsed(std::ostream& out, const Value& file) {
  JsonWriter writer(out, header_of(file["context"].fields(), file["units"].fields()));
  for (const Value& row : file["benchmarks"].items()) writer.add_item(row);
  writer.begin_list("views");
  for (const Value& view : file["views"].items()) writer.add_item(view);
  writer.end_file();
}

void JsonWriter::add_item(const Value& item) {
  out_ << (list_is_empty_ ? "\n    " : ",\n    ") << to_json(item);
  list_is_empty_ = false;
}

void JsonWriter::begin_list(const std::string& key) {
  out_ << "\n  ],\n  " << to_json(key) << ": [";
  list_is_empty_ = true;
}

void JsonWriter::end_file() { out_ << "\n  ]\n}\n"; }

}  // namespace layer_bench
