#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// The first few elements of each line along an axis, in order of size. `topk` and `sort` give their
// values and their indices; `argmax` and `argmin` only one index. The earlier element wins a tie,
// and NaN counts as the largest.
class Rank final : public WholeOp {
 public:
  enum class Kind : std::uint8_t { kTopK, kSort, kArgMax, kArgMin };

  Rank(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override;
  Record attributes() const override;
  Cost cost() const override { return cost_with_flops(input().elements()); }
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override;
  bool has_index_form() const override { return true; }
  bool is_decision() const override { return true; }

  bool gives_values() const { return outputs().size() == 2; }
  bool is_descending() const { return is_descending_; }
  // The later element wins a tie.
  bool prefers_last() const { return prefers_last_; }
  std::int64_t count() const { return count_; }
  std::int64_t length() const { return input().shape[axis_]; }
  // How many lines lie side by side.
  std::int64_t inner() const { return row_major_strides(input().shape)[axis_]; }

 private:
  // The places in that line of its first `count` elements.
  std::vector<std::int64_t> order_of(const std::vector<double>& line) const;

  Kind kind_;
  std::size_t axis_;
  bool is_descending_;
  bool prefers_last_;
  std::int64_t count_ = 1;
};

}  // namespace layer_bench
