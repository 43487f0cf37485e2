#include "results/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "layers/ops/attributes.h"
#include "layers/spellings.h"
#include "support/fields.h"

namespace layer_bench {
namespace {

template <class Enum>
void parse(Enum& setting, const std::string& /*key*/, const Value& value) {
  setting = parse_enum<Enum>(respelled<Enum>(value.text()));
}

template <class Enum>
  requires std::is_enum_v<Enum>
void parse(std::optional<Enum>& type, const std::string& key, const Value& value) {
  type.reset();
  if (respelled(value.text(), {"native"}) != "native") parse(type.emplace(), key, value);
}

void parse(std::optional<std::int64_t>& count, const std::string& key, const Value& value) {
  count = integer_at_least(1, value, key);
}

void parse(std::optional<int>& count, const std::string& key, const Value& value) {
  constexpr int kMost = 4096;
  if (integer_at_least(1, value, key) > kMost) {
    throw AttributeError(key, fmt::format("must be at most {}", kMost));
  }
  count = static_cast<int>(integer_at_least(1, value, key));
}

void parse(bool& flag, const std::string& key, const Value& value) {
  flag = Attributes({{key, value}}).flag(key);
}

template <class T>
std::vector<std::string> choices_of(const T& /*setting*/) {
  if constexpr (std::is_enum_v<T>) {
    return enum_names<T>();
  }
  return {};
}

std::vector<std::string> choices_of(const std::optional<DType>& /*dtype*/) {
  std::vector<std::string> choices = choices_of(DType::kFp32);
  choices.emplace_back("native");
  return choices;
}

std::vector<std::string> choices_of(const std::optional<WeightFormat>& /*weights*/) {
  return choices_of(WeightFormat::kNative);
}

template <auto kMember>
Axis axis(const char* key, Axis::Stage stage, const char* form, const char* help,
          bool is_fixed = false) {
  return {key,
          stage,
          is_fixed,
          form,
          help,
          choices_of(Settings().*kMember),
          to_value(Settings().*kMember),
          [](const Settings& settings) { return to_value(settings.*kMember); },
          [](Settings& settings, const std::string& name, const Value& value) {
            parse(settings.*kMember, name, value);
          }};
}

// "fp32/auto/b1/size:320"
std::string settings_text(const Settings& settings, const Record& default_params, Record marks) {
  if (settings.profile) marks.emplace_back("profile", name_of(settings.cache));
  for (const auto& [key, value] : settings.changed(default_params)) {
    const bool is_marked =
        find_field(marks, key) != nullptr || (settings.profile && key == "cache");
    if (!is_marked) marks.emplace_back(key, value);
  }
  std::ranges::sort(marks, {}, &Record::value_type::first);
  std::string text =
      name_of(settings.dtype.value_or(DType::kFp32)) + "/" + name_of(settings.layout);
  if (settings.batch) text += fmt::format("/b{}", *settings.batch);
  for (const auto& [key, value] : marks) text += "/" + as_name_field(key + ":" + value.text());
  return text;
}

}  // namespace

std::span<const Axis> axes() {
  using enum Axis::Stage;
  constexpr bool kIsFixed = true;
  static const std::vector<Axis> table{
      axis<&Settings::dtype>(
          "dtype", kLayers, "TYPE,...",
          "fp32, tf32, fp16, bf16, int8, fp8, fp64, or native: the file's own, else fp32 [native]",
          kIsFixed),
      axis<&Settings::batch>("batch", kSizes, "N,...",
                             "The value of $batch [the file's own, else 1]", kIsFixed),
      axis<&Settings::layout>("layout", kPlanning, "LAYOUT,...", "auto, nchw or nhwc [auto]",
                              kIsFixed),
      axis<&Settings::cache>(
          "cache", kMeasuring, "MODE,...",
          "cold, with operands in DRAM, or warm [cold; for a whole network, warm]"),
      axis<&Settings::threads>("threads", kMeasuring, "N,...",
                               "On the CPU [all that the process may use]"),
      axis<&Settings::algo>("algo", kEngines, "MODE,...",
                            "The library's first choice, the fastest, or a row for each: "
                            "heuristic, best or all [heuristic]"),
      axis<&Settings::pass>(
          "pass", kLayers, "PASS,...",
          "forward, or of conv and dense, backward_data or backward_weights [forward]"),
      axis<&Settings::weights>("weights", kLayers, "FORMAT,...",
                               "Of the dense layers: int8, int4, fp8, mxfp8, mxfp4, nvfp4, none, "
                               "or native: the file's own [native]"),
      axis<&Settings::fuse>(
          "fuse", kLayers, "",
          "Each conv and dense layer takes in its bias, batch norm, activation and residual add"),
  };
  return table;
}

const Axis* find_axis(const std::string& key) {
  const auto found = std::ranges::find(axes(), key, &Axis::key);
  return found == axes().end() ? nullptr : &*found;
}

bool yields_to_param(const std::string& key) { return key == "weights"; }

void Settings::set(const std::string& key, const Value& value) {
  if (const Axis* option = find_axis(key)) return option->set(*this, key, value);
  params.emplace_back(key, value);
}

Record Settings::values() const {
  Record all;
  for (const Axis& option : axes()) {
    if (Value value = option.get(*this); !value.is_unknown()) {
      all.emplace_back(option.key, std::move(value));
    }
  }
  append(all, params);
  if (!kernel.empty()) all.emplace_back("kernel", kernel);
  return all;
}

Record Settings::changed(const Record& default_params) const {
  Record found;
  for (const Axis& option : axes()) {
    if (option.is_fixed) continue;
    if (Value value = option.get(*this); value != option.usual) {
      found.emplace_back(option.key, std::move(value));
    }
  }
  for (const auto& [param, value] : params) {
    if (value_of(default_params, param) != value) found.emplace_back(param, value);
  }
  if (!kernel.empty()) found.emplace_back("kernel", kernel);
  return found;
}

Value checked_setting(const std::string& key, const Value& value) {
  if (yields_to_param(key)) return value;
  Settings settings;
  settings.set(key, value);
  const Value usual = value_of(settings.values(), key);
  return key == "dtype" && usual.is_unknown() ? "native" : usual;
}

std::string variant_name(const std::string& network, const Settings& settings,
                         const Record& default_params) {
  return as_name_field(network) + "/" + settings_text(settings, default_params, {});
}

std::string case_name(const std::string& op, const std::string& network, const std::string& layer,
                      const Settings& settings, const Record& default_params, Record marks) {
  return fmt::format("{}/{}/{}/{}", op, as_name_field(network), as_name_field(layer),
                     settings_text(settings, default_params, std::move(marks)));
}

}  // namespace layer_bench
