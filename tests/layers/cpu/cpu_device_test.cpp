#include <fmt/format.h>
#include <hwy/targets.h>

#include <set>

#include "benchmarks/measure/bound_layer.h"
#include "layers/cpu/cache_evictor.h"
#include "layers/cpu/host_buffer.h"
#include "layers/cpu/kernels/kernels.h"
#include "layers/device_loader.h"
#include "layers/kernels/jobs.h"
#include "layers/ops/copies.h"
#include "layers/ops/product_form.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

constexpr std::array kLayouts{LayoutChoice::kAuto, LayoutChoice::kNchw, LayoutChoice::kNhwc};

TEST(CpuDevice, GetsEverySampleLayerRightInEveryLayout) {
  const auto cpu = open_device("cpu", 0);
  for (const std::string& fields : sample_layers()) {
    for (const LayoutChoice layout : kLayouts) {
      EXPECT_EQ(try_op(*cpu, *op_from(fields), layout), "") << fields << " " << name_of(layout);
    }
  }
}

// Which of these a processor has varies.
TEST(CpuDevice, GetsOtherTypesRightOrRefusesThem) {
  const auto cpu = open_device("cpu", 0);
  for (const std::string& fields : sample_layers()) {
    for (const DType dtype :
         {DType::kFp16, DType::kBf16, DType::kInt8, DType::kFp8, DType::kFp64}) {
      const std::string fault = try_op(*cpu, *op_from(fields, dtype), LayoutChoice::kAuto);
      EXPECT_TRUE(fault.empty() ||
                  (fault.starts_with("refused:") && contains(fault, "has no " + name_of(dtype))))
          << fields << ": " << fault;
    }
  }
}

TEST(CpuDevice, GetsInt8ProductsRightWithEachKindOfScales) {
  const auto cpu = open_device("cpu", 0);
  for (const std::string product : {"op: dense, input: [2, 3, 40], channels: 9, bias: true",
                                    "op: matmul, input: [[2, 3, 40], [2, 40, 9]]"}) {
    for (const std::string& scales : enum_names<Scales>()) {
      for (const char* output : {"int8", "fp32"}) {
        const std::string fields = product + ", scales: " + scales + ", output_dtype: " + output;
        EXPECT_EQ(try_op(*cpu, *op_from(fields, DType::kInt8), LayoutChoice::kAuto), "") << fields;
      }
    }
  }
  const auto sums =
      op_from("op: matmul, input: [[3, 40], [40, 9]], output_dtype: int32", DType::kInt8);
  EXPECT_EQ(try_op(*cpu, *sums, LayoutChoice::kAuto), "");
}

TEST(CpuDevice, GetsRandomMatmulsRight) {
  const auto cpu = open_device("cpu", 0);
  Dice dice(21);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string fields = random_matmul(dice);
    EXPECT_EQ(try_op(*cpu, *op_from(fields), LayoutChoice::kAuto), "") << fields;
  }
}

TEST(CpuDevice, GetsRandomProductsOfIntegerWeightsRight) {
  const auto cpu = open_device("cpu", 0);
  Dice dice(22);
  for (int trial = 0; trial < 60; ++trial) {
    const std::int64_t group = 32 * dice.between(1, 4);
    const std::string fields = fmt::format(
        "op: dense, input: [{}, {}], channels: {}, bias: {}, weights: {}, group_size: {}",
        dice.between(1, 40), group * dice.between(1, 4), 2 * dice.between(1, 50), trial % 3 == 0,
        trial % 2 == 0 ? "int4" : "int8", group);
    EXPECT_EQ(try_op(*cpu, *op_from(fields), LayoutChoice::kAuto), "") << fields;
  }
}

// The first has its chunks within a matrix of scores, and the second has several matrices in each.
TEST(CpuDevice, TakesTheScoresOfLongAttentionInChunks) {
  const auto cpu = open_device("cpu", 0);
  for (const char* inputs : {"[1, 2, 1500, 4], [1, 1, 3001, 4], [1, 1, 3001, 4]",
                             "[1, 7, 700, 4], [1, 7, 2001, 4], [1, 7, 2001, 4]"}) {
    const auto op =
        op_from(fmt::format("op: attention, input: [{}], causal: true, align: end", inputs));
    EXPECT_LT(cpu->planner().favourite(*op, LayoutChoice::kAuto).workspace_bytes, 20 << 20);
    EXPECT_EQ(try_op(*cpu, *op, LayoutChoice::kAuto), "") << inputs;
  }
}

