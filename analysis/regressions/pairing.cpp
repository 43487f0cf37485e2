#include "analysis/regressions/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "analysis/regressions/case_settings.h"
#include "analysis/regressions/removed_layers.h"
#include "support/errors.h"

namespace layer_bench {
namespace {

using Keys = std::vector<std::string>;

void check_machines(const Summary& old_side, const Summary& new_side, const Across& across) {
  const Platform& before = old_side.platform;
  const Platform& after = new_side.platform;
  const bool has_other_threads = before.has_other_threads_than(after) && !across.has("threads");
  if (across.has("device") || (before.device == after.device && !has_other_threads)) return;
  throw InputError(
      fmt::format("{} is on {}, but {} on {}; --across {} gives speed-ups, and no gate",
                  old_side.origin, before.text(), new_side.origin, after.text(),
                  before.device == after.device ? "threads" : "device"));
}

std::vector<CasePair> pair_by_name(const Summary& old_side, const Summary& new_side) {
  std::map<std::string, CasePair> by_name;
  for (const CaseSummary& each : old_side.cases) by_name[each.name].old_case = &each;
  for (const CaseSummary& each : new_side.cases) by_name[each.name].new_case = &each;
  std::vector<CasePair> pairs;
  for (const CaseSummary& each : new_side.cases) pairs.push_back(by_name[each.name]);
  for (const CaseSummary& each : old_side.cases) {
    if (by_name[each.name].new_case == nullptr) pairs.push_back(by_name[each.name]);
  }
  return pairs;
}

// Most cases would otherwise be `removed` and `added`, and the gate would pass on the few that a
// setting does not touch.
void check_settings(const Summary& old_side, const Summary& new_side,
                    std::span<const CasePair> pairs) {
  const SettingValues old_values = setting_values(old_side.cases);
  const SettingValues new_values = setting_values(new_side.cases);
  Keys keys;
  std::vector<std::string> changes;
  for (const std::string& key : keys_in_either(old_values, new_values)) {
    const std::string before = values_text(old_values, key);
    const std::string after = values_text(new_values, key);
    if (before == after || key == "network") continue;
    keys.push_back(key);
    changes.push_back(fmt::format("{} ({} against {})", key, before, after));
  }
  std::set<std::string> removed;
  for (const CasePair& pair : pairs) {
    if (pair.new_case == nullptr) removed.insert(name_without(pair.name(), keys));
  }
  const auto common = std::ranges::count_if(pairs, [](const CasePair& pair) {
    return pair.old_case != nullptr && pair.new_case != nullptr;
  });
  const auto renamed = std::ranges::count_if(pairs, [&](const CasePair& pair) {
    return pair.old_case == nullptr && removed.contains(name_without(pair.name(), keys));
  });
  if (renamed > common) {
    throw InputError(fmt::format("{} and {} differ in {}; --across {} gives speed-ups, and no gate",
                                 old_side.origin, new_side.origin, join(changes, " and "),
                                 join(keys, ",")));
  }
  if (common == 0) {
    throw InputError(fmt::format("{} and {} have no case in common: one has {}, the other {}",
                                 old_side.origin, new_side.origin, pairs.back().name(),
                                 pairs.front().name()));
  }
}

void check_keys(const Summary& old_side, const Summary& new_side, const Across& across) {
  Keys known = keys_in_either(setting_values(old_side.cases), setting_values(new_side.cases));
  for (const char* always : {"device", "threads"}) {
    if (std::ranges::count(known, always) == 0) known.emplace_back(always);
  }
  for (const std::string& key : across.keys) {
    if (std::ranges::count(known, key) == 0) {
      throw InputError("--across: " + unknown_word("setting", key, known));
    }
  }
}

// The values of the keys that count as old.
class BaseValues {
 public:
  // Cases are of one layer if their names differ only in `left_out`.
  BaseValues(const Summary& old_side, const Summary& new_side, const Across& across, Keys left_out)
      : keys_(across.keys), left_out_(std::move(left_out)), is_one_run_(&old_side == &new_side) {
    for (const Summary* side : {&old_side, &new_side}) {
      for (const CaseSummary& each : side->cases) {
        const Keys own = values_of(each, keys_);
        for (std::size_t i = 0; i < keys_.size(); ++i) {
          seen_[{layer_of(each), keys_[i]}].insert(own[i]);
        }
      }
    }
    const CaseSummary& chosen = first_chosen(old_side, across);
    chosen_ = &chosen;
    values_ = values_of(chosen, keys_);
    for (const Summary* side : {&old_side, &new_side}) {
      for (const CaseSummary& each : side->cases) {
        const bool is_at_point = value_of(each.params, "point") == value_of(chosen.params, "point");
        if (is_at_point && !each.variants.empty()) {
          old_point_variants_.insert(each.variants.front());
        }
      }
    }
  }

