#include "layers/cuda/own_kernels.h"

#include <fmt/format.h>

#include <numeric>

#include "benchmarks/measure/bound_layer.h"
#include "layers/cuda/cuda_planner.h"
#include "layers/ops/visit.h"
#include "tests/doubles/gpu/state.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"

namespace layer_bench::testing {
namespace {

// All of the CUDA backend that is not cuDNN, running on the CPU.
class GpuOnCpu final : public HeapDevice, private Planner {
 public:
  const Planner& planner() const override { return *this; }

 private:
  std::vector<Candidate> find_candidates(const Op& op, const PlanRequest& request) const override {
    if (op.name() == "dense" || op.name() == "matmul" || op.name() == "attention" ||
        op.name() == "einsum") {
      static int handle = 0;
      static constexpr std::int64_t kZeros = 0;
      // cuDNN fuses no attention for Turing.
      const cuda::Target target{
          .compute_capability = op.name() == "attention" && op.dtype() == DType::kFp16 ? 75 : 90,
          .cublas = reinterpret_cast<cublasLtHandle_t>(&handle),
          .zeros = &kZeros};
      return cuda::CudaPlanner(target).plan(request).candidates;
    }
    const cuda::OwnKernels kernels(nullptr, request.layout == LayoutChoice::kNhwc);
    return {visit_op(op, kernels)};
  }
  Candidate plan_reorder(const TensorSpec& tensor, const Layout& from,
                         const Layout& to) const override {
    return cuda::OwnKernels(nullptr, false).reorder(tensor, from, to);
  }
};

TEST(CublasOnCpu, GetsRandomMatmulsRight) {
  GpuOnCpu gpu;
  Dice dice(21);
  for (int trial = 0; trial < 300; ++trial) {
    const std::string fields = random_matmul(dice);
    EXPECT_EQ(try_op(gpu, *op_from(fields), LayoutChoice::kAuto), "") << fields;
  }
}

class KernelsOnCpu : public ::testing::TestWithParam<DType> {};

TEST_P(KernelsOnCpu, GetEverySampleLayerRightInBothLayouts) {
  GpuOnCpu gpu;
  for (const std::string& fields : sample_layers()) {
    const auto op = op_from(fields, GetParam());
    const bool is_cudnns = op->name().starts_with("conv") || op->name() == "grouped_dense" ||
                           dynamic_cast<const Recurrent*>(op.get()) != nullptr ||
                           (op->cost().macs > 0 && is_8_bit(GetParam())) ||
                           (op->name() == "attention" && GetParam() == DType::kBf16);
    if (is_cudnns || (is_8_bit(op->dtype()) && !op->has_8_bit_form())) continue;
    for (const LayoutChoice layout : {LayoutChoice::kNchw, LayoutChoice::kNhwc}) {
      EXPECT_EQ(try_op(gpu, *op, layout), "") << fields << " " << name_of(layout);
    }
  }
}

std::string dtype_name(const ::testing::TestParamInfo<DType>& test) { return name_of(test.param); }

INSTANTIATE_TEST_SUITE_P(Usual, KernelsOnCpu, ::testing::Values(DType::kFp32, DType::kFp16),
                         dtype_name);
INSTANTIATE_TEST_SUITE_P(Slow, KernelsOnCpu,
                         ::testing::Values(DType::kTf32, DType::kBf16, DType::kFp64, DType::kInt8,
                                           DType::kFp8),
                         dtype_name);

TEST(TransposeOnCpu, GetsRandomPermutationsRight) {
  GpuOnCpu gpu;
  Dice dice(11);
  for (int trial = 0; trial < 40; ++trial) {
    Shape shape(dice.between(2, 4));
    Shape axes(shape.size());
    std::iota(axes.begin(), axes.end(), 0);
    for (std::int64_t i = 0; i < std::ssize(shape); ++i) {
      shape[i] = dice.between(1, shape.size() == 2 ? 80 : 12);
      std::swap(axes[i], axes[dice.between(0, i)]);
    }
    const std::string fields =
        fmt::format("op: transpose, input: {}, axes: {}", Value(shape).text(), Value(axes).text());
    EXPECT_EQ(try_op(gpu, *op_from(fields), LayoutChoice::kAuto), "") << fields;
  }
}

TEST(GeneralKernelsOnCpu, GetRandomCopiesAndMapsRight) {
  GpuOnCpu gpu;
  Dice dice(14);
  for (int trial = 0; trial < 250; ++trial) {
    const std::string fields = random_general_layer(dice, 7);
    const auto op = op_from(fields, trial % 3 == 0 ? DType::kFp16 : DType::kFp32);
    EXPECT_EQ(try_op(gpu, *op, trial % 2 == 0 ? LayoutChoice::kNchw : LayoutChoice::kNhwc), "")
        << fields;
  }
}

// The longest lines take several runs of a sort, and several segments of a scan.
TEST(GeneralKernelsOnCpu, GetRandomRankingsAndIndexingRight) {
  GpuOnCpu gpu;
  Dice dice(18);
  for (int trial = 0; trial < 60; ++trial) {
    const std::string fields = random_data_layer(dice, 3500);
    const DType dtype = std::array{DType::kFp32, DType::kFp16, DType::kInt64}.at(trial % 3);
    EXPECT_EQ(try_op(gpu, *op_from(fields, dtype), LayoutChoice::kAuto), "")
        << fields << " " << name_of(dtype);
  }
}

TEST(OwnKernelsOnCpu, GetRandomPoolsRight) {
  GpuOnCpu gpu;
  Dice dice(15);
  for (int trial = 0; trial < 100; ++trial) {
    const std::string fields = fmt::format(
        "op: avg_pool, input: [2, 4, {}, 9], kernel: {}, stride: {}, dilation: {}, pad: [1, [0, "
        "1]], "
        "ceil: true, count_pad: {}",
        dice.between(5, 9), 2 + (trial % 2), 1 + (trial % 3), 1 + (trial / 7 % 2), trial % 5 > 0);
    EXPECT_EQ(try_op(gpu, *op_from(fields), trial < 50 ? LayoutChoice::kNchw : LayoutChoice::kNhwc),
              "")
        << fields;
  }
}

// Lengths around a pack, a warp and a block, in each way of walking a line.
TEST(OwnKernelsOnCpu, GetRandomNormsAndReductionsRight) {
  GpuOnCpu gpu;
  Dice dice(16);
  const auto size = [&](int largest_power) {
    return std::max<std::int64_t>(1, (1 << dice.between(0, largest_power)) + dice.between(-1, 1));
  };
  for (int trial = 0; trial < 70; ++trial) {
    const std::int64_t groups = dice.between(1, 4);
    const Shape shape{dice.between(1, 2), groups * size(3), size(5), size(3)};
    const std::int64_t axis = dice.between(1, 3);
    const std::array kinds{fmt::format("group_norm, groups: {}", groups),
                           fmt::format("layer_norm, axis: {}", axis),
                           fmt::format("rms_norm, axis: {}", axis),
                           fmt::format("softmax, axis: {}", axis),
                           fmt::format("l2_normalize, axis: {}", axis),
                           fmt::format("reduce_mean, axis: [{}, 3]", axis - 1),
                           std::string("max_pool, global: true")};
    const std::string fields =
        fmt::format("input: {}, op: {}", Value(shape).text(), kinds.at(trial % kinds.size()));
    const auto op = op_from(fields, std::array{DType::kFp16, DType::kFp32}.at(dice.between(0, 1)));
    EXPECT_EQ(try_op(gpu, *op, trial % 2 == 0 ? LayoutChoice::kNchw : LayoutChoice::kNhwc), "")
        << fields << " " << name_of(op->dtype());
  }
}

struct HardShape {
  const char* name;
  const char* fields;
  LayoutChoice layout = LayoutChoice::kNhwc;
};

class HardShapes : public ::testing::TestWithParam<HardShape> {};

// Each has a pack for every thread of a block on each of an H100's multiprocessors.
TEST_P(HardShapes, FillAnH100AndMoveSixteenBytesAtATime) {
  GpuOnCpu gpu;
  const auto op = op_from(GetParam().fields, DType::kBf16);
  const BoundLayer layer(gpu, *op, gpu.planner().favourite(*op, GetParam().layout));
  gpu_double::State& state = gpu_double::state();
  state.bytes_in_vectors = 0;
  layer.kernel()();
  // A norm reads its data twice.
  const bool is_norm = op->output().elements() == op->input().elements();
  const std::int64_t moved = ((is_norm ? 2 : 1) * op->input().bytes()) + op->output().bytes();
  EXPECT_GE(state.bytes_in_vectors, moved * 99 / 100);

  state.captured.emplace();
  layer.kernel()();
  const auto launches =
      std::exchange(state.captured, std::nullopt).value_or(std::vector<gpu_double::Launch>());
  EXPECT_GE(launches.at(0).blocks, 132);
  if (is_norm) {
    EXPECT_GE(launches.back().blocks, 132);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Slow, HardShapes,
    ::testing::Values(
        HardShape{"global_pool", "op: avg_pool, input: [1, 96, 56, 56], global: true"},
        HardShape{"global_pool_nchw", "op: avg_pool, input: [1, 192, 56, 56], global: true",
                  LayoutChoice::kNchw},
        HardShape{"instance_norm", "op: instance_norm, input: [1, 64, 72, 72]"},
        HardShape{"narrow_groups", "op: group_norm, input: [1, 320, 32, 32], groups: 32"},
        HardShape{"one_group", "op: group_norm, input: [1, 8, 200, 200], groups: 1",
                  LayoutChoice::kNchw},
        HardShape{"long_sums", "op: reduce_sum, input: [2, 200001], axis: 1"},
        HardShape{"row_maxima", "op: reduce_max, input: [600, 512], axis: 1"},
        HardShape{"column_means", "op: reduce_mean, input: [5000, 64], axis: 0"},
        HardShape{"long_softmax", "op: softmax, input: [160, 2048]"},
        HardShape{"vocabulary_softmax", "op: softmax, input: [6, 50257]"},
        HardShape{"short_rows", "op: rms_norm, input: [4800, 64]"},
        HardShape{"short_odd_rows", "op: layer_norm, input: [3600, 81]"}),
    [](const auto& test) { return test.param.name; });

// The kernels whose threads cooperate. With more tiles than blocks, shared memory is reused.
TEST(GeneralKernelsOnCpu, KeepThreadsInStep) {
  GpuOnCpu gpu;
  for (const char* fields :
       {"op: transpose, input: [130, 70], axes: [1, 0]",
        "op: softmax, input: [30, 70]",
        "op: softmax, input: [4, 3300]",
        "op: softmax, input: [2, 5, 70], axis: 1",
        "op: layer_norm, input: [9, 768]",
        "op: group_norm, input: [2, 8, 20, 20], groups: 2",
        "op: layer_norm, input: [40, 9]",
        "op: softmax, input: [2, 5001]",
        "op: reduce_sum, input: [130, 131]",
        "op: reduce_max, input: [600, 70], axis: 0",
        "op: nms, input: [1, 400, 6], top_k: 300, valid_share: 1",
        "op: sort, input: [2, 2100]",
        "op: argmax, input: [2, 9001]",
        "op: cumsum, input: [2, 2100]",
        "op: cumsum, input: [70, 5], axis: 0",
        "op: reduce_log_sum_exp, input: [9, 300], axis: 1",
        "op: non_max_suppression, input: [[1, 300, 4], [1, 4, 300]], top_k: 20",
        "op: add_rms_norm, input: [[9, 768], [9, 768]]",
        "op: rotary, input: [1, 9, 512], heads: 2, key_heads: 1, norm: true",
        "op: attention, input: [[1, 2, 5, 8], [1, 1, 300, 8], [1, 1, 300, 8]], sinks: true"}) {
    EXPECT_EQ(try_op(gpu, *op_from(fields), LayoutChoice::kAuto), "") << fields;
  }
}

}  // namespace
}  // namespace layer_bench::testing
