#include "layers/ops/product_form.h"

#include "layers/fusion.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

constexpr auto kDense = "op: dense, input: [3, 8], channels: 4, bias: true";

std::string operands_of(const std::string& fields, DType dtype) {
  const auto op = op_from(fields, dtype);
  std::string text;
  for (const Operand& input : op->inputs()) {
    text += name_of(input.dtype) + ":" + std::to_string(input.elements()) + " ";
  }
  return text + name_of(op->output().dtype);
}

TEST(ProductForm, GivesEachKindOfScalesItsOperands) {
  const std::string dense = kDense;
  EXPECT_EQ(operands_of(dense, DType::kInt8), "int8:24 int8:32 fp32:4 fp32:4 int8");
  EXPECT_EQ(operands_of(dense, DType::kFp8), "fp8:24 fp8:32 bf16:4 fp32:1 fp8");
  EXPECT_EQ(operands_of(dense + ", scales: channel", DType::kFp8),
            "fp8:24 fp8:32 fp32:4 fp32:4 fp8");
  EXPECT_EQ(operands_of(dense + ", scales: row, output_dtype: fp16", DType::kFp8),
            "fp8:24 fp8:32 fp16:4 fp32:3 fp32:4 fp16");
  EXPECT_EQ(operands_of(dense + ", scales: row, output_dtype: fp32", DType::kBf16),
            "bf16:24 bf16:32 fp32:4 fp32");
  EXPECT_EQ(operands_of("op: matmul, input: [[2, 3, 8], [8, 4]], scales: row", DType::kInt8),
            "int8:48 int8:32 fp32:6 fp32:4 int8");
  EXPECT_EQ(operands_of("op: matmul, input: [[3, 8], [8, 4]], output_dtype: int32", DType::kInt8),
            "int8:24 int8:32 int32");
}

// Input i has i + 1 + its offset.
class Counting final : public InputValues {
 public:
  double at(std::size_t input, std::int64_t offset) const override {
    return static_cast<double>(input) + 1 + static_cast<double>(offset);
  }
};

TEST(ProductForm, ScalesTheSumByItsRowAndChannelAndThenAddsTheBias) {
  const auto dense =
      op_from("op: dense, input: [2, 1], channels: 3, bias: true, scales: row", DType::kFp8);
  EXPECT_EQ(dense->reference(Counting(), 0, {1, 2}).value, (2 * 4 * 5 * 7) + 5);
  const auto matmul = op_from("op: matmul, input: [[2, 2, 1], [1, 3]], scales: row", DType::kFp8);
  EXPECT_EQ(matmul->reference(Counting(), 0, {1, 1, 2}).value, 4 * 4 * 6 * 6);
}

TEST(ProductForm, NamesWhatNoProductWrites) {
  const std::string dense = kDense;
  EXPECT_TRUE(contains(op_error(dense + ", output_dtype: int8"), "'output_dtype' is int8"));
  EXPECT_TRUE(contains(op_error(dense + ", dtype: int8, output_dtype: int32"), "'bias' cannot go"));
  EXPECT_TRUE(contains(op_error(dense + ", scales: rows"), "did you mean 'row'"));
}

TEST(ProductForm, KeepsALayerOutOfFusionIfItChangesTheDtype) {
  const auto layers_after_fusing = [](const std::string& more) {
    return fused(network_from("layers: [{" + (kDense + more) + "}, {op: relu}]",
                              {.dtype = DType::kFp8}))
        .layers.size();
  };
  EXPECT_EQ(layers_after_fusing(""), 1);
  EXPECT_EQ(layers_after_fusing(", output_dtype: bf16"), 2);
}

}  // namespace
}  // namespace layer_bench::testing
