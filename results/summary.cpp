#include "results/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_map>

#include "results/diagnostics.h"
#include "results/io/repeatable_command.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

struct PlacedRow {
  const Run* run;
  const Row* row;
};

// Its repetitions; or, if the run kept only their statistics, the median or else the mean.
void keep_best_rows(std::vector<PlacedRow>& rows) {
  const auto rank = [](const PlacedRow& each) {
    return std::ranges::find(kAggregatesBestFirst, each.row->aggregate) -
           kAggregatesBestFirst.begin();
  };
  std::map<const Run*, std::ptrdiff_t> best;
  for (const PlacedRow& each : rows) {
    std::ptrdiff_t& of_run = best.try_emplace(each.run, 2).first->second;
    of_run = std::min(of_run, rank(each));
  }
  std::erase_if(rows, [&](const PlacedRow& each) { return rank(each) != best[each.run]; });
}

bool has_time(const PlacedRow& each) {
  return each.row->outcome == Outcome::kMeasured && each.row->seconds() > 0;
}

CaseTime time_of(std::span<const PlacedRow> rows) {
  std::map<std::pair<const Run*, std::string>, ProcessTime> by_process;
  for (const auto& [run, row] : rows) {
    ProcessTime& process = by_process[{run, field_text(row->layer, "process")}];
    const List& visits = value_of(row->layer, "visits").items();
    for (const Value& visit : visits) process.visits.push_back(visit_from(visit, row->seconds()));
    if (visits.empty()) {
      process.visits.push_back(
          {.seconds = row->seconds(), .was_crowded = value_of(row->layer, "disturbed") == true});
    }
    process.noise = value_of(row->layer, "noise").as_number().value_or(0);
  }
  std::vector<ProcessTime> processes;
  for (auto& [key, process] : by_process) processes.push_back(std::move(process));
  return combine(std::move(processes), is_memory_bound(*rows.front().row));
}

CaseSummary summarize_case(const std::string& name, std::vector<PlacedRow> rows) {
  const Row& first = *rows.front().row;
  CaseSummary summary{.name = name, .params = value_of(first.layer, "set").fields()};
  summary.variants = texts_of(value_of(first.layer, "variants"));
  if (const Value& point = value_of(first.layer, "point"); !point.is_unknown()) {
    summary.params.emplace_back("point", point);
  }

  const auto failed = std::ranges::find(rows, Outcome::kFailed,
                                        [](const PlacedRow& each) { return each.row->outcome; });
  if (failed != rows.end() || std::ranges::none_of(rows, has_time)) {
    const Row& telling = failed == rows.end() ? first : *failed->row;
    const bool lacks_time = telling.outcome == Outcome::kMeasured;
    summary.outcome = lacks_time ? Outcome::kFailed : telling.outcome;
    summary.message = lacks_time ? "its time is not a number above 0" : telling.message;
    return summary;
  }
  std::erase_if(rows, std::not_fn(has_time));
  summary.time = time_of(rows);
  summary.shared_with = field_text(rows.front().row->layer, "shared_with");
  std::vector<Record> traits;
  for (const auto& [run, row] : rows) traits.push_back(diagnostics_of(*row, run->context));
  summary.traits = typical_diagnostics(traits);
  return summary;
}

std::vector<std::string> command_of(const Record& context) {
  const std::vector<std::string> command = stored_arguments(context);
  if (command.empty()) return {};
  std::vector<std::string> words;
  for (const auto& [name, value] : value_of(context, "environment").fields()) {
    words.push_back(name + "=" + value.text());
  }
  if (!words.empty()) words.insert(words.begin(), "env");
  std::ranges::move(repeatable_words(command, "--runs"), std::back_inserter(words));
  return words;
}

