#include "results/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "results/diagnostics.h"
#include "results/io/repeatable_command.h"
#include "results/shared_swings.h"
#include "support/errors.h"
#include "support/groups.h"
#include "support/statistics.h"
#include "support/text.h"

namespace layer_bench {
namespace {

struct PlacedRow {
  const Run* run;
  const Row* row;
};

using ProcessKey = std::pair<const Run*, std::optional<int>>;

// The times of each row's case, or else of its whole network.
std::map<ProcessKey, ProcessTime> processes_of(std::span<const PlacedRow> rows,
                                               bool is_end_to_end) {
  std::map<ProcessKey, ProcessTime> by_process;
  for (const auto& [run, row] : rows) {
    const LayerFields& layer = row->layer;
    const EndToEnd* whole = is_end_to_end && layer.end_to_end ? &*layer.end_to_end : nullptr;
    const double seconds = whole == nullptr ? row->seconds() : whole->seconds;
    ProcessTime& process = by_process[{run, layer.process}];
    for (const VisitFields& visit : layer.visits) {
      process.visits.push_back(visit_from(visit, seconds));
    }
    if (layer.visits.empty()) {
      process.visits.push_back({.seconds = seconds, .was_crowded = layer.disturbed == true});
    }
    process.noise = (whole == nullptr ? layer.noise : whole->noise).value_or(0);
    if (whole == nullptr && layer.quiet_seconds > 0) process.quiet_seconds = layer.quiet_seconds;
  }
  return by_process;
}

// See typical_weights. A cold layer waits for memory well before it reaches the roofline's ridge.
double memory_share_of(const Row& row) {
  const std::optional<double> intensity = row.counter("arithmetic_intensity");
  const std::optional<double> ridge = row.counter("roofline_ridge");
  if (!intensity || !ridge || *intensity < 0 || *ridge <= 0) return kUsualMemoryShare;
  return std::min(1.0, 2 * *ridge / (*ridge + *intensity));
}

CaseTime time_of(std::span<const PlacedRow> rows, bool is_end_to_end,
                 const PerProbe& further_weights = {}) {
  std::vector<ProcessTime> processes;
  for (auto& [key, process] : processes_of(rows, is_end_to_end)) {
    processes.push_back(std::move(process));
  }
  return combine(std::move(processes),
                 is_end_to_end ? kUsualMemoryShare : memory_share_of(*rows.front().row),
                 further_weights);
}

// The cases are those of the rows, in their order.
void learn_from_like_layers(Groups<std::vector<PlacedRow>>& by_case, std::span<CaseSummary> cases) {
  SharedSwings swings;
  std::map<ProcessKey, std::size_t> numbers;
  for (auto next = cases.begin(); const auto& [name, rows] : by_case) {
    const CaseSummary& each = *next++;
    if (each.time.processes < 2 || !each.shared_with.empty()) continue;
    for (const auto& [key, process] : processes_of(rows, false)) {
      swings.add(memory_share_of(*rows.front().row),
                 numbers.try_emplace(key, numbers.size()).first->second, process, each.time);
    }
  }
  const SharedSwings::Corrections corrections = swings.corrections();
  if (corrections == SharedSwings::Corrections()) return;
  for (auto next = cases.begin(); const auto& [name, rows] : by_case) {
    CaseSummary& each = *next++;
    if (rows.empty()) continue;
    each.time = time_of(rows, false, corrections.at(memory_share_of(*rows.front().row)));
  }
}

// It leaves only the rows that have a time.
CaseSummary summarize_case(const std::string& name, std::vector<PlacedRow>& rows) {
  const auto failed = std::ranges::find(rows, Outcome::kFailed,
                                        [](const PlacedRow& each) { return each.row->outcome(); });
  const Row& telling = *(failed == rows.end() ? rows.front() : *failed).row;
  std::erase_if(rows, [&](const PlacedRow& each) {
    return telling.outcome() == Outcome::kFailed || each.row->outcome() != Outcome::kMeasured ||
           !(each.row->seconds() > 0);
  });
  if (rows.empty() && telling.outcome() == Outcome::kMeasured) {
    return {name, Outcome::kFailed, "its time is not a number above 0"};
  }
  if (rows.empty()) return {name, telling.outcome(), telling.message()};
  std::vector<Record> diagnostics;
  std::vector<double> seconds;
  for (const auto& [run, row] : rows) {
    diagnostics.push_back(diagnostics_of(*row, run->context));
    seconds.push_back(row->seconds());
  }
  return {.name = name,
          .time = time_of(rows, false),
          .median_seconds = median(seconds),
          .shared_with = rows.front().row->layer.shared_with,
          .diagnostics = typical_diagnostics(diagnostics)};
}

void add_cases(std::span<const Run> runs, Summary& summary) {
  Groups<std::vector<PlacedRow>> by_case;
  for (const Run& run : runs) {
    Groups<std::vector<const Row*>> own;
    for (const Row& row : run.rows) own[row.layer.case_name].push_back(&row);
    for (const auto& [name, rows] : own) {
      for (const Row* row : best_rows(rows)) by_case[name].push_back({&run, row});
    }
  }
  summary.cases.reserve(std::ranges::distance(by_case));
  std::set<std::string> profiled;
  for (auto& [name, rows] : by_case) {
    summary.cases.push_back(summarize_case(name, rows));
    // Every layer of a profile says the same of its network, so one is enough.
    const auto& whole = rows.empty() ? std::nullopt : rows.front().row->layer.end_to_end;
    if (!whole || !(whole->seconds > 0) || !profiled.insert(whole->variant).second) continue;
    summary.end_to_ends.push_back(
        {.name = whole->variant,
         .time = time_of(rows, true),
         .diagnostics = {{"environment", value_of(rows.front().run->context, "environment")},
                         {"left_out", whole->left_out}}});
  }
  learn_from_like_layers(by_case, summary.cases);
}

void check_calls_agree(const Variant& known, const Variant& other, const std::string& origin) {
  std::unordered_map<std::string_view, std::int64_t> calls;
  for (const Member& member : known.layers) calls[member.case_name] = member.calls;
  for (const Member& member : other.layers) {
    const std::int64_t usual = calls.try_emplace(member.case_name, member.calls).first->second;
    if (usual == member.calls) continue;
    throw InputError(
        fmt::format("{} has {} of {}, but an earlier run has {}, so they cannot count as one",
                    origin, counted(member.calls, "call"), member.case_name, usual));
  }
}

void add_variants(std::span<const Run> runs, Summary& summary) {
  Groups<std::optional<Variant>> by_name;
  for (const Run& run : runs) {
    for (const Variant& variant : run.variants) {
      std::optional<Variant>& known = by_name[variant.key()];
      if (!known) {
        known = variant;
        continue;
      }
      check_calls_agree(*known, variant, run.origin);
      merge_members(*known, variant.layers);
      known->lists_all_layers |= variant.lists_all_layers;
    }
  }
  for (auto& [name, variant] : by_name) {
    if (variant) summary.variants.push_back(std::move(*variant));
  }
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
      std::ranges::none_of(run.rows, [](const Row& row) { return row.aggregate_name.empty(); })) {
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
  for (const char* field : {"versions", "environment", "library_checksum"}) {
    const std::string usual = field_text(first.context, field);
    const std::string other = field_text(run.context, field);
    const bool is_unrecorded =
        field == std::string_view("library_checksum") && (usual.empty() || other.empty());
    if (usual == other || is_unrecorded) continue;
    throw InputError(fmt::format("{} has the {} {}, but {} has {}, so they cannot count as one",
                                 first.origin, field, usual, run.origin, other));
  }
}

}  // namespace

std::string subject_of(const std::vector<Variant>& variants, const Platform& platform) {
  constexpr std::size_t kMostNamed = 4;
  std::vector<std::string> names;
  for (const Variant& variant : variants) {
    // The network of --layer has no name of its own.
    const bool is_one_layer = variant.network == "layer" && variant.layers.size() == 1;
    const std::string& name = is_one_layer ? variant.layers.front().op : variant.network;
    if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
  }
  if (names.empty()) return "";
  return (names.size() > kMostNamed ? counted(std::ssize(names), "network") : join(names, ", ")) +
         (platform.device.empty() ? "" : " on " + platform.device);
}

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
  const bool names_say = std::ranges::all_of(run.variants, [](const Variant& variant) {
    return variant.settings && variant.settings->threads;
  });
  return {.kind = device["kind"].text(),
          .device = device["name"].text() + (vectors.empty() ? "" : " (" + vectors + ")"),
          .threads = names_say ? 0
                               : static_cast<int>(
                                     value_of(run.context, "threads").as_number().value_or(0))};
}