TEST(CpuDevice, GetsRandomConvsRight) {
  const auto cpu = open_device("cpu", 0);
  Dice dice(8);
  for (int trial = 0; trial < 60; ++trial) {
    const std::int64_t groups = dice.between(1, 3);
    const Shape numbers{dice.between(1, 2),  groups * dice.between(1, 20), dice.between(7, 15),
                        dice.between(7, 15), groups * dice.between(1, 20), dice.between(1, 4),
                        dice.between(1, 3),  dice.between(1, 2),           dice.between(0, 2),
                        dice.between(0, 2)};
    const std::string fields = fmt::format(
        "op: conv, input: [{}, {}, {}, {}], channels: {}, kernel: {}, stride: {}, dilation: {}, "
        "pad: [1, [{}, {}]], groups: {}, bias: {}",
        numbers[0], numbers[1], numbers[2], numbers[3], numbers[4], numbers[5], numbers[6],
        numbers[7], numbers[8], numbers[9], groups, trial % 2 == 0);
    EXPECT_EQ(try_op(*cpu, *op_from(fields), kLayouts.at(trial % 3)), "") << fields;
    const std::string backward =
        fields + ", pass: " + name_of(trial % 4 < 2 ? Pass::kBackwardData : Pass::kBackwardWeights);
    EXPECT_EQ(try_op(*cpu, *op_from(backward), kLayouts.at(trial % 3)), "") << backward;
  }
}

TEST(CpuDevice, GetsRandomRankingsAndIndexingRight) {
  const auto cpu = open_device("cpu", 3);
  Dice dice(17);
  for (int trial = 0; trial < 200; ++trial) {
    const std::string fields = random_data_layer(dice, 5000);
    const DType dtype = std::array{DType::kFp32, DType::kBf16, DType::kInt64}.at(trial % 3);
    EXPECT_EQ(try_op(*cpu, *op_from(fields, dtype), LayoutChoice::kAuto), "")
        << fields << " " << name_of(dtype);
  }
}

TEST(CpuDevice, HasABatchNormOfItsOwnAsAFurtherEngine) {
  const auto cpu = open_device("cpu", 3);
  for (const char* shape : {"[2, 16, 37, 41]", "[3, 300, 5]", "[70, 3]", "[1, 7, 2, 3, 4]"}) {
    const auto op = op_from(std::string("op: batchnorm, input: ") + shape);
    for (const LayoutChoice layout : {LayoutChoice::kNchw, LayoutChoice::kNhwc}) {
      const Plan plan =
          cpu->planner().plan({.op = op.get(), .layout = layout, .max_candidates = 99});
      EXPECT_FALSE(plan.candidates.front().is_own);
      ASSERT_TRUE(plan.candidates.back().is_own);
      EXPECT_NO_THROW(BoundLayer(*cpu, *op, plan.candidates.back())) << shape;
    }
  }
}

TEST(CpuDevice, GetsTheEdgesOfNarrowTypesRight) {
  const auto cpu = open_device("cpu", 3);
  for (const char* fields :
       {"op: reduce_sum_square, input: [1, 64, 56, 56]",
        "op: reduce_l1, input: [2, 300000], axis: 1",
        "op: scatter_elements, input: [[2, 5000], [5000, 1], [5000, 1]], reduction: add"}) {
    EXPECT_EQ(try_op(*cpu, *op_from(fields, DType::kFp16), LayoutChoice::kAuto), "") << fields;
  }
  // oneDNN has fp16 products only on some processors.
  const auto in_fp16 = [&](const char* fields) {
    return try_op(*cpu, *op_from(fields, DType::kFp16), LayoutChoice::kAuto);
  };
  EXPECT_EQ(
      in_fp16(
          R"(op: einsum, input: [[64, 64], [64, 64], [64, 64], [64, 64]], equation: "ab,bc,cd,de")"),
      in_fp16("op: matmul, input: [[64, 64], [64, 64]]"));
  const std::string lstm = "op: lstm, input: [2, 20, 16], channels: 16";
  EXPECT_EQ(try_op(*cpu, *op_from(lstm + ", states: true", DType::kBf16), LayoutChoice::kAuto),
            try_op(*cpu, *op_from(lstm, DType::kBf16), LayoutChoice::kAuto));
}

// Only the general kernels, which this program has its own copy of.
class GeneralKernelsDevice final : public HeapDevice, private Planner {
 public:
  const Planner& planner() const override { return *this; }

