#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/value.h"

namespace layer_bench::configs {

// The network of a family of models, merged with those that it extends. Its values are still text.
struct Family {
  // A file of that name in `folder` comes before a shipped one. None if there is neither.
  static std::optional<Family> find(const std::string& model_type,
                                    const std::filesystem::path& folder);

  // With each parameter after those that its default uses.
  Record ordered_params() const;

  Record params;                      // an unknown one has no default
  std::set<std::string> config_keys;  // the parameters that a config gives
  Record rest;                        // the file's other keys
};

// The shipped ones.
std::vector<std::string> family_names();

}  // namespace layer_bench::configs
