#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "analysis/regressions/across.h"
#include "benchmarks/cases/filter.h"
#include "results/summary.h"

namespace layer_bench {

// A case is null if its side has no row for it, and a member if its variant has no such layer.
struct CasePair {
  const std::string& name() const { return (new_case == nullptr ? old_case : new_case)->name; }
  bool has_times() const;
  // The libraries by checksum, the engine, the shapes and the settings. Unknown unless both sides
  // have a checksum.
  std::optional<bool> is_same_code() const;
  // Within one run, of a layer that the settings in question do not touch.
  bool is_one_case() const { return old_case == new_case; }

  const CaseSummary* old_case = nullptr;
  const CaseSummary* new_case = nullptr;
  const Member* old_member = nullptr;
  const Member* new_member = nullptr;
  const Variant* variant = nullptr;  // one that it is in
};

struct VariantPair {
  const Variant* old_variant = nullptr;
  const Variant* new_variant = nullptr;
  std::vector<CasePair> layers;  // of either, by name, without the views
  CasePair end_to_end;
};

// What is held against what. Two variants pair if their settings differ only in the keys of
// `--across`, and then their layers pair by name. So a layer that pins its dtype is paired with
// itself, and one that fusion took away with nothing. It points into the two summaries.
struct Pairing {
  std::vector<VariantPair> variants;
  std::vector<CasePair> cases;  // each with at least one row; for a gate, by their names
  // Where match_layers has renamed layers, the pairs point into its copies of their variants.
  std::vector<std::shared_ptr<const std::pair<Variant, Variant>>> matched;
};

// Drops the cases that the filter does not select.
Summary selected(Summary side, const std::function<bool(const std::string&)>& selects);
inline Summary selected(Summary side, const Filter& filter) {
  return selected(std::move(side), std::bind_front(&Filter::selects, &filter));
}

// The names of the cases that its variants list as left out by the options.
std::set<std::string> unselected_cases(std::span<const Variant> variants);

// The sides may be one and the same. Throws InputError if they differ in a setting that `across`
// lacks, or have nothing in common.
Pairing pair_up(const Summary& old_side, const Summary& new_side, const Across& across);

}  // namespace layer_bench
