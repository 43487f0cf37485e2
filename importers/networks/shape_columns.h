#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/value.h"

namespace layer_bench {

// The header of a table of shapes, which says how its rows become layers.
class ShapeColumns {
 public:
  // None unless the cells are a header of one of the three forms: a layer's own keys, with op and
  // input among them; a GEMM's M, N and K; or DeepBench's columns of a convolution.
  static std::optional<ShapeColumns> of(const std::vector<std::string>& cells);

  // Throws InputError for a column that is given twice, or that might change a layer and is
  // unknown.
  void check() const;

  // For each column. It is empty for one that only comments on its row.
  const std::vector<std::string>& keys() const { return keys_; }
  bool has_title(std::size_t column) const { return !titles_.at(column).empty(); }
  bool holds_counts(const std::string& key) const;
  bool holds_text(const std::string& key) const;
  bool holds_shapes(const std::string& key) const;

  // From the cells that are not empty, by key. Throws InputError if one is missing.
  Record layer_of(const Record& row) const;

 private:
  enum class Form : std::uint8_t { kLayers, kGemms, kConvolutions };

  ShapeColumns(Form form, const std::vector<std::string>& cells);
  bool has(std::initializer_list<const char*> keys) const;
  std::string usual_key(const std::string& key) const;

  Form form_;
  std::vector<std::string> titles_;
  std::vector<std::string> keys_;
  std::vector<std::string> unknown_;
};

}  // namespace layer_bench
