#include "analysis/regressions/pairing.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_set>

#include "analysis/regressions/causes.h"
#include "analysis/regressions/layer_matching.h"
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

class Pairer {
 public:
  Pairer(const Summary& old_side, const Summary& new_side, const Across& across)
      : old_side_(old_side),
        new_side_(new_side),
        across_(across),
        old_variants_(old_side, new_side, across) {}

  // The cases keep their names, so those pair them even if their variants have changed.
  Pairing by_name() && {
    std::unordered_set<const Variant*> paired;
    std::unordered_set<const CaseSummary*> matched;  // whatever their names
    for (const Variant& variant : new_side_.variants) {
      const Variant* old = old_variants_.counterpart_of(variant);
      if (old == nullptr) continue;
      paired.insert({old, &variant});
      const VariantPair& pair = pairing_.variants.emplace_back(pair_variants(*old, variant));
      if (pair.old_variant == old) continue;
      for (const CasePair& each : pair.layers) {
        add_case(each);
        matched.insert({each.old_case, each.new_case});
      }
    }
    check_settings(paired);
    std::unordered_map<std::string_view, CasePair> places;
    for (const Summary* side : {&old_side_, &new_side_}) {
      for (const Variant& variant : std::views::reverse(side->variants)) {
        for (const Member& member : variant.layers) {
          CasePair& pair = places[member.case_name];
          (side == &old_side_ ? pair.old_member : pair.new_member) = &member;
          pair.variant = &variant;
        }
      }
    }
    for (const Summary* side : {&new_side_, &old_side_}) {
      for (const CaseSummary& each : side->cases) {
        if (matched.contains(&each)) continue;
        CasePair pair = places[each.name];
        pair.old_case = find_case(old_cases_, each.name);
        pair.new_case = find_case(new_cases_, each.name);
        add_case(pair);
      }
    }
    const std::vector<CasePair>& cases = pairing_.cases;
    if (std::ranges::none_of(cases, has_both)) {
      throw InputError(fmt::format("{} and {} have no case in common: one has {}, the other {}",
                                   old_side_.origin, new_side_.origin, cases.back().name(),
                                   cases.front().name()));
    }
    return std::move(pairing_);
  }

  Pairing by_settings() && {
    check_keys();
    for (const Variant& variant : new_side_.variants) {
      const Variant* old = old_variants_.counterpart_of(variant);
      const Variant none;
      VariantPair pair = old == nullptr ? pair_layers(none, variant) : pair_variants(*old, variant);
      if (old != nullptr) {
        std::erase_if(pair.layers, [&](const CasePair& each) { return is_old_itself(each, *old); });
      }
      for (const CasePair& each : pair.layers) add_case(each);
      if (old != nullptr && !pair.layers.empty()) pairing_.variants.push_back(std::move(pair));
    }
    const std::string keys = join(across_.keys, " and ");
    const std::vector<CasePair>& cases = pairing_.cases;
    const SettingValues values{&old_side_, &new_side_};
    if (cases.empty() && std::ranges::all_of(across_.keys, [&](const std::string& key) {
          return values.of(key).size() == 1;
        })) {
      throw InputError(fmt::format("--across: there is only one value of {} to compare", keys));
    }
    if (std::ranges::none_of(
            cases, [](const CasePair& each) { return has_both(each) && !each.is_one_case(); })) {
      throw InputError(
          fmt::format("no two cases differ only in {}: {} has {}, and {} has {}", keys,
                      old_side_.origin, old_side_.cases.front().name, new_side_.origin,
                      cases.empty() ? new_side_.cases.back().name : cases.front().name()));
    }
    return std::move(pairing_);
  }

 private:
  static bool has_both(const CasePair& pair) {
    return pair.old_case != nullptr && pair.new_case != nullptr;
  }

  void add_case(const CasePair& pair) {
    if (pair.old_case == nullptr && pair.new_case == nullptr) return;
    if (added_.emplace(pair.old_case, pair.new_case).second) pairing_.cases.push_back(pair);
  }

