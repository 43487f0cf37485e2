#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "benchmarks/case.h"
#include "layers/yaml/document.h"

namespace layer_bench {

struct NetworkSource {
  yaml::Node root;
  std::string default_name;
  std::vector<std::string> arguments;  // that name it on a command line
};

// The values of each option. Every combination of them is a variant.
struct Sweep {
  std::vector<NetworkSource> networks;
  std::vector<std::optional<DType>> dtypes{std::nullopt};  // none for the file's own
  std::vector<std::int64_t> batches;                       // empty unless the user chose
  std::vector<std::pair<std::string, List>> params;
  std::vector<LayoutChoice> layouts{LayoutChoice::kAuto};
  std::vector<CacheMode> caches{CacheMode::kCold};
  int threads = 0;
};

// Throws InputError for a mistake in a network, or for a batch or parameter that none of them uses.
std::vector<Variant> variants_of(const Sweep& sweep);

// A case for each layer of each variant, views included. A name that recurs counts once.
std::vector<Case> cases_of(const std::vector<Variant>& variants);

}  // namespace layer_bench
