#include "benchmarks/measure/output_check.h"

#include <limits>

#include "benchmarks/measure/seeded_inputs.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

using Output = std::vector<double>;

// Its output is 1x16x30x30, far more than is sampled.
constexpr auto kConv = "op: conv, input: [1, 8, 30, 30], channels: 16, kernel: 3, pad: 1";

std::string verdict(const std::function<void(Output&)>& fault, DType dtype = DType::kFp32,
                    const std::string& fields = kConv) {
  FakeDevice device;
  device.fault = fault;
  return try_op(device, *op_from(fields, dtype), LayoutChoice::kAuto);
}

std::function<void(Output&)> scaled_by(double factor) {
  return [factor](Output& output) {
    for (double& value : output) value *= factor;
  };
}

TEST(OutputCheck, EachDTypeHasATolerance) {
  for (const auto& [dtype, fine, wrong] :
       {std::tuple(DType::kFp64, 1e-13, 1e-10), std::tuple(DType::kFp32, 1e-6, 1e-4),
        std::tuple(DType::kTf32, 1e-3, 1e-2), std::tuple(DType::kFp16, 1e-3, 1e-2),
        std::tuple(DType::kBf16, 5e-3, 5e-2)}) {
    EXPECT_EQ(verdict(scaled_by(1 + fine), dtype), "") << name_of(dtype);
    EXPECT_TRUE(contains(verdict(scaled_by(1 + wrong), dtype), "wrong output")) << name_of(dtype);
  }
}

TEST(OutputCheck, CatchesFp32ThatWasComputedInANarrowerType) {
  const auto narrow = [](Output& output) {
    for (double& value : output) value = round_to(DType::kFp16, value);
  };
  EXPECT_TRUE(contains(verdict(narrow), "but the reference is"));
}

TEST(OutputCheck, CatchesOneWrongCornerEvenAtTheFarEnd) {
  EXPECT_TRUE(contains(verdict([](Output& output) { output.back() += 0.1; }), "at [0,15,29,29]"));
  EXPECT_TRUE(contains(verdict([](Output& output) { output[29] += 0.1; }), "at [0,0,0,29]"));
}

TEST(OutputCheck, CatchesAShiftAndAWrongChannel) {
  const auto shift = [](Output& output) { std::ranges::rotate(output, output.begin() + 1); };
  const auto drop_channel = [](Output& output) { std::fill_n(output.begin() + 6300, 900, 0); };
  EXPECT_TRUE(contains(verdict(shift), "wrong output"));
  EXPECT_TRUE(contains(verdict(drop_channel), "at [0,7,"));
}

TEST(OutputCheck, CatchesAnyElementThatIsUnwrittenOrNotFinite) {
  FakeDevice device;
  device.unwritten_elements = 2;
  EXPECT_EQ(try_op(device, *op_from("op: relu, input: [3, 200000]"), LayoutChoice::kAuto),
            "wrong output at [2,199998]: never written, or not finite");
  const auto overflow = [](Output& output) {
    output[7777] = std::numeric_limits<double>::infinity();
  };
  EXPECT_TRUE(contains(verdict(overflow), "not finite"));
}

TEST(OutputCheck, Int8MayBeOffByOneStepAndItsPoisonIsFoundToo) {
  const auto shifted = [](double steps) {
    return [steps](Output& output) {
      for (double& value : output) value += steps;
    };
  };
  EXPECT_EQ(verdict(shifted(0.4), DType::kInt8), "");
  EXPECT_TRUE(contains(verdict(shifted(1.2), DType::kInt8), "wrong output"));
  EXPECT_TRUE(
      contains(verdict([](Output& output) { output[7777] = -128; }, DType::kInt8), "-128, but"));
  EXPECT_EQ(verdict(scaled_by(1), DType::kFp8), "");
  EXPECT_TRUE(contains(verdict(scaled_by(1.2), DType::kFp8), "wrong output"));
}

TEST(OutputCheck, EveryBoxThatNmsMayKeepIsChecked) {
  const auto fault = [](Output& output) { output[(6 * 7) + 3] += 1; };
  EXPECT_TRUE(contains(verdict(fault, DType::kFp32, "op: nms, input: [1, 2000, 6], top_k: 9"),
                       "at [0,7,3]"));
}

TEST(OutputCheck, ACopyMustBeExact) {
  EXPECT_TRUE(
      contains(verdict(scaled_by(1 + 2e-7), DType::kFp32, "op: relu, input: [64]"), "+- 0"));
}

TEST(OutputCheck, ATransformGetsMoreRoomButNotAnyAmount) {
  FakeDevice device;
  device.is_transform = true;
  device.fault = scaled_by(1 + 1e-4);
  EXPECT_EQ(try_op(device, *op_from(kConv), LayoutChoice::kAuto), "");
  device.fault = scaled_by(1.01);
  EXPECT_NE(try_op(device, *op_from(kConv), LayoutChoice::kAuto), "");
}

TEST(OutputCheck, SamplesEveryCornerAndEachBorderOfAHugeTensor) {
  const Shape shape{3, 16, 124, 1280, 720};
  int corners = 0;
  std::array<int, 2> on_last_axis_borders{};
  const std::vector<std::int64_t> offsets = offsets_to_check(shape, 0);
  for (const std::int64_t offset : offsets) {
    const Index index = index_at(offset, shape);
    const auto is_end = [](std::int64_t place, std::int64_t size) {
      return place % (size - 1) == 0;
    };
    if (std::ranges::equal(index, shape, is_end)) {
      ++corners;
    } else if (is_end(index[4], shape[4])) {
      ++on_last_axis_borders.at(index[4] / (shape[4] - 1));
    }
  }
  EXPECT_EQ(corners, 32);
  EXPECT_GE(std::ranges::min(on_last_axis_borders), 4);
  EXPECT_EQ(offsets.back(), product(shape) - 1);
}

TEST(SeededInputs, FillABufferWithTheValuesThatTheReferenceSees) {
  constexpr std::int64_t kElements = 1'100'000;  // more than one chunk
  const SeededInputs inputs(*op_from("op: relu, input: [1100000]", DType::kBf16));
  FakeDevice device;
  const auto buffer = device.allocate(2 * kElements);
  inputs.write(0, *buffer);
  Output values(kElements);
  decode(DType::kBf16, static_cast<std::byte*>(buffer->data()), values);
  double mean = 0;
  double mean_square = 0;
  for (std::int64_t i = 0; i < kElements; ++i) {
    ASSERT_EQ(values[i], inputs.at(0, i)) << i;
    mean += values[i] / kElements;
    mean_square += values[i] * values[i] / kElements;
  }
  EXPECT_NEAR(mean, 0, 0.005);
  EXPECT_NEAR(mean_square, 1.0 / 3, 0.005);
}

}  // namespace
}  // namespace layer_bench::testing
