#include "analysis/regressions/thresholds.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "layers/yaml/document.h"
#include "support/text.h"

namespace layer_bench {
namespace {

double parse_threshold(const std::string& text) {
  const bool has_sign = text.ends_with('%');
  const std::string number =
      without_trailing_spaces(text.substr(0, text.size() - (has_sign ? 1 : 0)));
  const double percent = number_in<double>(number).value_or(-1);
  if (!std::isfinite(percent) || percent < 0) {
    throw InputError("a threshold is a percentage such as 5% or 2.5%, and not '" + text + "'");
  }
  if (!has_sign && percent > 0 && percent < 1) {
    throw InputError(fmt::format("a threshold of {0} could mean {1:g}% or {0}%; write one of those",
                                 text, 100 * percent));
  }
  return percent / 100;
}

double threshold_at(const yaml::Node& node) {
  return node.blame([&] { return parse_threshold(node.scalar()); });
}

}  // namespace

Thresholds::Thresholds(const std::string& usual, const std::string& file) {
  if (!file.empty()) {
    const yaml::Node root = yaml::parse_file(file);
    if (root.entries().empty()) throw InputError(file + ": it is empty");
    root.expect_format("1");
    root.allow_only({"format", "default", "patterns"}, "key");
    if (const yaml::Node* fallback = root.find("default")) usual_ = threshold_at(*fallback);
    for (const yaml::Node& entry : root.entries_under("patterns")) {
      overrides_.push_back({.filter = entry.blame([&] { return Filter(entry.key, "the pattern"); }),
                            .threshold = threshold_at(entry),
                            .place = entry.place});
    }
  }
  if (!usual.empty()) usual_ = parse_threshold(usual);
}

double Thresholds::of(const std::string& case_name) const {
  for (const Override& each : overrides_) {
    if (each.filter.selects(case_name)) return each.threshold;
  }
  return usual_;
}

std::vector<std::string> Thresholds::unused(const std::vector<std::string>& case_names) const {
  std::vector<std::string> warnings;
  for (const Override& each : overrides_) {
    const auto selects = [&](const std::string& name) { return each.filter.selects(name); };
    if (std::ranges::none_of(case_names, selects)) {
      warnings.push_back(each.place + ": the pattern matches no case");
    }
  }
  return warnings;
}

}  // namespace layer_bench
