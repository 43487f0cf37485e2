#include "results/io/run_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <sstream>

#include "results/io/inferred_variants.h"
#include "support/fields.h"
#include "support/json.h"

namespace layer_bench {
namespace {

// Before 2018, only the name told a statistic from a repetition.
void complete_names(const Value& item, Row& row) {
  if (row.name.empty()) throw InputError("it has no name");
  if (row.run_name.empty()) row.run_name = row.name;
  for (const std::string aggregate : {"mean", "median", "stddev", "cv", "BigO", "RMS"}) {
    if (item["run_type"] == "iteration" || !item["aggregate_name"].is_unknown()) break;
    if (!row.name.ends_with("_" + aggregate)) continue;
    row.run_type = "aggregate";
    row.aggregate_name = aggregate;
    row.run_name = row.name.substr(0, row.name.size() - aggregate.size() - 1);
  }
}

void check_times(const Value& item, const Row& row) {
  const std::vector<std::string> units{"ns", "us", "ms", "s"};
  if (std::ranges::count(units, row.time_unit) == 0) {
    throw InputError(unknown_word("time_unit", row.time_unit, units));
  }
  if (!row.aggregate_name.empty()) return;
  if (item["real_time"].is_unknown()) throw InputError("it has no real_time");
  if (item["real_time"].as<std::string>() != nullptr) throw InputError("its real_time is text");
}

void abridge(LayerFields& layer, Detail detail) {
  if (detail == Detail::kWhole || layer.command.empty()) return;  // the latter is imported
  std::erase_if(layer.others, [](const auto& field) { return field.first != "kernel"; });
  layer.others.shrink_to_fit();
  layer.machine_speed = Value();
  if (detail != Detail::kWithCommand) std::string().swap(layer.command);
  if (detail == Detail::kWithTensors) return;
  layer.memory = layer.counter_samples = Value();
  if (layer.bytes) layer.output_shapes = Value();
  for (KernelFields& kernel : layer.kernels) kernel.counter_samples = Value();
}

// They do not in a file that has none, or whose rows a script has joined or edited.
bool do_variants_fit_rows(const Run& run) {
  std::set<std::pair<std::string_view, std::int64_t>> listed;
  for (const Variant& variant : run.variants) {
    for (const Member& member : variant.layers) listed.emplace(member.case_name, member.calls);
  }
  return std::ranges::all_of(run.rows, [&](const Row& row) {
    return listed.contains({row.layer.case_name, row.layer.calls});
  });
}

class RunParser {
 public:
  RunParser(Run& run, Detail detail) : run_(run), detail_(detail) {}

  // The first mistake waits, since a later format would explain it.
  bool take(const std::string& key, const Value& item) {
    if (key != "benchmarks" && key != "views" && key != "variants") return false;
    const std::size_t number = ++counts_[key];
    try {
      if (key == "variants") {
        run_.variants.push_back(from_value<Variant>(item));
      } else {
        take_row(item, key == "views" ? run_.views : run_.rows);
      }
    } catch (const InputError& error) {
      const std::string kind = key == "benchmarks" ? "row" : key.substr(0, key.size() - 1);
      if (mistake.empty()) mistake = fmt::format("{} {}: {}", kind, number, error.what());
    }
    return true;
  }

  std::string mistake;

 private:
  void take_row(const Value& item, std::vector<Row>& rows) {
    Row row = row_from(item);
    complete_names(item, row);
    if (&rows == &run_.rows && row.outcome() == Outcome::kMeasured) check_times(item, row);
    // Before 2021 there were no families, but a repetition that comes again starts another one.
    if (item["family_index"].is_unknown() && row.layer.case_name.empty() &&
        (row.repetition_index || !item["aggregate_name"].is_unknown())) {
      row.family_index = seen_[{row.name, row.repetition_index.value_or(0)}]++;
    }
    abridge(row.layer, detail_);
    // Neighbours mostly have the same, and then share them.
    for (const auto field : {&LayerFields::sources, &LayerFields::attributes}) {
      if (!rows.empty() && rows.back().layer.*field == row.layer.*field) {
        row.layer.*field = rows.back().layer.*field;
      }
    }
    rows.push_back(std::move(row));
  }

  Run& run_;
  Detail detail_;
  std::map<std::string, std::size_t> counts_;
  std::map<std::pair<std::string, std::int64_t>, std::int64_t> seen_;
};

}  // namespace

void expect_readable_format(const std::string& what, const Value& format, int newest) {
  const double number = format.as_number().value_or(0);
  if (number >= 1 && number <= newest) return;
  throw InputError(fmt::format("{} has {}, but this layer_bench reads {}format {}", what,
                               format.is_unknown() ? "no format" : "format " + format.text(),
                               newest > 1 ? "up to " : "", newest));
}

Run parse_run(std::string text, const std::string& origin, Detail detail) {
  Run run{.origin = origin};
  RunParser parser(run, detail);
  const auto [file, was_cut_off] =
      read_run_json(std::move(text), origin, std::bind_front(&RunParser::take, &parser));
  run.context = file["context"].fields();
  run.units = file["units"].fields();
  run.operator_tables = file["operator_tables"].items();
  run.was_cut_off = was_cut_off || !file["context"]["gaps"].is_unknown();
  if (!was_cut_off && file["benchmarks"].as<List>() == nullptr && run.operator_tables.empty()) {
    throw InputError(origin + ": not a run, since it has no list of \"benchmarks\"");
  }
  const Value& format = file["context"]["format_version"];  // which other programs' runs lack
  if (format.as_number()) expect_readable_format(origin + ": the run", format, kRunFormatVersion);
  if (!parser.mistake.empty()) throw InputError(origin + ": " + parser.mistake);
  return run;
}

Run completed(Run run) {
  if (run.rows.empty() && run.operator_tables.empty()) {
    throw InputError(run.origin + ": it ends before its first row");
  }
  if (!do_variants_fit_rows(run)) {
    run.variants.clear();
    infer_variants(run);
  }
  return run;
}

// The variants come before the rows, so that a file that is cut off still says what it lacks.
JsonWriter::JsonWriter(std::ostream& out, const Run& run) : out_(out), run_(run) {
  out_ << "{\n  \"context\": " << to_json(run.context) << ",\n  \"units\": " << to_json(run.units);
  if (!run.variants.empty()) begin_list("variants");
  for (const Variant& variant : run.variants) add_item(to_value(variant));
  begin_list("benchmarks");
}

void JsonWriter::finish() {
  begin_list("views");
  for (const Row& view : run_.views) {
    Record fields{{"name", view.name}};
    append(fields, view.counters);
    fields.emplace_back("layer", fields_of(view.layer));
    add_item(fields);
  }
  if (!run_.operator_tables.empty()) begin_list("operator_tables");
  for (const Value& table : run_.operator_tables) add_item(table);
  out_ << list_end_ << "\n}\n";
}

void JsonWriter::add_item(const Value& item) {
  out_ << (std::exchange(list_is_empty_, false) ? "\n    " : ",\n    ") << to_json(item);
}

void JsonWriter::begin_list(const std::string& key) {
  out_ << std::exchange(list_end_, "\n  ]") << ",\n  " << to_json(key) << ": [";
  list_is_empty_ = true;
}

std::string run_json(const Run& run) {
  std::ostringstream text;
  JsonWriter(text, run).write_all(run);
  return std::move(text).str();
}

}  // namespace layer_bench
