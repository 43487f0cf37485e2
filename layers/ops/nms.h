#pragma once

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Non-maximum suppression over images × boxes × (class, score, left, top, right, bottom). Of the
// `top_k` best boxes above the threshold, it keeps each that overlaps no better kept box of its
// class. They come first in the output, the best first, and the rest is -1. Scores are compared in
// fp32, and the earlier box wins a tie.
class Nms final : public WholeOp {
 public:
  enum Field : std::uint8_t { kClass, kScore, kLeft, kTop, kRight, kBottom, kFields };

  Nms(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "nms"; }
  Record attributes() const override;
  Cost cost() const override;
  bool is_decision() const override { return true; }
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override;
  bool has_8_bit_form() const override { return false; }

  std::int64_t images() const { return input().shape[0]; }
  std::int64_t boxes() const { return input().shape[1]; }
  std::int64_t top_k() const { return top_k_; }
  double overlap() const { return overlap_; }  // intersection over union
  float threshold() const { return static_cast<float>(threshold_); }

 private:
  std::vector<std::int64_t> survivors(const InputValues& values, std::int64_t image) const;

  double overlap_;
  double threshold_;
  double valid_share_;  // of the generated boxes, above the threshold
  std::int64_t top_k_;
};

// Non-maximum suppression as ONNX and torchvision have it. Inputs: images × boxes × 4 coordinates,
// and images × classes × boxes scores. For each image and class it keeps up to `top_k` boxes. The
// output has `count` rows of (image, class, box), and those that are left over hold 0.
class BoxSelection final : public WholeOp {
 public:
  BoxSelection(const std::vector<Operand>& data, const Attributes& given);

  std::string name() const override { return "non_max_suppression"; }
  Record attributes() const override;
  Cost cost() const override;
  bool is_decision() const override { return true; }
  ExpectedElements references(const InputValues& values, std::size_t output,
                              std::span<const std::int64_t> sampled) const override;
  bool has_8_bit_form() const override { return false; }

  std::int64_t images() const { return inputs()[1].shape[0]; }
  std::int64_t classes() const { return inputs()[1].shape[1]; }
  std::int64_t boxes() const { return inputs()[1].shape[2]; }
  std::int64_t top_k() const { return top_k_; }
  double overlap() const { return overlap_; }
  // Minus infinity if every box takes part.
  float threshold() const { return static_cast<float>(threshold_); }
  // A box is its centre and its sides, and not two opposite corners.
  bool is_centred() const { return is_centred_; }

  // The rows that these values fill, however many there is room for.
  std::vector<Index> selected(const InputValues& values) const;

 private:
  double overlap_;
  double threshold_;
  double valid_share_;
  std::int64_t top_k_;
  bool is_centred_;
};

}  // namespace layer_bench
