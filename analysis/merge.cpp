#include "analysis/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "benchmarks/cases/case_groups.h"
#include "benchmarks/runner/run_context.h"
#include "results/figures.h"
#include "results/io/repeatable_command.h"

namespace layer_bench {
namespace {

using ByIndex = std::map<std::int64_t, Run*>;

// Below 0 for anything else.
std::int64_t whole_number(const Value& value) {
  const Value number = whole_if_exact(value.as_number().value_or(-1));
  return number.as<std::int64_t>() == nullptr ? -1 : *number.as<std::int64_t>();
}

std::int64_t shard_field(const Run& file, const char* key) {
  return whole_number(value_of(file.context, "shard")[key]);
}

bool is_shard(const Run& file) {
  const std::int64_t index = shard_field(file, "index");
  const std::int64_t count = shard_field(file, "count");
  return index >= 0 && index < count && count <= kMostShards;
}

std::string name_of_shard(const Run& file) {
  return fmt::format("shard {}/{}", shard_field(file, "index"), shard_field(file, "count"));
}

// Those that most shards have; of equals, the first's.
Record usual_settings(std::span<const Run> files) {
  std::map<std::string, int> counts;
  Record usual;
  for (int most = 0; const Run& file : files) {
    if (!is_shard(file)) continue;
    const Record settings = run_settings_of(file.context);
    const int count = ++counts[Value(settings).text()];
    if (count > most) usual = settings;
    most = std::max(most, count);
  }
  return usual;
}

ByIndex sort_out(std::span<Run> files, std::vector<std::string>& faults) {
  const Record usual = usual_settings(files);
  ByIndex shards;
  for (Run& file : files) {
    if (!is_shard(file)) {
      faults.push_back(fmt::format(
          "foreign: {} is {}", file.origin,
          file.was_cut_off ? "cut off before it names its shard" : "not a run that --shard made"));
    } else if (const auto changes = changed_fields(usual, run_settings_of(file.context));
               !changes.empty()) {
      faults.push_back(
          fmt::format("foreign: {} is of another run ({})", file.origin, join(changes, "; ")));
    } else if (const auto [first, is_new] = shards.emplace(shard_field(file, "index"), &file);
               !is_new) {
      faults.push_back(fmt::format("doubled: {} is in both {} and {}", name_of_shard(file),
                                   first->second->origin, file.origin));
    }
  }
  return shards;
}

std::vector<std::string> gaps_in(const ByIndex& shards) {
  std::vector<std::string> gaps;
  const std::int64_t count = shards.empty() ? 0 : shard_field(*shards.begin()->second, "count");
  std::vector<std::string> missing;
  for (std::int64_t index = 0; index < count; ++index) {
    if (!shards.contains(index)) missing.push_back(fmt::format("{}/{}", index, count));
  }
  if (!missing.empty()) gaps.push_back("missing: shard " + join(missing, ", shard "));

  for (const auto& [index, file] : shards) {
    std::set<std::int64_t> families;
    for (const Row& row : file->rows) families.insert(row.family_index);
    const std::size_t expected = value_of(file->context, "shard")["places"].items().size();
    if (families.size() == expected && !file->was_cut_off) continue;
    gaps.push_back(
        fmt::format("incomplete: {}, {}, {} {} of its {}", file->origin, name_of_shard(*file),
                    file->was_cut_off ? "is cut off, with rows for" : "has rows for",
                    families.size(), counted(static_cast<std::int64_t>(expected), "case")));
  }
  return gaps;
}

// Each with the family that it would have had in one run, and in that order.
std::vector<Row> take_rows(const ByIndex& shards) {
  std::vector<Row> rows;
  for (const auto& [index, file] : shards) {
    const List& places = value_of(file->context, "shard")["places"].items();
    for (Row& row : file->rows) {
      if (row.family_index < 0 || row.family_index >= std::ssize(places)) {
        throw InputError(fmt::format("{}: the row {} is not one of {}", file->origin, row.name,
                                     name_of_shard(*file)));
      }
      row.family_index = whole_number(places[row.family_index]);
      rows.push_back(std::move(row));
    }
  }
  std::ranges::stable_sort(rows, {}, &Row::family_index);
  return rows;
}

// The first shard's, with what may differ between them under `shards`.
Record merged_context(const ByIndex& shards, const std::vector<std::string>& gaps) {
  Record context;
  const Value first = shards.begin()->second->context;
  for (const auto& [key, value] : first.fields()) {
    if (key == "command") {
      append(context, command_fields(repeatable_words(stored_arguments(first), "--shard")));
    } else if (key != "arguments" && key != "shard" && key != "resumed_rows") {
      context.emplace_back(key, value);
    }
  }
  List origins;
  for (const auto& [index, file] : shards) {
    Record origin{{"index", index}};
    for (const char* key : {"host_name", "date", "command", "device", "devices", "peaks",
                            "launch_seconds", "resumed_rows"}) {
      origin.emplace_back(key, value_of(file->context, key));
    }
    origins.emplace_back(origin);
  }
  append(context, {{"shards", origins}, {"gaps", gaps.empty() ? Value() : Value(gaps)}});
  return context;
}

}  // namespace

Run merge_shards(std::vector<Run> files) {
  std::vector<std::string> faults;
  const ByIndex shards = sort_out(files, faults);
  const std::vector<std::string> gaps = gaps_in(shards);
  if (!faults.empty()) {
    faults.insert(faults.end(), gaps.begin(), gaps.end());
    throw InputError("these are not the shards of one run:\n  " + join(faults, "\n  "));
  }
  Run& first = *shards.begin()->second;
  // Each shard lists all the variants.
  Run merged{.context = merged_context(shards, gaps),
             .units = first.units,
             .variants = std::move(first.variants),
             .rows = take_rows(shards)};
  for (const auto& [index, file] : shards) {
    std::ranges::move(file->views, std::back_inserter(merged.views));
  }
  return merged;
}

}  // namespace layer_bench