// The shards of one run are whole once they come together.
std::string part_of(std::span<const Run> runs) {
  if (std::ranges::any_of(runs, &Run::was_cut_off)) return "was cut off";
  std::set<std::string> whole;  // the digests of their cases
  std::map<std::pair<std::string, std::string>, std::set<std::string>>
      shards;  // by digest and count
  for (const Run& run : runs) {
    const std::string digest = value_of(run.context, "settings")["cases"].text();
    const Value& shard = value_of(run.context, "shard");
    const std::string count = shard["count"].text();
    std::set<std::string>& present = shards[{digest, count}];
    present.insert(shard["index"].text() + "/" + count);
    if (shard.is_unknown() || std::to_string(present.size()) == count) whole.insert(digest);
  }
  std::vector<std::string> parts;
  for (const auto& [key, present] : shards) {
    if (!whole.contains(key.first)) parts.insert(parts.end(), present.begin(), present.end());
  }
  return parts.empty() ? "" : "is only shard " + join(parts, " and ");
}

Summary summarize(std::span<const Run> runs) {
  const Run& first = runs.front();
  Summary summary{
      .origin = first.origin, .platform = platform_of(first), .command = command_of(first.context)};
  if (runs.size() > 1) summary.origin += fmt::format(" and {} more", runs.size() - 1);
  for (const Run& run : runs) {
    check_alike(run, summary, first);
    warn_about(run, summary.warnings);
    summary.was_cut_off |= run.was_cut_off;
  }
  summary.part = part_of(runs);
  if (!summary.part.empty() && !summary.was_cut_off) {
    summary.warnings.push_back(summary.origin + " " + summary.part + "; `merge` joins the shards");
  }
  add_variants(runs, summary);
  add_cases(runs, summary);
  return summary;
}

CaseIndex index_of(const std::vector<CaseSummary>& cases) {
  CaseIndex index;
  for (const CaseSummary& each : cases) index.emplace(each.name, &each);
  return index;
}

const CaseSummary* find_case(const CaseIndex& cases, const std::string& name) {
  const auto found = cases.find(name);
  return found == cases.end() ? nullptr : found->second;
}

void merge_members(Variant& variant, const std::vector<Member>& more) {
  const auto key_of = [&](const Member& member) {
    return variant.settings && variant.adds_up ? as_name_field(member.layer) : member.case_name;
  };
  std::unordered_map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < variant.layers.size(); ++i) {
    places.emplace(key_of(variant.layers[i]), i);
  }
  for (const Member& member : more) {
    const auto [place, is_new] = places.try_emplace(key_of(member), variant.layers.size());
    if (is_new) {
      variant.layers.push_back(member);
    } else if (member.role != Member::Role::kUnselected) {
      variant.layers[place->second] = member;
    }
  }
}

}  // namespace layer_bench
