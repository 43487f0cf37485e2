#include "importers/tables/sanity_checks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "results/report/flags.h"
#include "results/report/work.h"
#include "support/text.h"

namespace layer_bench {
namespace {

bool is_view(std::string type) {
  constexpr std::array kViews{"flatten",  "reshape",    "view",        "squeeze",   "unsqueeze",
                              "identity", "expanddims", "expand_dims", "as_strided"};
  type = lower_case(replace_all(type, "aten::", ""));
  return std::ranges::count(kViews, type) != 0;
}

// Allowing for its rounding.
bool lies_outside(const Value& figure, const Value& samples) {
  constexpr double kRounding = 0.051;
  const std::optional<double> number = figure.as_number();
  if (!number || samples.items().empty()) return false;
  const auto [lowest, highest] = std::ranges::minmax(samples.items(), {}, &Value::as_number);
  return *number + kRounding < lowest.as_number() || *number - kRounding > highest.as_number();
}

class Inspector {
 public:
  explicit Inspector(const Value& peaks)
      : bandwidth_(peaks["bytes_per_second"].as_number()),
        ridge_((Figure{peaks["flops_per_second"]["fp32"].as_number()} / Figure{bandwidth_}).value) {
  }

  void inspect_layer(Row& row) {
    const std::string place =
        "layer " + (row.layer.index ? std::to_string(*row.layer.index) : row.layer.name);
    for (KernelFields& kernel : row.layer.kernels) inspect_kernel(kernel, place);
    if (row.counter("cpu_seconds").value_or(0) < 0 || row.counter("host_seconds").value_or(0) < 0) {
      raise(flags::kNegativeHostTime, place);
    }
    if (row.counter("gpu_seconds") > 0 && is_view(row.layer.op)) {
      raise(flags::kTimeOnView, place);
    }
    inspect_work(row.counters, place);
    set_field(row.layer.others, "flags", take_raised());
  }

  Record inspect_operator(Record row) {
    const Value cells = row;
    const std::string name = cells["Name"].text();
    if (cells["Self CPU"].as_number().value_or(0) < 0) raise(flags::kNegativeHostTime, name);
    if (cells["Self CUDA"].as_number() > 0 && name.starts_with("aten::") && is_view(name)) {
      raise(flags::kTimeOnView, name);
    }
    const std::vector<std::string> names = texts_of(take_raised());
    set_field(row, "flags", names.empty() ? Value() : join(names, ";"));
    return row;
  }

  std::vector<std::string> summary() const {
    std::vector<std::string> lines;
    for (const auto& [name, meaning] : flags::kAll) {
      const auto found = places_.find(name);
      if (found != places_.end()) {
        lines.push_back(fmt::format("{} in {}: {}.", name, some_of(found->second), meaning));
      }
    }
    if (!against_ridge_.empty()) {
      lines.push_back(
          fmt::format("The target's ridge, {:.2f} flop/B, would flip memory_bound in {}.",
                      ridge_.value_or(0), some_of(against_ridge_)));
    }
    if (bare_bounds_ > 0) {
      lines.emplace_back(
          "The table has memory_bound but not the bytes behind it, so the summary does not use "
          "it.");
    }
    return lines;
  }

 private:
  static std::string some_of(const std::vector<std::string>& places) {
    constexpr std::ptrdiff_t kMostNamed = 3;
    const std::ptrdiff_t count = std::ssize(places);
    return fmt::format("{} ({}{})", counted(count, "row"),
                       join({places.begin(), places.begin() + std::min(count, kMostNamed)}, ", "),
                       count > kMostNamed ? ", ..." : "");
  }

  void inspect_kernel(KernelFields& kernel, const std::string& place) {
    const Value fields = kernel.counters;
    inspect_work(kernel.counters, place);
    if (fields["samples_swapped"] == true) raise(flags::kSwappedSamples, place);
    if (std::ranges::any_of(kernel.counter_samples.fields(), [&](const auto& samples) {
          return lies_outside(fields[samples.first], samples.second);
        })) {
      raise(flags::kStraySamples, place);
    }
    kernel.flags = texts_of(take_raised());
  }

  void inspect_work(const Record& counters, const std::string& place) {
    const Work work = Work::from(counters, {}, std::nullopt);
    const std::optional<double> bytes = work.bytes().value;
    if (bytes == 0) raise(flags::kUndefinedBound, place);
    if (!bytes && work.memory_bound.value) ++bare_bounds_;
    if (bandwidth_ && (work.bytes() / Figure{work.seconds}).value > bandwidth_) {
      raise(flags::kTooMuchTraffic, place);
    }
    const std::optional<double> intensity = (work.flops / work.bytes()).value;
    if (ridge_ && intensity && work.memory_bound.value &&
        (*intensity < *ridge_) != (work.memory_bound.value != 0)) {
      against_ridge_.push_back(place);
    }
  }

  void raise(const Flag& flag, const std::string& place) {
    raised_.emplace_back(flag.name);
    places_[flag.name].push_back(place);
  }

  Value take_raised() { return raised_.empty() ? Value() : std::exchange(raised_, {}); }

  std::optional<double> bandwidth_;
  std::optional<double> ridge_;
  List raised_;                                             // for the row at hand
  std::map<std::string, std::vector<std::string>> places_;  // by flag
  std::vector<std::string> against_ridge_;
  int bare_bounds_ = 0;
};

void set_about_import(Run& run, const std::string& name, const Value& value) {
  Record imported = value_of(run.context, "imported").fields();
  set_field(imported, name, value);
  set_field(run.context, "imported", imported);
}

}  // namespace

void set_target(Run& run, const std::string& name, const Value& peaks) {
  set_about_import(run, "target", name);
  set_field(run.context, "peaks", peaks);
}

void flag_impossible_rows(Run& run) {
  Inspector inspector(value_of(run.context, "peaks"));
  for (Row& row : run.rows) inspector.inspect_layer(row);
  for (Row& view : run.views) inspector.inspect_layer(view);
  for (Value& table : run.operator_tables) {
    Record fields = table.fields();
    List rows;
    for (const Value& row : table["rows"].items()) {
      rows.emplace_back(inspector.inspect_operator(row.fields()));
    }
    set_field(fields, "rows", rows);
    table = fields;
  }
  set_about_import(run, "doubts", inspector.summary());
}

}  // namespace layer_bench
