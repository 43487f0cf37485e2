#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/cases/case.h"
#include "layers/yaml/network_reader.h"

namespace layer_bench {

struct NetworkSource {
  yaml::Node root;
  std::string default_name;
  std::vector<std::string> arguments;  // that name it on a command line
  Record params;  // that were set in reading it, and so are in its cases' names
  // In place of `root`, for a model whose layers follow from its sizes.
  std::function<yaml::Node(const NetworkSettings&)> document_for;
  std::function<StoredValues(const NetworkSettings&)> values_for;  // if its file holds weights

  Network read(const NetworkSettings& settings) const;
  std::string name() const {
    return root.find("name") == nullptr ? default_name : root.find("name")->text;
  }
};

// Settings that move together.
struct Point {
  std::string name;
  Record settings;
};

// The values of one setting: an option, such as dtype, or a parameter of the networks.
using SweptValues = std::pair<std::string, List>;

// Each network, at each point, under every combination of the axes' values, is a variant.
struct Sweep {
  std::vector<NetworkSource> networks;
  LoadedVariant base;  // what each starts from
  std::vector<SweptValues> axes;
  std::vector<Point> points;
  // A variant is left out if it has one of the values of every key of one of these. Keys are
  // settings, "network" and "point".
  std::vector<std::vector<SweptValues>> exclusions;
  std::map<std::string, std::string> places;  // of the settings that a file gave

  // In place of any values that the setting had.
  void set(const std::string& key, List values);
};

// A sweep, and which of its layers are wanted.
struct Selection {
  bool selects(const Op& op) const {
    return ops.empty() || std::ranges::count(ops, op.name()) != 0;
  }

  Sweep sweep;
  std::vector<std::string> ops;  // empty for all
};

// Throws InputError for a mistake in a network, or for a batch or parameter that none of them uses.
// A variant that recurs comes once.
std::vector<LoadedVariant> variants_of(const Sweep& sweep);

// A case for each layer of each variant, views included. A name that recurs counts once.
std::vector<Case> cases_of(const std::vector<LoadedVariant>& variants);

}  // namespace layer_bench