  // Whether it has the very values of the keys that it would be held against.
  bool is_old_itself(const CasePair& pair, const Variant& old) const {
    if (old_side_.platform != new_side_.platform) return false;
    const Member none;
    const Record before = settings_of(old, has_members(pair) ? *pair.old_member : none);
    const Record after = settings_of(*pair.variant, has_members(pair) ? *pair.new_member : none);
    return std::ranges::all_of(across_.keys, [&](const std::string& key) {
      return setting_of(before, key) == setting_of(after, key);
    });
  }

  static bool has_members(const CasePair& pair) {
    return pair.old_member != nullptr && pair.new_member != nullptr;
  }

  VariantPair pair_variants(const Variant& before, const Variant& after) {
    // Within one run the names are of one network, and across its sizes the shapes tell nothing.
    const bool keeps_shapes = std::ranges::all_of(across_.keys, [](const std::string& key) {
      return key != "batch" && (find_axis(key) != nullptr || key == "device" || key == "network");
    });
    if (&old_side_ == &new_side_ || !keeps_shapes) return pair_layers(before, after);
    auto copies = match_layers({before, old_cases_, old_side_.platform.kind == "trace"},
                               {after, new_cases_, new_side_.platform.kind == "trace"});
    if (!copies) return pair_layers(before, after);
    const auto& [old_copy, new_copy] = *pairing_.matched.emplace_back(
        std::make_shared<const std::pair<Variant, Variant>>(std::move(*copies)));
    return pair_layers(old_copy, new_copy);
  }

  VariantPair pair_layers(const Variant& before, const Variant& after) const {
    // Each engine of a layer is held against the one that a variant with no alternatives has.
    const auto key_of = [&](const Member& member) {
      Record params = before.adds_up == after.adds_up ? member.params : Record();
      std::erase_if(params, [&](const auto& param) { return across_.has(param.first); });
      return as_name_field(member.layer) + Value(std::move(params)).text();
    };
    std::unordered_map<std::string, const Member*> old_members;
    for (const Member& member : before.layers) {
      const bool is_old = member.params.empty() ||
                          across_.counts_as_old(settings_of(before, member)) ||
                          across_.counts_as_old(settings_of(before));
      if (member.role != Member::Role::kView && is_old) {
        old_members.try_emplace(key_of(member), &member);
      }
    }
    VariantPair pair{&before,
                     &after,
                     {},
                     {find_case(old_wholes_, before.name), find_case(new_wholes_, after.name)}};
    std::unordered_set<const Member*> paired;
    const auto add = [&](const Member* old, const Member* now) {
      pair.layers.push_back({old == nullptr ? nullptr : find_case(old_cases_, old->case_name),
                             now == nullptr ? nullptr : find_case(new_cases_, now->case_name), old,
                             now, &after});
      paired.insert(old);
    };
    for (const Member& member : after.layers) {
      const auto old = old_members.find(key_of(member));
      if (member.role != Member::Role::kView) {
        add(old == old_members.end() ? nullptr : old->second, &member);
      }
    }
    for (const Member& member : before.layers) {
      const auto old = old_members.find(key_of(member));
      if (old != old_members.end() && old->second == &member && !paired.contains(&member)) {
        add(&member, nullptr);
      }
    }
    return pair;
  }

  // Most cases would otherwise be `removed` and `added`, and the gate would pass on the few that a
  // setting does not touch.
  void check_settings(const std::unordered_set<const Variant*>& paired) const {
    std::set<std::string> lost;  // networks
    for (const Variant& variant : old_side_.variants) {
      if (!paired.contains(&variant)) lost.insert(variant.network);
    }
    const auto moved = std::ranges::count_if(new_side_.variants, [&](const Variant& variant) {
      return !paired.contains(&variant) && lost.contains(variant.network);
    });
    if (moved <= std::ssize(pairing_.variants)) return;
    const SettingValues before{&old_side_};
    const SettingValues after{&new_side_};
    Keys keys;
    std::vector<std::string> changes;
    for (const std::string& key : SettingValues{&old_side_, &new_side_}.keys()) {
      const bool is_implied = key == "network" || key == "point" ||
                              (key == "cache" && before.of("profile") != after.of("profile"));
      if (is_implied || before.of(key) == after.of(key)) continue;
      keys.push_back(key);
      changes.push_back(fmt::format("{} ({} against {})", key, before.text(key), after.text(key)));
    }
    if (keys.empty()) return;
    throw InputError(fmt::format("{} and {} differ in {}; --across {} gives speed-ups, and no gate",
                                 old_side_.origin, new_side_.origin, join(changes, " and "),
                                 join(keys, ",")));
  }

