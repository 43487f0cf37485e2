#include "benchmarks/cases/case_groups.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "support/text.h"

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
std::vector<CaseGroup> groups_by(std::span<const Case> cases, bool shares, const auto& key_of) {
  std::unordered_map<std::string, std::size_t> numbers;
  std::unordered_set<std::string> works;  // each with its group, where it is measured once
  std::vector<CaseGroup> groups;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (cases[i].op().is_view()) continue;
    const auto [number, is_new] = numbers.try_emplace(key_of(cases[i]), groups.size());
    if (is_new) groups.emplace_back();
    CaseGroup& group = groups[number->second];
    group.cases.push_back(i);
    if (works.insert(fmt::format("{} {}", number->second, cases[i].sharing_key(shares))).second) {
      group.effort += effort_of(cases[i]);
    }
  }
  return groups;
}

}  // namespace

std::string unit_key(const Case& each, bool shares) {
  return each.variant->settings.profile ? each.variant->name() : each.sharing_key(shares);
}

std::vector<CaseGroup> units_of(std::span<const Case> cases, bool shares) {
  return groups_by(cases, shares, [&](const Case& each) { return unit_key(each, shares); });
}

// The largest first, each to the part that has the least so far.
std::vector<std::size_t> spread(std::span<const CaseGroup> groups, std::size_t parts) {
  std::vector<std::size_t> order(groups.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return groups[i].effort; });

  std::set<std::pair<std::int64_t, std::size_t>> loads;  // each with its part
  for (std::size_t part = 0; part < std::min(parts, groups.size()); ++part) loads.emplace(0, part);
  std::vector<std::size_t> chosen(groups.size());
  for (const std::size_t i : order) {
    const auto [load, part] = loads.extract(loads.begin()).value();
    chosen[i] = part;
    loads.emplace(load + groups[i].effort, part);
  }
  return chosen;
}

std::vector<std::size_t> shards_of(std::span<const Case> cases, std::size_t count, bool shares) {
  const std::vector<CaseGroup> groups = groups_by(cases, shares, [](const Case& each) {
    return each.variant->settings.profile ? each.variant->name() : each.op().signature();
  });
  const std::vector<std::size_t> chosen = spread(groups, count);
  std::vector<std::size_t> shards(cases.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    for (const std::size_t place : groups[i].cases) shards[place] = chosen[i];
  }
  return shards;
}

Shard::Shard(const std::string& text) {
  if (text.empty()) return;
  const std::size_t slash = text.find('/');
  const auto index = number_in<std::size_t>(text.substr(0, slash));
  count_ = number_in<std::size_t>(text.substr(slash + 1)).value_or(0);
  if (slash == std::string::npos || !index || count_ == 0 || count_ > kMostShards) {
    throw InputError(fmt::format(
        "--shard takes I/N, such as 0/4, with N from 1 to {}, and not '{}'", kMostShards, text));
  }
  index_ = *index;
  if (index_ >= count_) {
    throw InputError(fmt::format("--shard {}: shards count from 0, so the last is {}/{}", text,
                                 count_ - 1, count_));
  }
}

Value Shard::select(std::vector<Case>& cases, bool shares) const {
  if (count_ == 0) return {};
  const std::vector<std::size_t> shards = shards_of(cases, count_, shares);
  std::vector<Case> own;
  List places;
  for (std::size_t place = 0; place < cases.size(); ++place) {
    if (shards[place] != index_) continue;
    if (!cases[place].op().is_view()) places.emplace_back(place);
    own.push_back(std::move(cases[place]));
  }
  cases = std::move(own);
  return Record{{"index", index_}, {"count", count_}, {"places", places}};
}

}  // namespace layer_bench
