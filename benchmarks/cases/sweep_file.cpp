#include "benchmarks/cases/sweep_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "benchmarks/cases/lists.h"
#include "layers/ops/op_table.h"
#include "layers/yaml/expression.h"

namespace layer_bench {
namespace {

using yaml::Node;

constexpr std::string_view kFormatVersion = "1";

std::vector<std::string> option_keys() {
  std::vector<std::string> keys;
  for (const Axis& axis : axes()) keys.push_back(axis.key);
  return keys;
}

// A list's items, or else the one value.
std::vector<const Node*> items_of(const Node* node) {
  if (node == nullptr) return {};
  if (node->kind != Node::Kind::kList) return {node};
  if (node->items().empty()) node->fail("'" + node->key + "' has no value");
  std::vector<const Node*> items;
  for (const Node& item : node->items()) items.push_back(&item);
  return items;
}

// A value may be a range, or a comma list, as on the command line.
SweptValues read_axis(const Node& node, yaml::ValueBudget& budget) {
  SweptValues axis{node.key, {}};
  for (const Node* item : items_of(&node)) {
    item->blame([&] {
      const List values =
          item->kind == Node::Kind::kScalar
              ? parse_values(node.key, {item->text})
              : List(1, evaluate(*item, yaml::no_variables, yaml::Division::kExact));
      budget.spend(values);
      for (const Value& value : values) axis.second.push_back(checked_setting(node.key, value));
    });
  }
  return axis;
}

Point read_point(const Node& node, Sweep& sweep) {
  Point point{.name = node.key};
  for (const Node& setting : node.entries()) {
    if (std::ranges::count(sweep.axes, setting.key, &SweptValues::first) != 0) {
      setting.fail(
          fmt::format("'{}' is swept for the whole file, so a point cannot set it", setting.key));
    }
    sweep.places.emplace(setting.key, setting.place);
    setting.blame([&] {
      if (find_axis(setting.key) == nullptr) check_param_name(setting.key);
      point.settings.emplace_back(setting.key,
                                  checked_setting(setting.key, evaluate(setting, yaml::no_variables,
                                                                        yaml::Division::kExact)));
    });
  }
  for (const Point& other : sweep.points) {
    if (std::ranges::is_permutation(other.settings, point.settings)) {
      node.fail(fmt::format("the points {} and {} have the same settings", other.name, point.name));
    }
  }
  return point;
}

std::vector<SweptValues> read_exclusion(const Node& node, const Sweep& sweep,
                                        yaml::ValueBudget& budget) {
  std::vector<std::string> keys = option_keys();
  std::vector<std::string> points;
  keys.insert(keys.end(), {"network", "point"});
  for (const SweptValues& axis : sweep.axes) keys.push_back(axis.first);
  for (const Point& point : sweep.points) {
    points.push_back(point.name);
    for (const auto& setting : point.settings) keys.push_back(setting.first);
  }
  node.allow_only(keys, "setting");
  if (node.entries().empty()) node.fail("an exclusion needs a setting, such as {dtype: fp64}");
  for (const Node* name : items_of(node.find("point"))) {
    if (std::ranges::count(points, name->scalar()) == 0) {
      name->fail(unknown_word("point", name->text, points));
    }
  }
  std::vector<SweptValues> conditions;
  for (const Node& entry : node.entries()) conditions.push_back(read_axis(entry, budget));
  for (const auto& [key, values] : conditions) {
    const auto axis = std::ranges::find(sweep.axes, key, &SweptValues::first);
    if (axis == sweep.axes.end() || std::ranges::count(axis->second, Value("native")) != 0) {
      continue;
    }
    for (const Value& value : values) {
      if (std::ranges::count(axis->second, value) != 0) continue;
      node.find(key)->fail(fmt::format("the sweep's {} is never {}", key, value.text()));
    }
  }
  return conditions;
}

}  // namespace

void check_param_name(const std::string& name) {
  constexpr std::array kAlsoKept{"device", "point", "profile"};  // for a place in cases' names
  if ((find_axis(name) != nullptr && !yields_to_param(name)) ||
      std::ranges::count(kAlsoKept, name) != 0) {
    throw InputError(fmt::format(
        "'{}' is kept for an option, such as --batch, so it cannot be set as a parameter", name));
  }
}

SweepFile read_sweep_file(Node& root) {
  std::vector<std::string> keys = option_keys();
  keys.insert(keys.end(), {"format", "network", "op", "set", "points", "exclude"});
  root.respell_keys(keys);
  root.expect_format(kFormatVersion);
  if (const Node* layers = root.find("layers")) {
    layers->fail("this is a network, which --network runs, and not a sweep");
  }
  root.allow_only(keys, "key");

  SweepFile file{.networks = items_of(root.find("network"))};
  for (const Node* op : items_of(root.find("op"))) {
    op->blame([&] {
      for (const std::string& name : split_lists("op", {op->scalar()})) {
        file.ops.push_back(find_op_kind(name).name);
      }
    });
  }
  Sweep& sweep = file.sweep;
  yaml::ValueBudget budget;
  for (const Node& entry : root.entries()) {
    if (find_axis(entry.key) == nullptr) continue;
    sweep.axes.push_back(read_axis(entry, budget));
    sweep.places.emplace(entry.key, entry.place);
  }
  for (const Node& param : root.entries_under("set")) {
    param.blame([&] { check_param_name(param.key); });
    sweep.axes.push_back(read_axis(param, budget));
    sweep.places.emplace(param.key, param.place);
  }
  for (const Node& point : root.entries_under("points")) {
    sweep.points.push_back(read_point(point, sweep));
  }
  for (const Node* exclusion : items_of(root.find("exclude"))) {
    sweep.exclusions.push_back(read_exclusion(*exclusion, sweep, budget));
    std::ranges::copy(items_of(exclusion->find("network")),
                      std::back_inserter(file.excluded_networks));
  }
  if (root.entries().empty()) root.fail("the sweep sets nothing");
  return file;
}

}  // namespace layer_bench