// Its context names no processor, so the caches must tell one from another.
Platform platform_of_another_program(const Run& run) {
  for (const Row& row : run.rows) {
    const std::string gpu = text_in_counter_name(row, "gpu_name");
    if (!gpu.empty()) return {.device = gpu};
  }
  const Value& cpus = value_of(run.context, "num_cpus");
  if (cpus.is_unknown()) return {.device = "an unknown machine"};
  std::vector<std::string> sizes;
  for (const Value& cache : value_of(run.context, "caches").items()) {
    sizes.push_back(with_prefix(cache["size"].as_number().value_or(0)) + "B");
  }
  return {.device = cpus.text() + " CPUs" + (sizes.empty() ? "" : " with caches of ") +
                    join(sizes, ", ")};
}

void warn_about(const Run& run, std::vector<std::string>& warnings) {
  if (run.was_cut_off) {
    warnings.push_back(
        fmt::format("{} was cut off after {}", run.origin, counted(std::ssize(run.rows), "row")));
  }
  if (!run.rows.empty() &&
      std::ranges::none_of(run.rows, [](const Row& row) { return row.aggregate.empty(); })) {
    warnings.push_back(run.origin + " kept only aggregates, and so counts as one measurement");
  }
}

void check_alike(const Run& run, const Summary& summary, const Run& first) {
  if (field_text(run.context, "dry_run") == "true") {
    throw InputError(run.origin + ": it is a dry run, whose times mean nothing");
  }
  if (run.rows.empty()) {
    throw InputError(run.origin + ": it holds only tables of operators, which name no layers");
  }
  if (platform_of(run) != summary.platform) {
    throw InputError(fmt::format("{} ran on {}, but {} on {}, so they cannot count as one",
                                 first.origin, summary.platform.text(), run.origin,
                                 platform_of(run).text()));
  }
  // A change within one side would pass for noise, and hide the one between the sides.
  for (const char* field : {"versions", "environment"}) {
    const std::string usual = field_text(first.context, field);
    const std::string other = field_text(run.context, field);
    if (usual == other) continue;
    throw InputError(fmt::format("{} has the {} {}, but {} has {}, so they cannot count as one",
                                 first.origin, field, usual, run.origin, other));
  }
}

}  // namespace

std::string Platform::text() const {
  return threads == 0 ? device : device + ", " + counted(threads, "thread");
}

bool Platform::has_other_threads_than(const Platform& other) const {
  return threads != 0 && other.threads != 0 && threads != other.threads;
}

Platform platform_of(const Run& run) {
  const Value& device = value_of(run.context, "device");
  if (device["name"].is_unknown()) return platform_of_another_program(run);
  const std::string vectors = device["instruction_set"].text();
  const bool names_say = !run.rows.empty() && std::ranges::all_of(run.rows, [](const Row& row) {
    return find_field(row.layer, "threads") != nullptr;
  });
  return {.kind = device["kind"].text(),
          .device = device["name"].text() + (vectors.empty() ? "" : " (" + vectors + ")"),
          .threads = names_say ? 0
                               : static_cast<int>(
                                     value_of(run.context, "threads").as_number().value_or(0))};
}

Summary summarize(std::span<const Run> runs) {
  const Run& first = runs.front();
  Summary summary{
      .origin = first.origin, .platform = platform_of(first), .command = command_of(first.context)};
  if (runs.size() > 1) summary.origin += fmt::format(" and {} more", runs.size() - 1);
  std::vector<std::string> names;
  std::unordered_map<std::string, std::vector<PlacedRow>> rows_by_case;
  for (const Run& run : runs) {
    check_alike(run, summary, first);
    warn_about(run, summary.warnings);
    summary.was_cut_off |= run.was_cut_off;
    for (const Row& row : run.rows) {
      const auto [entry, is_new] = rows_by_case.try_emplace(row.case_name());
      if (is_new) names.push_back(entry->first);
      entry->second.push_back({&run, &row});
    }
  }
  for (const std::string& name : names) {
    std::vector<PlacedRow>& rows = rows_by_case[name];
    keep_best_rows(rows);
    if (!rows.empty()) summary.cases.push_back(summarize_case(name, rows));
  }
  return summary;
}

}  // namespace layer_bench
