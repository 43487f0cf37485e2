#include "analysis/regressions/case_settings.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace layer_bench {
namespace {

struct Field {
  std::string key;  // empty unless it is a setting
  std::string value;
};

bool is_batch(const std::string& part) {
  return part.starts_with('b') && part.find_first_not_of("0123456789", 1) == std::string::npos;
}

// The first parts are known by their places, and the others spell out their keys.
std::vector<Field> fields_from(const std::vector<std::string>& parts,
                               std::span<const char* const> keys_by_place) {
  std::vector<Field> fields;
  for (const std::string& part : parts) {
    if (fields.size() < keys_by_place.size()) {
      const std::string key = keys_by_place[fields.size()];
      fields.push_back({key, key == "batch" ? part.substr(1) : part});
    } else if (const auto colon = part.find(':'); !fields.empty() && colon != std::string::npos) {
      fields.push_back({part.substr(0, colon), part.substr(colon + 1)});
    } else {
      fields.push_back({.value = part});
    }
  }
  return fields;
}

constexpr std::array kOurKeys{"", "network", "", "dtype", "layout", "batch"};

bool has_our_places(const std::vector<std::string>& parts) {
  return parts.size() >= kOurKeys.size() && is_batch(parts[kOurKeys.size() - 1]);
}

std::vector<Field> fields_of(const std::string& case_name) {
  const std::vector<std::string> parts = parts_of(case_name, '/');
  return fields_from(parts, std::span(kOurKeys).first(has_our_places(parts) ? kOurKeys.size() : 0));
}

std::vector<Field> fields_of_variant(const std::string& variant) {
  constexpr std::array kKeys{"network", "dtype", "layout", "batch"};
  const std::vector<std::string> parts = parts_of(variant, '/');
  const bool has_batch = parts.size() >= kKeys.size() && is_batch(parts[kKeys.size() - 1]);
  return fields_from(parts, std::span(kKeys).first(kKeys.size() - (has_batch ? 0 : 1)));
}

std::string text_without(const std::vector<Field>& fields, const std::vector<std::string>& keys) {
  const auto is_left_out = [&](const std::string& key) {
    return std::ranges::count(keys, key) != 0;
  };
  std::set<std::string> seen;
  std::string rest;
  for (const auto& [key, value] : fields) {
    const bool is_second = !key.empty() && !seen.insert(key).second;
    if (is_left_out(key) || (is_second && is_left_out("profile"))) continue;
    rest += key + ":" + value + "/";
  }
  return rest;
}

// A profile's name may have a second dtype or batch, which is the network's.
enum class Whose : std::uint8_t { kLayers, kNetworks };

std::map<std::string, std::string> settings_of(const CaseSummary& each, Whose whose) {
  std::map<std::string, std::string> settings;
  for (const auto& [key, value] : each.params) settings[key] = value.text();
  std::vector<Field> fields = fields_of(each.name);
  if (whose == Whose::kLayers) std::ranges::reverse(fields);
  for (const auto& [key, value] : fields) {
    if (!key.empty()) settings[key] = value;
  }
  return settings;
}

std::string default_of(const std::string& key) {
  if (key == "cache") return "cold";
  if (key == "fuse") return "false";
  return key == "algo" ? "heuristic" : "default";
}

}  // namespace

std::string name_without(const std::string& case_name, const std::vector<std::string>& keys) {
  return text_without(fields_of(case_name), keys);
}

std::string variant_without(const std::string& variant, const CaseSummary& member,
                            const std::vector<std::string>& keys) {
  std::vector<Field> fields = fields_of_variant(variant);
  const auto layout = std::ranges::find(fields, "layout", &Field::key);
  if (std::ranges::count(keys, "network") != 0 &&
      std::ranges::count(fields, "batch", &Field::key) == 0 && layout != fields.end()) {
    fields.insert(layout + 1, {"batch", values_of(member, {"batch"}).front()});
  }
  return text_without(fields, keys);
}

bool is_of_another_program(const std::string& case_name) {
  return !has_our_places(parts_of(case_name, '/'));
}

std::vector<std::string> values_of(const CaseSummary& each, const std::vector<std::string>& keys) {
  const bool meets_layers_alone = std::ranges::count(keys, "profile") != 0;
  auto settings = settings_of(each, meets_layers_alone ? Whose::kLayers : Whose::kNetworks);
  std::vector<std::string> values;
  for (const std::string& key : keys) {
    values.push_back(settings.try_emplace(key, default_of(key)).first->second);
  }
  return values;
}

SettingValues setting_values(std::span<const CaseSummary> cases) {
  SettingValues values;
  std::map<std::string, std::size_t> counts;
  for (const CaseSummary& each : cases) {
    for (const auto& [key, value] : settings_of(each, Whose::kLayers)) {
      values[key].insert(value);
      ++counts[key];
    }
  }
  for (const auto& [key, count] : counts) {
    if (count < cases.size()) values[key].insert(default_of(key));
  }
  return values;
}

std::vector<std::string> keys_in_either(const SettingValues& first, const SettingValues& second) {
  std::set<std::string> keys;
  for (const SettingValues* values : {&first, &second}) {
    for (const auto& entry : *values) keys.insert(entry.first);
  }
  return {keys.begin(), keys.end()};
}

std::string values_text(const SettingValues& values, const std::string& key) {
  const auto found = values.find(key);
  if (found == values.end()) return default_of(key);
  return join({found->second.begin(), found->second.end()}, ",");
}

std::vector<std::string> keys_set_by_points(std::span<const CaseSummary> cases) {
  std::vector<std::string> keys;
  for (const auto& [key, values] : setting_values(cases)) {
    if (values.size() > 1 && key != "network") keys.push_back(key);
  }
  std::map<std::pair<std::string, std::string>, std::vector<CaseSummary>> by_layer_and_point;
  for (const CaseSummary& each : cases) {
    const std::string point = field_text(each.params, "point");
    by_layer_and_point[{name_without(each.name, keys), point}].push_back(each);
  }
  for (const auto& entry : by_layer_and_point) {
    for (const auto& [key, values] : setting_values(entry.second)) {
      if (values.size() > 1) std::erase(keys, key);
    }
  }
  return keys;
}

}  // namespace layer_bench
