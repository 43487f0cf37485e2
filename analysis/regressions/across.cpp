#include "analysis/regressions/across.h"

#include <algorithm>
#include <ranges>

#include "layers/spellings.h"
#include "support/errors.h"

namespace layer_bench {
namespace {

constexpr auto kDefault = "default";
constexpr std::int64_t kNoBatch = 0;
constexpr std::int64_t kAnyBatch = -1;

// Equal for variants that differ only in the free keys, or in their batch.
std::string identity_of(const Variant& variant, const Across& free) {
  Record fields{{"network", as_name_field(variant.network)}, {"point", variant.point}};
  if (const auto& settings = variant.settings) {
    fields.back() = {"profile", settings->profile};
    for (const char* key : {"dtype", "layout"}) {
      fields.emplace_back(key, find_axis(key)->get(*settings));
    }
    append(fields, settings->changed(variant.default_params));
  }
  std::erase_if(fields, [&](const auto& field) { return free.has(field.first); });
  std::ranges::sort(fields, {}, &Record::value_type::first);
  return Value(std::move(fields)).text();
}

// `point` frees each setting that has one value at each point. A profile has a cache mode of its
// own.
Across with_implied_keys(Across across, const Summary& old_side, const Summary& new_side) {
  if (across.has("profile")) across.keys.emplace_back("cache");
  if (!across.has("point")) return across;
  std::map<std::pair<std::string, std::string>, std::vector<Record>> at_points;
  for (const Summary* side : {&old_side, &new_side}) {
    for (const Variant& variant : side->variants) {
      at_points[{variant.network, variant.point}].push_back(settings_of(variant));
    }
  }
  for (const std::string& key : SettingValues{&old_side, &new_side}.keys()) {
    const auto has_one_value = [&](const std::vector<Record>& all) {
      return std::ranges::all_of(all, [&](const Record& each) {
        return setting_of(each, key) == setting_of(all[0], key);
      });
    };
    if (key != "network" && std::ranges::all_of(std::views::values(at_points), has_one_value)) {
      across.keys.push_back(key);
    }
  }
  return across;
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
    if (equals != std::string::npos) {
      const std::string value = item.substr(equals + 1);
      const Axis* axis = find_axis(key);
      across.bases.emplace_back(key, axis == nullptr ? value : respelled(value, axis->choices));
    }
  }
  return across;
}

bool Across::has(const std::string& key) const { return std::ranges::count(keys, key) != 0; }

bool Across::counts_as_old(const Record& settings) const {
  return std::ranges::all_of(bases, [&](const auto& base) {
    return setting_of(settings, base.first) == base.second.text();
  });
}

Record settings_of(const Variant& variant, const Member& layer) {
  Record values = layer.params;
  values.emplace_back("network", as_name_field(variant.network));
  if (!variant.point.empty()) values.emplace_back("point", variant.point);
  if (!variant.settings) return values;
  append(values, variant.settings->values());
  if (variant.settings->profile) values.emplace_back("profile", name_of(variant.settings->cache));
  append(values, variant.default_params);
  if (find_field(values, "weights") == nullptr) values.emplace_back("weights", "native");
  return values;
}

std::string setting_of(const Record& settings, const std::string& key) {
  const Value* value = find_field(settings, key);
  return value == nullptr ? kDefault : value->text();
}

SettingValues::SettingValues(std::initializer_list<const Summary*> sides) {
  for (const Summary* side : sides) {
    for (const Variant& variant : side->variants) add(variant);
  }
}

void SettingValues::add(const Variant& variant) {
  ++variants_;
  std::set<std::string> seen;
  for (const auto& [key, value] : settings_of(variant)) {
    if (!seen.insert(key).second) continue;
    values_[key].insert(value.text());
    ++counts_[key];
  }
  for (const Member& member : variant.layers) {
    for (const auto& [key, value] : member.params) values_[key].insert(value.text());
  }
}

std::vector<std::string> SettingValues::keys() const {
  const auto all = std::views::keys(values_);
  return {all.begin(), all.end()};
}

std::set<std::string> SettingValues::of(const std::string& key) const {
  std::set<std::string> found = values_.contains(key) ? values_.at(key) : std::set<std::string>();
  if (found.empty() || (counts_.contains(key) && counts_.at(key) < variants_)) {
    found.insert(kDefault);
  }
  return found;
}

std::string SettingValues::text(const std::string& key) const {
  const std::set<std::string> found = of(key);
  return join({found.begin(), found.end()}, ",");
}

OldVariants::OldVariants(const Summary& old_side, const Summary& new_side, const Across& across)
    : free_(with_implied_keys(across, old_side, new_side)) {
  for (const Variant& variant : old_side.variants) {
    const auto is_old = [&](const Member& member) {
      return across.counts_as_old(settings_of(variant, member));
    };
    if (!is_old({}) && (variant.adds_up || std::ranges::none_of(variant.layers, is_old))) continue;
    const std::string identity = identity_of(variant, free_);
    by_batch_.try_emplace({identity, batch_of(variant)}, &variant);
    by_batch_.try_emplace({identity, kAnyBatch}, &variant);
  }
}

const Variant* OldVariants::counterpart_of(const Variant& variant) const {
  const std::string identity = identity_of(variant, free_);
  const std::int64_t batch = batch_of(variant);
  for (const std::int64_t wanted : {batch, batch == kNoBatch ? kAnyBatch : kNoBatch}) {
    const auto found = by_batch_.find({identity, wanted});
    if (found != by_batch_.end()) return found->second;
  }
  return nullptr;
}

std::int64_t OldVariants::batch_of(const Variant& variant) const {
  return variant.settings && !free_.has("batch") ? variant.settings->batch.value_or(kNoBatch)
                                                 : kNoBatch;
}

}  // namespace layer_bench
