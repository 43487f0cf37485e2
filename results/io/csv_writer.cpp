#include "results/io/csv_writer.h"

#include <algorithm>
#include <set>
#include <sstream>

#include "support/csv.h"

namespace layer_bench {

const std::vector<std::string>& fixed_layer_columns() {
  static const std::vector<std::string> columns = [] {
    // Scripts may count these columns, so they keep their places, and any new field follows them.
    std::vector<std::string> all = parts_of(
        "case network variants name op module input_shapes output_shapes attributes params macs "
        "flops bytes source_name dtype batch cache threads algo point build_seconds engines set "
        "command verified layout engine kernels reference_kernel transform_kernel workspace_bytes "
        "limiter samples noise disturbed sm_clock_hz throttled visits process shared_with sources "
        "counter_samples warnings index module_type memory calls pass fuse fused_layers "
        "alone_seconds output_rms end_to_end device",
        ' ');
    std::vector<std::string> keys = layer_keys();
    for (const Axis& axis : axes()) keys.push_back(axis.key);
    for (const std::string& key : keys) {
      if (std::ranges::count(all, key) == 0) all.push_back(key);
    }
    return all;
  }();
  return columns;
}

bool gets_own_field(const std::string& param) {
  return std::ranges::count(fixed_layer_columns(), param) == 0 && !param.starts_with("layer_");
}

CsvWriter::CsvWriter(std::ostream& out, const Run& run)
    : out_(out),
      run_(run),
      row_columns_{"name",           "iterations",       "real_time",        "cpu_time",
                   "time_unit",      "bytes_per_second", "items_per_second", "label",
                   "error_occurred", "error_message",    "skipped",          "skip_message",
                   "run_type",       "repetition_index", "aggregate_name"},
      layer_columns_(fixed_layer_columns()) {
  std::ranges::copy(field_names(run.units), std::back_inserter(row_columns_));
  std::set<std::string> others;
  for (const Variant& variant : run.variants) {
    const Settings settings = variant.settings.value_or(Settings());
    for (const auto& param : settings.params) others.insert(param.first);
    if (!settings.kernel.empty()) others.insert("kernel");
  }
  for (const Row& row : run.rows) {
    for (const auto& field : row.layer.others) others.insert(field.first);
  }
  std::ranges::copy_if(others, std::back_inserter(layer_columns_), gets_own_field);
  List names(row_columns_.begin(), row_columns_.end());
  for (const std::string& field : layer_columns_) {
    const bool is_taken = std::ranges::count(row_columns_, field) != 0;
    names.emplace_back(is_taken ? "layer_" + field : field);
  }
  out_ << csv_line(names);
}

void CsvWriter::add(const Row& row) {
  Record fields = fields_of(row);
  if (row.outcome() != Outcome::kMeasured) {
    std::erase_if(fields, [](const auto& field) { return field.first.ends_with("_time"); });
  }
  write_line(fields, value_of(fields, "layer").fields());
}

void CsvWriter::finish() {
  for (const Row& view : run_.views) {
    write_line({{"name", view.name}, {"run_type", "view"}}, fields_of(view.layer));
  }
}

void CsvWriter::write_line(const Record& fields, const Record& layer) {
  List cells = pick_fields(fields, row_columns_);
  std::ranges::move(pick_fields(layer, layer_columns_), std::back_inserter(cells));
  out_ << csv_line(cells);
}

std::string run_csv(const Run& run) {
  std::ostringstream text;
  CsvWriter(text, run).write_all(run);
  return std::move(text).str();
}

}  // namespace layer_bench