 private:
  std::vector<Candidate> find_candidates(const Op& op,
                                         const PlanRequest& /*request*/) const override {
    return {plan_general(op, false, std::make_shared<cpu::CpuKernels>())};
  }
  Candidate plan_reorder(const TensorSpec& tensor, const Layout& from,
                         const Layout& to) const override {
    return plan_general_reorder(tensor, from, to, std::make_shared<cpu::CpuKernels>());
  }
};

TEST(CpuKernels, AreRightInEveryInstructionSetThatThisProcessorHas) {
  GeneralKernelsDevice device;
  const std::int64_t all = hwy::SupportedTargets();
  // A target with a lower bit is wider, so each round loses the widest.
  for (std::int64_t targets = all; targets != 0; targets &= targets - 1) {
    if ((targets & -targets & (HWY_AVX3 | HWY_AVX2 | HWY_SSE2 | HWY_NEON_WITHOUT_AES)) == 0) {
      continue;
    }
    hwy::SetSupportedTargetsForTest(targets);
    for (const std::string& fields : sample_layers()) {
      if (contains(fields, "softmax")) continue;  // it is always oneDNN's
      for (const DType dtype : {DType::kFp32, DType::kFp16}) {
        const std::string fault = try_op(device, *op_from(fields, dtype), LayoutChoice::kNchw);
        EXPECT_TRUE(fault.empty() || contains(fault, "has no kernel for"))
            << fields << ": " << fault;
      }
    }
  }
  hwy::SetSupportedTargetsForTest(0);
}

// Large enough for several threads, blocks and tiles.
TEST(CpuDevice, GetsRandomCopiesAndMapsRight) {
  const auto cpu = open_device("cpu", 3);
  Dice dice(13);
  for (int trial = 0; trial < 400; ++trial) {
    const std::string fields = random_general_layer(dice, trial % 2 == 0 ? 5 : 24);
    const DType dtype = trial % 7 == 0 ? DType::kBf16 : DType::kFp32;
    EXPECT_EQ(try_op(*cpu, *op_from(fields, dtype), kLayouts.at(trial % 3)), "") << fields;
  }
}

// Of sides around a block and a tile. Every element is compared, since a sample could miss a seam.
TEST(CpuDevice, GetsEveryElementOfRandomTransposesRight) {
  const auto cpu = open_device("cpu", 3);
  Dice dice(34);
  for (int trial = 0; trial < 80; ++trial) {
    const std::int64_t largest = trial % 3 == 0 ? 300 : 20;
    const Shape shape{dice.between(1, 2), dice.between(6, largest), dice.between(1, 3),
                      dice.between(6, largest)};
    const std::string fields =
        fmt::format("op: transpose, input: {}, axes: {}", Value(shape).text(),
                    trial % 2 == 0 ? "[0, 3, 2, 1]" : "[3, 0, 2, 1]");
    const std::array dtypes{DType::kFp32, DType::kInt8, DType::kFp16, DType::kFp64, DType::kFp32};
    const auto op = op_from(fields, dtypes.at(trial % dtypes.size()));
    const StridedCopy job = strided_copy_of(op->dtype(), op->output().shape,
                                            dynamic_cast<const Transpose&>(*op).source_strides());
    const std::int64_t each = job.element_bytes;
    std::vector<char> input(op->input().bytes());
    for (char& byte : input) byte = static_cast<char>(dice.between(1, 127));
    std::vector<char> expected;
    for (std::int64_t i = 0; i < job.elements(); ++i) {
      std::copy_n(input.begin() + (job.source_of(i) * each), each, std::back_inserter(expected));
    }
    std::vector<char> output(input.size());
    cpu->planner().favourite(*op, LayoutChoice::kAuto).bind({{input.data()}, {output.data()}})();
    EXPECT_TRUE(output == expected) << fields;
  }
}

TEST(CpuDevice, ABiasIsOursFirstAndRightWhateverItsPeriod) {
  const auto cpu = open_device("cpu", 3);
  for (const int channels : {1, 3, 85, 1024, 1500, 2048, 2049}) {
    const auto bias = op_from(fmt::format("op: bias, input: [2, {}, 5, 7]", channels));
    for (const LayoutChoice layout : kLayouts) {
      EXPECT_EQ(try_op(*cpu, *bias, layout), "") << channels;
    }
    const Plan plan = cpu->planner().plan({.op = bias.get(), .max_candidates = 9});
    EXPECT_EQ(plan.candidates.at(0).engine(), "layer_bench:map");
    EXPECT_NO_THROW(BoundLayer(*cpu, *bias, plan.candidates.at(1)));
  }
}

