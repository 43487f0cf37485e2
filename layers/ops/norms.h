#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

// Ops that divide each element by a statistic of its row, its group or its neighbours.
namespace layer_bench {

// Layer and RMS normalisation. A row is all the dimensions from `axis` on. Inputs: data, a scale,
// and if it has one, a shift.
class RowNorm final : public Op {
 public:
  enum class Kind : std::uint8_t { kLayer, kRms };

  RowNorm(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override { return subtracts_mean() ? "layer_norm" : "rms_norm"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }
  bool stays_in_range() const override;

  bool subtracts_mean() const { return kind_ == Kind::kLayer; }
  bool has_shift() const { return inputs().size() == 3; }
  std::int64_t length() const { return inputs()[1].elements(); }
  std::int64_t rows() const { return input().elements() / length(); }
  double epsilon() const { return epsilon_; }  // added to the mean square

 private:
  Kind kind_;
  std::size_t axis_;
  double epsilon_;
};

// Normalises each group of channels of each image. An instance norm has a group for each channel.
// Inputs: data, and a scale and a shift for each channel.
class GroupNorm final : public Op {
 public:
  enum class Kind : std::uint8_t { kGroup, kInstance };

  GroupNorm(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override {
    return kind_ == Kind::kGroup ? "group_norm" : "instance_norm";
  }
  Record attributes() const override { return {{"groups", groups_}, {"epsilon", epsilon_}}; }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  std::int64_t groups() const { return groups_; }
  double epsilon() const { return epsilon_; }  // added to the variance

 private:
  Kind kind_;
  std::int64_t groups_ = 1;
  double epsilon_;
};

// Local response normalisation: x / (offset + alpha / size * the sum of squares) ^ beta, over
// `size` neighbouring channels. An even size has one more after the channel than before it.
class Lrn final : public Op {
 public:
  Lrn(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "lrn"; }
  Record attributes() const override {
    return {{"size", size_}, {"alpha", alpha_}, {"beta", beta_}, {"offset", offset_}};
  }
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  std::int64_t size() const { return size_; }
  double alpha() const { return alpha_; }
  double beta() const { return beta_; }
  double offset() const { return offset_; }

 private:
  std::int64_t size_;
  double alpha_;
  double beta_;
  double offset_;
};

// Scales each line along one axis by what a reduction of that line gives.
class Normalize final : public Op {
 public:
  enum class Kind : std::uint8_t { kSoftmax, kLogSoftmax, kL2 };

  Normalize(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override;
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;
  bool has_8_bit_form() const override { return false; }

  // Or its logarithm.
  bool is_softmax() const { return kind_ != Kind::kL2; }
  bool is_logarithm() const { return kind_ == Kind::kLogSoftmax; }
  std::size_t axis() const { return axis_; }
  double epsilon() const { return epsilon_; }  // added to the sum of squares

 private:
  Kind kind_;
  std::size_t axis_;
  double epsilon_;
};

}  // namespace layer_bench
