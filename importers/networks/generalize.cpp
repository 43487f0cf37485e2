#include "importers/networks/generalize.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "layers/yaml/expression.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::size_t kMostParams = 6;  // each doubles the points

Value tree_of(const ImportedNetwork& network) {
  List parts{network.header};
  for (const ImportedNetwork::Entry& entry : network.entries) parts.emplace_back(entry.keys);
  return parts;
}

std::int64_t whole(const Value& value) {
  if (const auto* number = value.as<std::int64_t>()) return *number;
  throw InputError("the networks differ in more than their sizes");
}

// Finds the one formula that is linear in each parameter and has the values given at the corners:
// the points at which each parameter is as it was, or doubled if the corner's number has its bit.
class Fit {
 public:
  // `points` has the corners, and then those that are only tried.
  Fit(Record params, std::vector<Record> points)
      : params_(std::move(params)), points_(std::move(points)) {}

  // Takes the same part of the network at each point. Throws InputError if nothing fits.
  Value of(const std::vector<const Value*>& parts) const {
    const Value& first = *parts.front();
    if (std::ranges::all_of(parts, [&](const Value* part) { return *part == first; })) return first;
    if (first.as<Record>() != nullptr) {
      Record fields = first.fields();
      for (std::size_t i = 0; i < fields.size(); ++i) {
        fields[i].second = of(each(parts, &Value::fields, fields.size(), [&](const Record& record) {
          if (record[i].first != fields[i].first) throw InputError("the networks' keys differ");
          return &record[i].second;
        }));
      }
      return fields;
    }
    if (first.as<List>() == nullptr) return formula_for(parts);
    List items = first.items();
    for (std::size_t i = 0; i < items.size(); ++i) {
      items[i] =
          of(each(parts, &Value::items, items.size(), [i](const List& list) { return &list[i]; }));
    }
    return items;
  }

 private:
  static std::vector<const Value*> each(const std::vector<const Value*>& parts, auto contents,
                                        std::size_t size, const auto& pick) {
    std::vector<const Value*> picked;
    for (const Value* part : parts) {
      if ((part->*contents)().size() != size) throw InputError("the networks' lengths differ");
      picked.push_back(pick((part->*contents)()));
    }
    return picked;
  }

  std::string formula_for(const std::vector<const Value*>& sizes) const {
    // Term t becomes the factor of the product of the parameters in t, over that of their defaults.
    Shape terms(std::size_t{1} << params_.size());
    for (std::size_t t = 0; t < terms.size(); ++t) terms[t] = whole(*sizes[t]);
    for (std::size_t bit = 1; bit < terms.size(); bit *= 2) {
      for (std::size_t t = 0; t < terms.size(); ++t) {
        if ((t & bit) != 0) continue;
        terms[t | bit] -= terms[t];
        terms[t] -= terms[t | bit];
      }
    }
    std::string formula;
    for (std::size_t t = terms.size(); t-- > 0;) {
      if (terms[t] == 0) continue;
      const char* sign = terms[t] < 0 ? " - " : " + ";
      formula += std::string(formula.empty() && terms[t] < 0 ? "0" : "") + sign +
                 term_text(t, std::abs(terms[t]));
    }
    if (formula.starts_with(" + ")) formula.erase(0, 3);
    for (std::size_t i = 0; i < points_.size(); ++i) {
      const auto lookup = [&](const std::string& name) { return Value(points_[i])[name]; };
      if (yaml::evaluate(formula, lookup) != *sizes[i]) throw InputError("no formula holds");
    }
    return formula;
  }

  std::string term_text(std::size_t term, std::int64_t above) const {
    std::vector<std::string> factors;
    std::int64_t below = 1;
    for (std::size_t i = 0; i < params_.size(); ++i) {
      if (((term >> i) & 1U) == 0) continue;
      factors.push_back("$" + params_[i].first);
      below = checked_multiply(below, whole(params_[i].second));
    }
    const std::int64_t common = std::gcd(above, below);
    if (above != common || factors.empty()) {
      factors.insert(factors.begin(), std::to_string(above / common));
    }
    return join(factors, " * ") + (below == common ? "" : fmt::format(" / {}", below / common));
  }

  Record params_;
  std::vector<Record> points_;
};

std::vector<Record> points_around(const Record& point, const Record& varied) {
  const auto scaled = [&](const auto& factor_of) {
    Record moved = point;
    for (std::size_t i = 0; i < varied.size(); ++i) {
      set_field(moved, varied[i].first, checked_multiply(whole(varied[i].second), factor_of(i)));
    }
    return moved;
  };
  std::vector<Record> points;
  for (std::size_t corner = 0; corner < std::size_t{1} << varied.size(); ++corner) {
    points.push_back(scaled([corner](std::size_t i) { return ((corner >> i) & 1U) != 0 ? 2 : 1; }));
  }
  points.push_back(scaled([](std::size_t /*i*/) { return 3; }));
  return points;
}

}  // namespace

ImportedNetwork generalize(const Record& point,
                           const std::function<ImportedNetwork(const Record&)>& network_at) {
  ImportedNetwork network = network_at(point);
  Value tree = tree_of(network);
  std::map<std::string, Value> trees{{Value(point).text(), tree}};
  const auto tree_at = [&](const Record& other) {
    const std::string key = Value(other).text();
    return trees.contains(key) ? &trees[key]
                               : &trees.emplace(key, tree_of(network_at(other))).first->second;
  };
  Record varied;
  for (const auto& param : point) {
    varied.push_back(param);
    try {
      if (varied.size() > kMostParams) throw InputError("there are too many parameters");
      if (param.second == 0) throw InputError("doubling it shows nothing");
      const std::vector<Record> points = points_around(point, varied);
      std::vector<const Value*> parts;
      std::ranges::transform(points, std::back_inserter(parts), tree_at);
      tree = Fit(varied, points).of(parts);
    } catch (const InputError&) {
      varied.pop_back();
      network.notes.push_back(
          fmt::format("{} is fixed at {} in this file, since no simple formula gives the sizes "
                      "that follow from it; import again for another value",
                      param.first, param.second.text()));
    }
  }
  network.header = tree.items().front().fields();
  for (std::size_t i = 0; i < network.entries.size(); ++i) {
    network.entries[i].keys = tree.items()[i + 1].fields();
  }
  network.declare(varied);
  return network;
}

}  // namespace layer_bench
