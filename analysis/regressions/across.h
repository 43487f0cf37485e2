#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/summary.h"

namespace layer_bench {

// Which variant is held against which, by their settings.

// The settings that may differ between the two cases of a pair. With any, there is no gate.
struct Across {
  // From "dtype", "dtype=fp16" and the like. Throws InputError.
  static Across parse(const std::vector<std::string>& items);

  bool has(const std::string& key) const;
  // Whether those settings have the values that the user chose to count as old.
  bool counts_as_old(const Record& settings) const;

  std::vector<std::string> keys;
  Record bases;  // the values that count as old, where the user chose them
};

// As `--across` names them. A layer that is one of several alternatives adds its own.
Record settings_of(const Variant& variant, const Member& layer = {});

// "default" if it has none.
std::string setting_of(const Record& settings, const std::string& key);

// The values that the variants of some sides have, by key.
class SettingValues {
 public:
  SettingValues(std::initializer_list<const Summary*> sides);

  std::vector<std::string> keys() const;
  std::set<std::string> of(const std::string& key) const;
  // "fp16,fp32"
  std::string text(const std::string& key) const;

 private:
  void add(const Variant& variant);

  std::map<std::string, std::set<std::string>> values_;
  std::map<std::string, std::size_t> counts_;
  std::size_t variants_ = 0;
};

// Finds a new variant's old one: the first that differs from it only in the keys of `--across`. A
// network that fixes its batch has none, and so fits any.
class OldVariants {
 public:
  OldVariants(const Summary& old_side, const Summary& new_side, const Across& across);

  bool empty() const { return by_batch_.empty(); }
  // Null if there is none.
  const Variant* counterpart_of(const Variant& variant) const;

 private:
  std::int64_t batch_of(const Variant& variant) const;

  Across free_;
  std::map<std::pair<std::string, std::int64_t>, const Variant*> by_batch_;
};

}  // namespace layer_bench