  void check_keys() const {
    Keys known = SettingValues{&old_side_, &new_side_}.keys();
    for (const char* always : {"device", "threads"}) {
      if (std::ranges::count(known, always) == 0) known.emplace_back(always);
    }
    for (const std::string& key : across_.keys) {
      if (std::ranges::count(known, key) == 0) {
        throw InputError("--across: " + unknown_word("setting", key, known));
      }
    }
    if (!old_variants_.empty() || across_.bases.empty()) return;
    const auto& [key, value] = across_.bases.front();
    throw InputError(fmt::format("--across: {} has no case with {}={}; it has {}", old_side_.origin,
                                 key, value.text(), SettingValues{&old_side_}.text(key)));
  }

  const Summary& old_side_;
  const Summary& new_side_;
  const Across& across_;

  OldVariants old_variants_;
  CaseIndex old_cases_ = index_of(old_side_.cases);
  CaseIndex new_cases_ = index_of(new_side_.cases);
  CaseIndex old_wholes_ = index_of(old_side_.end_to_ends);
  CaseIndex new_wholes_ = index_of(new_side_.end_to_ends);
  std::set<std::pair<const CaseSummary*, const CaseSummary*>> added_;
  Pairing pairing_;
};

}  // namespace

std::optional<bool> CasePair::is_same_code() const {
  const CaseSummary& before = *old_case;
  const CaseSummary& after = *new_case;
  const auto is_equal = [&](const char* key) {
    return value_of(before.diagnostics, key) == value_of(after.diagnostics, key);
  };
  if (find_field(before.diagnostics, "libraries") == nullptr ||
      find_field(after.diagnostics, "libraries") == nullptr) {
    return std::nullopt;
  }
  return before.name == after.name && is_equal("libraries") && is_equal("environment") &&
         changes_of_kernel(before.diagnostics, after.diagnostics).empty();
}

bool CasePair::has_times() const {
  return old_case != nullptr && new_case != nullptr && old_case->outcome == Outcome::kMeasured &&
         new_case->outcome == Outcome::kMeasured;
}

Summary selected(Summary side, const std::function<bool(const std::string&)>& selects) {
  std::erase_if(side.cases, [&](const CaseSummary& each) { return !selects(each.name); });
  std::set<std::string> narrowed;
  for (Variant& variant : side.variants) {
    for (Member& member : variant.layers) {
      if (member.role != Member::Role::kSelected || selects(member.case_name)) continue;
      member.role = Member::Role::kUnselected;
      narrowed.insert(variant.name);
    }
  }
  std::erase_if(side.end_to_ends,
                [&](const CaseSummary& each) { return narrowed.contains(each.name); });
  std::erase_if(side.variants,
                [](const Variant& variant) { return !variant.has_layer(Member::Role::kSelected); });
  return side;
}

std::set<std::string> unselected_cases(std::span<const Variant> variants) {
  std::set<std::string> names;
  for (const Variant& variant : variants) {
    for (const Member& member : variant.layers) {
      if (member.role == Member::Role::kUnselected) names.insert(member.case_name);
    }
  }
  return names;
}

Pairing pair_up(const Summary& old_side, const Summary& new_side, const Across& across) {
  for (const Summary* side : {&old_side, &new_side}) {
    if (side->cases.empty()) {
      throw InputError(side->origin + " has no case to compare, or none that --filter selects");
    }
  }
  check_machines(old_side, new_side, across);
  const bool keeps_names = across.keys.empty() || across.keys == Keys{"device"};
  Pairer pairer(old_side, new_side, across);
  return keeps_names && &old_side != &new_side ? std::move(pairer).by_name()
                                               : std::move(pairer).by_settings();
}

}  // namespace layer_bench