  std::string layer_of(const CaseSummary& each) const { return name_without(each.name, left_out_); }

  bool hold_for(const CaseSummary& each) const {
    const Keys own = values_of(each, keys_);
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      if (own[i] != values_[i] && !keeps(each, keys_[i])) return false;
    }
    return true;
  }

  bool keeps_any(const CaseSummary& each) const {
    return std::ranges::any_of(keys_, [&](const std::string& key) { return keeps(each, key); });
  }

  // Whether the network around `old` has the value of the key that `each` is to be held against.
  bool is_in_old_variant(const CaseSummary& old, const CaseSummary& each,
                         const std::string& key) const {
    const CaseSummary& model = std::ranges::count(keys_, key) == 0 ? each : *chosen_;
    return values_of(old, {key}) == values_of(model, {key});
  }

 private:
  // Whether it is one case under several values of the key, as a layer with its own dtype is.
  bool keeps(const CaseSummary& each, const std::string& key) const {
    if (key == "point") return is_at_old_point_and_another(each);
    if (key != "dtype" && key != "batch") return false;
    const bool is_of_one_variant = is_one_run_ && each.variants.size() == 1;
    return !is_of_one_variant && seen_.at({layer_of(each), key}).size() == 1;
  }

  // Its own `point` is only that of its first variant.
  bool is_at_old_point_and_another(const CaseSummary& each) const {
    const auto count = std::ranges::count_if(
        each.variants, [&](const std::string& name) { return old_point_variants_.contains(name); });
    return count != 0 && count != std::ssize(each.variants);
  }

  // Of the cases with the values that the user chose; if it can be, one that follows the run's.
  const CaseSummary& first_chosen(const Summary& old_side, const Across& across) const {
    const CaseSummary* first = nullptr;
    for (const CaseSummary& each : old_side.cases) {
      const bool is_chosen = std::ranges::all_of(across.bases, [&](const auto& base) {
        return values_of(each, {base.first}).front() == base.second.text();
      });
      if (is_chosen && !keeps_any(each)) return each;
      if (is_chosen && first == nullptr) first = &each;
    }
    if (first != nullptr) return *first;
    const auto& [key, value] = across.bases.at(0);
    throw InputError(fmt::format("--across: {} has no case with {}={}; it has {}", old_side.origin,
                                 key, value.text(),
                                 values_text(setting_values(old_side.cases), key)));
  }

