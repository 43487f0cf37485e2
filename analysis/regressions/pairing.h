#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/filter.h"
#include "results/summary.h"

namespace layer_bench {

// The settings that may differ between the two cases of a pair. With any, there is no gate.
struct Across {
  // From "dtype", "dtype=fp16" and the like. Throws InputError.
  static Across parse(const std::vector<std::string>& items);

  bool has(const std::string& key) const;

  std::vector<std::string> keys;
  Record bases;  // the values that count as old, where the user chose them
};

// Either is null if only the other side has the case.
struct CasePair {
  const CaseSummary* old_case = nullptr;
  const CaseSummary* new_case = nullptr;
  std::vector<std::string> missing_from;  // under Across, the new variants that lack the old case

  const std::string& name() const { return (new_case == nullptr ? old_case : new_case)->name; }
  bool has_times() const;
  // Within one run, of a layer that the settings in question do not touch.
  bool is_one_case() const { return old_case == new_case; }
};

// Drops the cases that the filter does not select.
Summary selected(Summary side, const Filter& filter);

// By name, but for the settings in `across`. The sides may be one and the same. Throws InputError
// if they differ in another setting, or have nothing in common.
std::vector<CasePair> pair_cases(const Summary& old_side, const Summary& new_side,
                                 const Across& across);

}  // namespace layer_bench
