#include "analysis/merge.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "benchmarks/cases/case_groups.h"
#include "benchmarks/runner/run_settings.h"
#include "results/figures.h"
#include "results/io/repeatable_command.h"
#include "results/io/run_reader.h"

namespace layer_bench {
namespace {

using ByIndex = std::map<std::int64_t, const ShardFile*>;

const Value& context_of(const ShardFile& file) { return file.json.value["context"]; }

// Below 0 for anything else.
std::int64_t whole_number(const Value& value) {
  const Value number = whole_if_exact(value.as_number().value_or(-1));
  return number.as<std::int64_t>() == nullptr ? -1 : *number.as<std::int64_t>();
}

std::int64_t shard_field(const ShardFile& file, const char* key) {
  return whole_number(context_of(file)["shard"][key]);
}

bool is_shard(const ShardFile& file) {
  const std::int64_t index = shard_field(file, "index");
  const std::int64_t count = shard_field(file, "count");
  return index >= 0 && index < count && count <= kMostShards;
}

std::string name_of_shard(const ShardFile& file) {
  return fmt::format("shard {}/{}", shard_field(file, "index"), shard_field(file, "count"));
}

// Those that most shards have; of equals, the first's.
Record usual_settings(std::span<const ShardFile> files) {
  std::map<std::string, int> counts;
  Record usual;
  for (int most = 0; const ShardFile& file : files) {
    if (!is_shard(file)) continue;
    const Record settings = run_settings_of(context_of(file).fields());
    const int count = ++counts[Value(settings).text()];
    if (count > most) usual = settings;
    most = std::max(most, count);
  }
  return usual;
}

ByIndex sort_out(std::span<const ShardFile> files, std::vector<std::string>& faults) {
  const Record usual = usual_settings(files);
  ByIndex shards;
  for (const ShardFile& file : files) {
    check_run_format(context_of(file), file.origin);
    if (!is_shard(file)) {
      faults.push_back(fmt::format("foreign: {} is {}", file.origin,
                                   file.json.was_cut_off ? "cut off before it names its shard"
                                                         : "not a run that --shard made"));
    } else if (const auto changes =
                   changed_fields(usual, run_settings_of(context_of(file).fields()));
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
    for (const Value& row : file->json.value["benchmarks"].items()) {
      families.insert(whole_number(row["family_index"]));
    }
    const std::size_t expected = context_of(*file)["shard"]["places"].items().size();
    if (families.size() == expected && !file->json.was_cut_off) continue;
    gaps.push_back(
        fmt::format("incomplete: {}, {}, {} {} of its {}", file->origin, name_of_shard(*file),
                    file->json.was_cut_off ? "is cut off, with rows for" : "has rows for",
                    families.size(), counted(static_cast<std::int64_t>(expected), "case")));
  }
  return gaps;
}

// Each with the family that it would have had in one run, and in that order.
List rows_of(const ByIndex& shards) {
  std::multimap<std::int64_t, Record> by_place;
  for (const auto& [index, file] : shards) {
    const List& places = context_of(*file)["shard"]["places"].items();
    for (const Value& row : file->json.value["benchmarks"].items()) {
      const std::int64_t family = whole_number(row["family_index"]);
      if (family < 0 || family >= std::ssize(places)) {
        throw InputError(fmt::format("{}: the row {} is not one of {}", file->origin,
                                     row["name"].text(), name_of_shard(*file)));
      }
      Record& fields = by_place.emplace(whole_number(places[family]), row.fields())->second;
      std::ranges::find(fields, "family_index", &Record::value_type::first)->second =
          places[family];
    }
  }
  List rows;
  for (auto& [place, fields] : by_place) rows.emplace_back(std::move(fields));
  return rows;
}

// The first shard's, with what may differ between them under `shards`.
Record merged_context(const ByIndex& shards, const std::vector<std::string>& gaps) {
  Record context;
  const Value& first = context_of(*shards.begin()->second);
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
      origin.emplace_back(key, context_of(*file)[key]);
    }
    origins.emplace_back(origin);
  }
  append(context, {{"shards", origins}, {"gaps", gaps.empty() ? Value() : Value(gaps)}});
  return context;
}

}  // namespace

MergedRun merge_shards(std::span<const ShardFile> files) {
  std::vector<std::string> faults;
  const ByIndex shards = sort_out(files, faults);
  const std::vector<std::string> gaps = gaps_in(shards);
  if (!faults.empty()) {
    faults.insert(faults.end(), gaps.begin(), gaps.end());
    throw InputError("these are not the shards of one run:\n  " + join(faults, "\n  "));
  }
  List views;
  for (const auto& [index, file] : shards) {
    std::ranges::copy(file->json.value["views"].items(), std::back_inserter(views));
  }
  Record merged{{"context", merged_context(shards, gaps)},
                {"units", shards.begin()->second->json.value["units"]},
                {"views", views}};
  merged.emplace_back("benchmarks", rows_of(shards));
  return {.file = std::move(merged), .gaps = gaps};
}

}  // namespace layer_bench