  Keys keys_;
  Keys left_out_;
  bool is_one_run_;
  std::map<std::pair<std::string, std::string>, std::set<std::string>> seen_;  // by layer and key
  const CaseSummary* chosen_ = nullptr;
  Keys values_;
  std::set<std::string> old_point_variants_;
};

using CasesByLayer = std::multimap<std::string, const CaseSummary*>;

// A layer has one old case, unless it keeps its dtype or batch and a profile ran it in several
// variants. Then the one in the variant that counts as old is taken, or else the first.
const CaseSummary* counterpart_of(const CaseSummary& each, const BaseValues& base,
                                  const CasesByLayer& old_cases) {
  const auto [first, last] = old_cases.equal_range(base.layer_of(each));
  if (first == last) return nullptr;
  const auto alike = std::find_if(first, last, [&](const auto& old) {
    return base.is_in_old_variant(*old.second, each, "dtype") &&
           base.is_in_old_variant(*old.second, each, "batch");
  });
  return (alike == last ? first : alike)->second;
}

std::vector<CasePair> pair_across(const Summary& old_side, const Summary& new_side,
                                  const Across& across) {
  check_keys(old_side, new_side, across);
  Keys left_out = across.keys;
  if (across.has("point")) {
    std::vector<CaseSummary> both = old_side.cases;
    both.insert(both.end(), new_side.cases.begin(), new_side.cases.end());
    for (std::string& key : keys_set_by_points(both)) left_out.push_back(std::move(key));
  }
  const BaseValues base(old_side, new_side, across, left_out);
  const auto is_base = [&](const CaseSummary& each) { return base.hold_for(each); };
  CasesByLayer old_cases;
  OldCases old;
  for (const CaseSummary& each : old_side.cases) {
    if (!is_base(each)) {
      old.other_variants.insert(each.variants.begin(), each.variants.end());
      continue;
    }
    old_cases.emplace(base.layer_of(each), &each);
    old.cases.push_back(&each);
  }
  const bool is_one_platform = old_side.platform == new_side.platform;
  if (is_one_platform && std::ranges::all_of(new_side.cases, is_base)) {
    throw InputError(fmt::format("--across: there is only one value of {} to compare",
                                 join(across.keys, " and ")));
  }
  std::vector<CasePair> pairs;
  for (const CaseSummary& each : new_side.cases) {
    if (is_one_platform && is_base(each) && !base.keeps_any(each)) continue;
    pairs.push_back({counterpart_of(each, base, old_cases), &each});
  }
  if (std::ranges::all_of(pairs, [](const CasePair& pair) {
        return pair.old_case == nullptr || pair.is_one_case();
      })) {
    throw InputError(fmt::format(
        "no two cases differ only in {}: {} has {}, and {} has {}", join(across.keys, " and "),
        old_side.origin, old_cases.begin()->second->name, new_side.origin, pairs.front().name()));
  }
  const std::vector<CasePair> removed = removed_layers(old, new_side, pairs, left_out);
  pairs.insert(pairs.end(), removed.begin(), removed.end());
  return pairs;
}

}  // namespace

Across Across::parse(const std::vector<std::string>& items) {
  Across across;
  for (const std::string& item : items) {
    const std::size_t equals = item.find('=');
    const std::string& key = across.keys.emplace_back(item.substr(0, equals));
    if (key.empty()) {
      throw InputError("--across takes KEY or KEY=OLD_VALUE, and not '" + item + "'");
    }
    if (equals != std::string::npos) across.bases.emplace_back(key, item.substr(equals + 1));
  }
  return across;
}

bool Across::has(const std::string& key) const { return std::ranges::count(keys, key) != 0; }

bool CasePair::has_times() const {
  return old_case != nullptr && new_case != nullptr && old_case->outcome == Outcome::kMeasured &&
         new_case->outcome == Outcome::kMeasured;
}

Summary selected(Summary side, const Filter& filter) {
  std::erase_if(side.cases, [&](const CaseSummary& each) { return !filter.selects(each.name); });
  return side;
}

std::vector<CasePair> pair_cases(const Summary& old_side, const Summary& new_side,
                                 const Across& across) {
  for (const Summary* side : {&old_side, &new_side}) {
    if (side->cases.empty()) {
      throw InputError(side->origin + " has no case to compare, or none that --filter selects");
    }
  }
  check_machines(old_side, new_side, across);
  const bool keeps_names = across.keys.empty() || across.keys == Keys{"device"};
  if (!keeps_names || &old_side == &new_side) return pair_across(old_side, new_side, across);
  std::vector<CasePair> pairs = pair_by_name(old_side, new_side);
  check_settings(old_side, new_side, pairs);
  return pairs;
}

}  // namespace layer_bench