TEST(CpuDevice, OffersEachImplementationOnceAndEachIsRight) {
  const auto cpu = open_device("cpu", 1);
  const auto conv = op_from("op: conv, input: [1, 32, 14, 14], channels: 32, kernel: 3");
  std::set<std::string> engines;
  for (const Candidate& candidate :
       cpu->planner().plan({.op = conv.get(), .max_candidates = 99}).candidates) {
    EXPECT_NO_THROW(BoundLayer(*cpu, *conv, candidate)) << candidate.engine();
    EXPECT_TRUE(engines.insert(candidate.engine()).second);
    EXPECT_FALSE(candidate.is_reference);
  }
  EXPECT_GT(engines.size(), 1U);
}

TEST(CpuDevice, AScalarOutOfTheTypesRangeIsRefusedUnlessTheTypeSaturates) {
  const auto cpu = open_device("cpu", 1);
  const auto fault = [&](const std::string& fields, DType dtype) {
    return try_op(*cpu, *op_from("input: [8], " + fields, dtype), LayoutChoice::kAuto);
  };
  EXPECT_EQ(fault("op: fill, value: -1e9", DType::kFp16),
            "refused: the scalar takes this fill out of the range of fp16");
  EXPECT_TRUE(contains(fault("op: pow, scalar: 300", DType::kFp32), "out of the range"));
  EXPECT_TRUE(contains(fault("op: mul, scalar: 1e-40", DType::kFp32), "out of the range"));
  EXPECT_EQ(fault("op: add, scalar: 1000", DType::kFp8), "");
}

TEST(CpuDevice, AnInt8ConvOfOneChannelIsRightInNchw) {
  const auto conv =
      op_from("op: conv, input: [1, 1, 28, 28], channels: 8, kernel: 3", DType::kInt8);
  EXPECT_FALSE(
      contains(try_op(*open_device("cpu", 1), *conv, LayoutChoice::kNchw), "wrong output"));
}

TEST(CpuDevice, NeverRunsAnotherTypeInPlaceOfOneThatItLacks) {
  const auto cpu = open_device("cpu", 1);
  for (const DType dtype : {DType::kTf32, DType::kFp64}) {
    EXPECT_EQ(try_op(*cpu, *op_from("op: relu, input: [8]", dtype), LayoutChoice::kAuto),
              dtype == DType::kTf32 ? "refused: a CPU has no tf32"
                                    : "refused: oneDNN has no fp64 kernels for CPUs");
  }
}

TEST(CpuDevice, PlansInTheLayoutThatWasAskedFor) {
  const auto cpu = open_device("cpu", 1);
  const auto conv = op_from("op: conv, input: [1, 32, 14, 14], channels: 32, kernel: 3");
  const auto planned = [&](LayoutChoice layout) {
    return cpu->planner().plan({.op = conv.get(), .layout = layout}).candidates.at(0);
  };
  EXPECT_EQ(cpu->description().threads, 1);
  EXPECT_EQ(planned(LayoutChoice::kNchw).outputs[0].name, "nchw");
  EXPECT_EQ(planned(LayoutChoice::kNhwc).outputs[0].name, "nhwc");
  EXPECT_FALSE(planned(LayoutChoice::kAuto).outputs[0].is_row_major);
  EXPECT_FALSE(planned(LayoutChoice::kAuto).is_reference);
}

TEST(CpuDevice, EitherWayOfEvictingKeepsTheData) {
  using cpu::CacheEvictor;
  cpu::HostBuffer buffer(1'000'003);
  buffer.fill(std::byte{7});
  for (const auto method : {CacheEvictor::best_method(), CacheEvictor::Method::kSweep}) {
    CacheEvictor(method, 0).evict(std::array<const Buffer*, 1>{&buffer});
    std::vector<std::byte> contents(buffer.bytes());
    buffer.read(0, contents);
    EXPECT_EQ(std::ranges::count(contents, std::byte{7}), buffer.bytes());
  }
}

TEST(HostBuffer, HasMappedMemoryOnBothSidesForMaskedStores) {
  for (const std::int64_t bytes : {1, 4096, 2 << 20}) {
    const cpu::HostBuffer buffer(bytes);
    const auto start = reinterpret_cast<std::uintptr_t>(buffer.data());
    for (const std::uintptr_t place : {start - 64, start + bytes + 63}) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): an address outside any object
      EXPECT_EQ(*reinterpret_cast<const volatile char*>(place), 0);
    }
  }
}

}  // namespace
}  // namespace layer_bench::testing
