#include "benchmarks/cases/case_groups.h"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

namespace layer_bench {
namespace {

// In whole numbers, which every machine works out alike.
std::int64_t effort_of(const Case& each) {
  constexpr std::int64_t kOfAnyCase = 30'000;
  constexpr std::int64_t kMost = 1'000'000'000'000;  // so that no sum overflows
  const Cost cost = each.op().cost();
  return std::min(kMost, kOfAnyCase + (cost.flops / 20'000) + (cost.bytes() / 500));
}

// Without the views.
std::vector<CaseGroup> batches_by(std::span<const Case> cases, bool shares, const auto& key_of) {
  std::unordered_map<std::string, std::size_t> numbers;
  std::vector<CaseGroup> batches;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].op().is_view()) continue;
    const auto [number, is_new] = numbers.try_emplace(key_of(cases[i]), batches.size());
    if (is_new) batches.emplace_back();
    batches[number->second].cases.push_back(i);
  }
  for (CaseGroup& batch : batches) batch = group_of(std::move(batch.cases), cases, shares);
  return batches;
}

}  // namespace

CaseGroup group_of(std::vector<std::size_t> places, std::span<const Case> cases, bool shares) {
  CaseGroup batch{.cases = std::move(places)};
  std::unordered_set<std::string> works;
  for (const std::size_t place : batch.cases) {
    if (works.insert(cases[place].sharing_key(shares)).second) {
      batch.effort += effort_of(cases[place]);
    }
  }
  return batch;
}

std::string unit_key(const Case& each, bool shares) {
  return each.variant->is_in_context ? each.variant->name() : each.sharing_key(shares);
}

std::vector<CaseGroup> units_of(std::span<const Case> cases, bool shares) {
  return batches_by(cases, shares, [&](const Case& each) { return unit_key(each, shares); });
}

// The largest first, each to the part that has the least so far.
std::vector<std::size_t> spread(std::span<const CaseGroup> batches, std::size_t parts) {
  std::vector<std::size_t> order(batches.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return batches[i].effort; });

  std::set<std::pair<std::int64_t, std::size_t>> loads;  // each with its part
  for (std::size_t part = 0; part < std::min(parts, batches.size()); ++part) loads.emplace(0, part);
  std::vector<std::size_t> chosen(batches.size());
  for (const std::size_t i : order) {
    const auto [load, part] = loads.extract(loads.begin()).value();
    chosen[i] = part;
    loads.emplace(load + batches[i].effort, part);
  }
  return chosen;
}

std::vector<std::size_t> shards_of(std::span<const Case> cases, std::size_t count, bool shares) {
  const std::vector<CaseGroup> batches = batches_by(cases, shares, [](const Case& each) {
    return each.variant->is_in_context ? each.variant->name() : each.op().signature();
  });
  const std::vector<std::size_t> chosen = spread(batches, count);
  std::vector<std::size_t> shards(cases.size());
  for (std::size_t i = 0; i < batches.size(); ++i) {
    for (const std::size_t place : batches[i].cases) shards[place] = chosen[i];
  }
  return shards;
}

}  // namespace layer_bench
