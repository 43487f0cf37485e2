#pragma once

#include <optional>

#include "layers/ops/attributes.h"
#include "layers/ops/reduce.h"

// Ops whose data say which elements are read or written. Indices are int64, and a negative one
// counts from the end.
namespace layer_bench {

// Where the indices of a gather or a scatter point. Each pick takes `depth` indices, and stands for
// `width` neighbours in the data.
class Addressing {
 public:
  enum class Kind : std::uint8_t {
    kElements,  // an index replaces one coordinate, along `axis`, of its own place
    kSlices,    // the last dimension holds coordinates in the axes after the first `batch_dims`
  };

  Addressing(Kind kind, Shape data, Shape indices, const Attributes& given);

  Record attributes() const;
  // Of a gather's output, or of a scatter's updates.
  Shape picked_shape() const;
  std::int64_t picks() const { return product(indices_) / depth(); }
  std::int64_t depth() const { return kind_ == Kind::kElements ? 1 : indices_.back(); }
  std::int64_t width() const;
  Kind kind() const { return kind_; }
  std::size_t first_axis() const { return first_axis_; }
  std::int64_t choices_of_index(std::int64_t offset) const {
    return data_[first_axis_ + (offset % depth())];
  }

  // The pick's first offset in the data.
  std::int64_t start_of(std::int64_t pick,
                        const std::function<double(std::int64_t)>& index_at_offset) const;
  // Scattered indices under which picks meet only if they outnumber the places.
  double distinct_index(std::int64_t offset) const;
  // How many picks meet under those indices.
  std::int64_t picks_of_a_place() const;

 private:
  Kind kind_;
  Shape data_;
  Shape indices_;
  std::size_t first_axis_ = 0;
  std::int64_t places_ = 1;  // among which a pick chooses
  std::int64_t stride_ = 1;  // between those of neighbouring picks; it visits them all
};

// `gather_elements` and `gather_nd`. Inputs: data and indices.
class IndexedGather final : public CopyingOp {
 public:
  IndexedGather(const std::vector<Operand>& data, const Attributes& given, Addressing::Kind kind);

  std::string name() const override;
  Record attributes() const override { return addressing_.attributes(); }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  std::int64_t choices_of_index(std::int64_t offset) const override {
    return addressing_.choices_of_index(offset);
  }

  const Addressing& addressing() const { return addressing_; }

 private:
  Addressing addressing_;
};

// `scatter_elements` and `scatter_nd`: a copy of the data, with updates written or reduced into it.
// Inputs: data, indices and updates. Without a reduction, any of the updates that meet may win.
class Scatter final : public WholeOp {
 public:
  enum class Mode : std::uint8_t { kNone, kAdd, kMul, kMax, kMin };

  Scatter(const std::vector<Operand>& data, const Attributes& given, Addressing::Kind kind);

  std::string name() const override;
  Record attributes() const override;
  Cost cost() const override { return cost_with_flops(reduction() ? inputs()[2].elements() : 0); }
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override;
  std::int64_t choices_of_index(std::int64_t offset) const override {
    return addressing_.choices_of_index(offset);
  }
  bool has_8_bit_form() const override { return mode_ == Mode::kNone; }
  bool has_index_form() const override { return true; }

  const Addressing& addressing() const { return addressing_; }
  std::optional<ReduceFunction> reduction() const;

 private:
  Addressing addressing_;
  Mode mode_;
};

inline EnumWords words_of(Scatter::Mode /*enum*/) {
  return {"reduction", {"none", "add", "mul", "max", "min"}};
}

// The coordinates of the first `count` elements that are not 0, as rank × count. Columns that are
// left over hold 0.
class Nonzero final : public WholeOp {
 public:
  Nonzero(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "nonzero"; }
  Record attributes() const override { return {{"count", count()}}; }
  Cost cost() const override { return cost_with_flops(input().elements()); }
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override;
  bool has_index_form() const override { return true; }
  bool is_decision() const override { return true; }

  std::int64_t count() const { return output().shape[1]; }
};

}  // namespace layer_bench
