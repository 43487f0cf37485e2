#include "benchmarks/runner/case_selection.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "benchmarks/cases/filter.h"
#include "benchmarks/cases/sweep.h"
#include "benchmarks/kernels/kernel_variants.h"

namespace layer_bench {
namespace {

bool wants_every_engine(const Case& each) {
  return each.variant->settings.algo == Algo::kAll && !each.op().is_view() &&
         each.user_kernel == nullptr;
}

// A case that has no engine stays as it is, and so gets a row that says why.
std::vector<Case> with_every_engine(const std::vector<Case>& cases, DeviceSession& devices) {
  std::map<std::string, std::vector<std::string>> engines_by_kernel;
  std::vector<Case> expanded;
  for (const Case& each : cases) {
    const std::size_t before = expanded.size();
    if (wants_every_engine(each)) {
      const auto [engines, is_new] = engines_by_kernel.try_emplace(each.kernel_key());
      if (is_new) {
        engines->second = LayerCache(devices.device_for(each.variant->threads())).engines_for(each);
      }
      for (const std::string& engine : engines->second) {
        expanded.push_back(each.with_engine(engine));
      }
    }
    if (expanded.size() == before) expanded.push_back(each);
  }
  return expanded;
}

void check_engines_are_used(const std::vector<LoadedVariant>& variants) {
  std::vector<std::string> layers;
  for (const LoadedVariant& variant : variants) {
    for (const Layer& layer : variant.network->layers) layers.push_back(layer.name);
  }
  for (const auto& [layer, engine] : variants.front().engines) {
    if (std::ranges::count(layers, layer) == 0) {
      throw InputError("--engine: " + unknown_word("layer", layer, layers));
    }
  }
}

// Only the device knows which conversions a network needs, and they are cases too.
void schedule(LoadedVariant& variant, DeviceSession& devices) {
  if (variant.settings.algo == Algo::kAll) {
    throw InputError(
        "a network runs with one engine for each layer, so profile takes --algo heuristic or best");
  }
  variant.schedule = schedule_of(variant, devices.device_for(variant.threads()).planner());
  variant.network = variant.schedule->network;
}

// Under --algo all, a layer has a case for each engine.
void add_members(Member member, const std::vector<const Case*>& cases, Variant& variant) {
  for (const Case* each : cases) {
    member.case_name = each->name;
    if (!variant.adds_up && !each->engine.empty()) member.params = {{"algo", each->engine}};
    variant.layers.push_back(member);
  }
}

}  // namespace

std::vector<Variant> SelectedCases::stored_variants(const std::map<int, Value>& peaks) const {
  std::unordered_map<std::string, std::vector<const Case*>> by_member;
  for (const Case& each : cases) {
    by_member[wants_every_engine(each) ? each.with_engine("").name : each.name].push_back(&each);
  }
  std::vector<Variant> stored;
  stored.reserve(variants.size());
  for (const LoadedVariant& loaded : variants) {
    const auto found_peaks = peaks.find(loaded.threads());
    Variant variant = loaded.stored(found_peaks == peaks.end() ? Value() : found_peaks->second);
    bool has_case = false;
    for (Member& member : std::exchange(variant.layers, std::vector<Member>())) {
      const auto found = by_member.find(member.case_name);
      if (found == by_member.end()) {
        if (member.role != Member::Role::kView) member.role = Member::Role::kUnselected;
        variant.layers.push_back(std::move(member));
        continue;
      }
      has_case |= loaded.user_kernel == nullptr || loaded.accepted_layers.contains(member.layer);
      add_members(std::move(member), found->second, variant);
    }
    if (has_case) stored.push_back(std::move(variant));
  }
  return stored;
}

SelectedCases select_cases(const RunOptions& options, const Selection& selection,
                           DeviceSession& devices) {
  const Filter filter(options.filter);
  std::vector<LoadedVariant> variants = variants_of(selection.sweep);
  if (!options.kernels.empty()) {
    if (options.profile.is_on) {
      throw InputError(
          "--kernel times each layer alone, so it goes with a plain run and not with profile");
    }
    variants = with_user_kernels(variants, options.kernels, selection,
                                 std::bind_front(&DeviceSession::device_for, &devices));
  }
  if (options.profile.is_on) {
    check_engines_are_used(variants);
    for (LoadedVariant& variant : variants) schedule(variant, devices);
  }
  std::vector<Case> cases = cases_of(variants);
  std::erase_if(cases, [&](const Case& each) { return !selection.selects(each.op()); });
  if (cases.empty()) throw InputError("--op " + join(selection.ops, ",") + " matches no layer");
  const std::string example = wants_every_engine(cases.front())
                                  ? cases.front().with_engine("ENGINE").name +
                                        ", and a pattern must hold 'algo:' to see the engine"
                                  : cases.front().name;

  // Planning is slow, so as much as can be is filtered before the engines are known.
  const std::optional<Filter> before_engines = filter.before("algo:");
  std::erase_if(cases, [&](const Case& each) {
    return !(before_engines && wants_every_engine(each) ? *before_engines : filter)
                .selects(each.name);
  });
  cases = with_every_engine(cases, devices);
  if (before_engines) {
    std::erase_if(cases, [&](const Case& each) { return !filter.selects(each.name); });
  }
  if (cases.empty()) {
    throw InputError(
        fmt::format("--benchmark_filter '{}' matches no case; their names look like {}",
                    options.filter, example));
  }
  std::ranges::stable_partition(cases, [](const Case& each) { return !each.op().is_view(); });
  return {std::move(variants), std::move(cases)};
}

}  // namespace layer_bench
