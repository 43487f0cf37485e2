#include "counters/prediction/workload.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "layers/ops/op_table.h"
#include "layers/ops/visit.h"

namespace layer_bench {
namespace {

using enum KernelFamily;
using Workloads = std::vector<Workload>;

constexpr std::int64_t kVectorBytes = 16;
constexpr double kSumBytes = 4;

double real(std::int64_t count) { return static_cast<double>(count); }
double tiles_in(double size, double tile) { return std::ceil(size / tile); }
double padded(double size, double tile) { return tile * tiles_in(size, tile); }

// Matrices of `rows` × `depth`, each times one of `depth` × `columns`.
struct Products {
  Shape rows;  // of each matrix of a batch
  double batches = 1;
  double columns = 0;
  double depth = 0;
  double element_bytes = 0;
};

void add_tilings(const Products& products, double scratch_bytes, std::vector<Tiling>& tilings) {
  constexpr double kStepsOfATile = 32;
  constexpr std::array<std::pair<double, double>, 9> kTiles{{{256, 128},
                                                             {128, 256},
                                                             {128, 128},
                                                             {128, 64},
                                                             {64, 128},
                                                             {64, 64},
                                                             {32, 64},
                                                             {16, 128},
                                                             {16, 32}}};
  const double outputs = products.batches * products.columns *
                         real(std::reduce(products.rows.begin(), products.rows.end()));
  for (const auto& [height, width] : kTiles) {
    double blocks = 0;
    for (const std::int64_t rows : products.rows) blocks += tiles_in(real(rows), height);
    blocks *= products.batches * tiles_in(products.columns, width);
    for (const double splits : {1, 2, 4, 8, 16}) {
      const double steps = padded(products.depth / splits, kStepsOfATile);
      tilings.push_back(
          {.blocks = blocks * splits,
           .mean_steps = steps,
           .most_steps = steps,
           .flops_per_step = 2 * height * width,
           .bytes_per_step = (height + width) * products.element_bytes,
           .scratch_bytes = scratch_bytes + (splits > 1 ? splits * outputs * kSumBytes : 0)});
    }
  }
}

// Winograd's F(tile × tile, 3 × 3) makes one product of each point of a transformed tile. With
// tiles of 2 only the weights' transform goes through memory.
void add_winograd_tilings(const Conv& conv, std::vector<Tiling>& tilings) {
  const auto& axes = conv.window().axes();
  const auto is_plain = [](const WindowAxis& axis) { return axis.kernel == 3 && axis.stride == 1; };
  if (axes.size() != 2 || conv.groups() > 1 || !std::ranges::all_of(axes, is_plain)) return;
  const double depth = real(conv.input().shape[1]);
  const double columns = real(conv.output().shape[1]);
  const double size = real(bytes_per_element(conv.dtype()));
  for (const std::int64_t tile : {2, 4}) {
    const double points = real((tile + 2) * (tile + 2));
    const std::int64_t rows = conv.input().shape[0] * divide_rounding_up(axes[0].output, tile) *
                              divide_rounding_up(axes[1].output, tile);
    const double transformed = (depth * columns) + (tile == 2 ? 0 : real(rows) * (depth + columns));
    add_tilings({{rows}, points, columns, depth, size}, 2 * points * transformed * size, tilings);
  }
}

// Flash attention. The queries of the heads that share their keys are the rows of one tile.
std::vector<Tiling> attention_tilings(const Attention& op) {
  constexpr double kKeysOfATile = 64;
  constexpr double kDepthOfATile = 32;
  const Shape scores = op.scores_shape();
  const double queries = real(scores[2]);
  const double group = real(scores[1] / op.key_heads());
  const double depths = padded(real(op.input().shape[3]), kDepthOfATile) +
                        padded(real(op.output().shape[3]), kDepthOfATile);
  const Cost cost = op.cost();
  const double keys = real(cost.macs) / real(op.output().elements() + op.input().elements());
  const double mean_band = keys * real(cost.needed_flops) / real(cost.flops);
  const bool has_window = op.window() > 0 && real(op.window()) < keys;
  const double key_bytes =
      real((op.input().shape[3] + (op.has(Attention::kValues) ? op.output().shape[3] : 0)) *
           bytes_per_element(op.dtype()));
  std::vector<Tiling> tilings;
  for (const double height : {16, 64, 128}) {
    const double later = std::min(queries, tiles_in(height, group)) - 1;  // queries of one tile
    const double widest = has_window ? std::min(keys, real(op.window()) + later) : keys;
    const double mean = std::min(widest, mean_band + (has_window ? later : later / 2));
    for (const double splits : {1, 2, 4, 8, 16, 64}) {
      const double most_steps = padded(widest / splits, kKeysOfATile);
      tilings.push_back(
          {.blocks = real(scores[0] * op.key_heads()) * tiles_in(queries * group, height) * splits,
           .mean_steps = std::min(most_steps, (mean / splits) + (kKeysOfATile / 2)),
           .most_steps = most_steps,
           .flops_per_step = 2 * height * depths,
           .bytes_per_step = key_bytes,
           .scores_per_step = height,
           .scratch_bytes = splits > 1 ? splits * real(op.output().elements()) * kSumBytes : 0});
    }
  }
  return tilings;
}

bool has_16_bits(DType dtype) { return dtype == DType::kFp16 || dtype == DType::kBf16; }

struct Describing {
  const Op& whole;  // with any steps that are fused into it
  EngineTraits engine;

  Workload moving(KernelFamily family, bool is_stand_in = false) const {
    const Cost cost = whole.cost();
    return {.family = family,
            .is_stand_in = is_stand_in,
            .math_type = whole.dtype(),
            .read_bytes = real(cost.needed_bytes - cost.write_bytes),
            .write_bytes = real(cost.write_bytes)};
  }

  // `widths` are those of the tensors' innermost dimensions. The square root is what two unaligned
  // products on an H100 came to.
  Workloads multiplying(KernelFamily family, const Products& products, const Shape& widths) const {
    const DType dtype = whole.dtype();
    const bool is_fp8 = dtype == DType::kFp8 && family == kProduct;
    if (dtype != DType::kFp32 && dtype != DType::kTf32 && !has_16_bits(dtype) && !is_fp8) return {};
    Workload work = moving(is_fp8 ? kProductFp8 : family, is_fp8 || dtype == DType::kTf32);
    std::int64_t alignment = kVectorBytes;
    for (const std::int64_t width : widths) {
      if (width > 1) alignment = std::gcd(alignment, width * bytes_per_element(dtype));
    }
    if (dtype != DType::kFp32) work.slowdown = std::sqrt(real(kVectorBytes / alignment));
    work.is_stand_in |= work.slowdown > 1;
    if (family == kProductFp32 || family == kBatchedProductFp32) {
      constexpr std::int64_t kMostRowsOfAGemv = 8;  // which only streams its matrix
      work.is_extrapolated = products.rows.front() < (family == kProductFp32 ? 512 : 64);
      if (products.rows.front() <= kMostRowsOfAGemv) return {work};
    }
    add_tilings(products, 0, work.tilings);
    return {work};
  }

  bool is_fp32() const { return whole.dtype() == DType::kFp32; }
  double size() const { return real(bytes_per_element(whole.dtype())); }

  Workloads operator()(const Dense& op) const {
    Workloads works =
        multiplying(is_fp32() ? kProductFp32 : kProduct,
                    {{op.rows()}, 1, real(op.channels()), real(op.in_channels()), size()},
                    {op.in_channels(), op.channels()});
    for (Workload& work : works) work.adds_bias = op.has_bias();
    return works;
  }

  Workloads operator()(const Matmul& op) const {
    const Shape& second = op.inputs()[1].shape;
    const std::int64_t matrices = op.output().elements() / op.rows() / op.columns();
    const bool is_batched = product(second) > op.depth() * op.columns();
    const KernelFamily in_fp32 = is_batched ? kBatchedProductFp32 : kProductFp32;
    Workloads works = multiplying(is_fp32() ? in_fp32 : kProduct,
                                  {{is_batched ? op.rows() : matrices * op.rows()},
                                   is_batched ? real(matrices) : 1,
                                   real(op.columns()),
                                   real(op.depth()),
                                   size()},
                                  {op.input().shape.back(), second.back(), op.columns()});
    for (Workload& work : works) work.is_stand_in |= is_batched && !is_fp32();
    return works;
  }

  Workloads operator()(const DenseGradient& op) const { return (*this)(op.product()); }

  // Only products that multiply in the weights' format have been measured.
  Workloads operator()(const PackedDense& op) const {
    const Packing& packing = *op.packing();
    if (!engine.quantizes_activations || packing.is_mx()) return {};
    const KernelFamily in_fp8 = packing.depth_groups() > 1 ? kProductFp8Blocks : kProductFp8;
    Workload work = moving(packing.has_4_bits() ? kProductFp4 : in_fp8);
    const double narrow = packing.has_4_bits() ? 0.5 : 1;
    work.math_type = DType::kFp8;
    work.is_fp4 = packing.has_4_bits();
    work.quantizing_bytes = real(op.input().elements()) * (size() + narrow);
    work.read_bytes -= real(op.input().elements()) * (size() - narrow);
    add_tilings({{op.rows()}, 1, real(packing.channels), real(packing.depth), narrow}, 0,
                work.tilings);
    return {work};
  }

  Workloads operator()(const GroupedDense& op) const {
    if (op.packing() != nullptr || !has_16_bits(op.dtype())) return {};
    Shape rows(op.used_experts());
    std::adjacent_difference(op.starts().begin() + 1, op.starts().end(), rows.begin());
    const Shape widths{op.input().shape.back(), op.output().shape.back()};
    return multiplying(kGroupedProduct, {rows, 1, real(widths[1]), real(widths[0]), size()},
                       widths);
  }

  // An implicit product, for each group. Tensor cores take the channels in whole vectors.
  Workloads operator()(const Conv& op) const {
    const std::int64_t depth = op.weights().shape[1];
    const std::int64_t channels = op.output().shape[1];
    const double taps = real(op.weights().elements() / channels / depth);
    if (depth == 1 && op.groups() > 1) return sliding(taps, has_16_bits(op.dtype()));
    const double held = is_fp32() ? real(depth) : padded(real(depth), kVectorBytes / size());
    Workloads works = multiplying(is_fp32() ? kConvFp32 : kConv,
                                  {{op.output().elements() / channels},
                                   real(op.groups()),
                                   real(channels / op.groups()),
                                   held * taps,
                                   size()},
                                  {depth});
    for (Workload& work : works) {
      work.is_stand_in |= op.groups() > 1;
      if (engine.is_transform.value_or(is_fp32())) add_winograd_tilings(op, work.tilings);
    }
    return works;
  }

  // Each output comes from a window of one channel.
  Workloads sliding(double taps, bool is_stand_in) const {
    constexpr double kOutputsOfABlock = 1024;
    if (is_8_bit(whole.dtype()) || whole.dtype() == DType::kFp64) return {};
    Workload work = moving(kDepthwiseConv, is_stand_in);
    work.math_type = DType::kFp32;
    work.tilings = {{.blocks = tiles_in(real(whole.output().elements()), kOutputsOfABlock),
                     .mean_steps = taps,
                     .most_steps = taps,
                     .flops_per_step = 2 * kOutputsOfABlock}};
    return {work};
  }

  Workloads operator()(const Pool& op) const {
    if (op.is_global() && op.dtype() != DType::kFp64) return {moving(kNorm, true)};
    double taps = 1;
    for (const WindowAxis& axis : op.window().axes()) taps *= real(axis.kernel);
    return sliding(taps, true);
  }

  Workloads operator()(const Fused& op) const { return visit_head(op, *this); }

  static Workloads in_turn(const std::vector<std::shared_ptr<const Op>>& steps) {
    Workloads all;
    for (const auto& step : steps) {
      const Workloads own = workloads_of(*step, {});
      if (own.empty() && !step->is_view()) return {};
      all.insert(all.end(), own.begin(), own.end());
    }
    return all;
  }

  Workloads operator()(const Einsum& op) const {
    std::vector<std::shared_ptr<const Op>> steps;
    std::ranges::transform(op.steps(), std::back_inserter(steps), &Einsum::Step::op);
    return in_turn(steps);
  }

  // No library fuses it outside 16 bits. Unfused, it is two products around a softmax.
  Workloads operator()(const Attention& op) const {
    const Shape all = op.scores_shape();
    if (!has_16_bits(op.dtype()) || engine.name.find("attention_weights") != std::string::npos) {
      const std::int64_t matrices = all[0] * op.key_heads();
      const std::int64_t rows = all[1] / op.key_heads() * all[2];
      const std::int64_t depth = op.input().shape[3];
      const Shape scores{matrices, rows, all[3]};
      return in_turn(
          {op_on("matmul", {{matrices, rows, depth}, {matrices, depth, all[3]}}, op.dtype()),
           op_on("softmax", {scores}, op.dtype()),
           op_on("matmul", {scores, {matrices, all[3], op.output().shape[3]}}, op.dtype())});
    }
    Workload work = moving(all[2] == 1 && all[3] > 1 ? kDecodeAttention : kPrefillAttention,
                           op.has(Attention::kMask) || !op.has(Attention::kValues));
    work.tilings = attention_tilings(op);
    return {work};
  }

  // A few long rows leave most of a GPU idle, and none such has been measured.
  Workloads along_rows(KernelFamily family, bool is_stand_in) const {
    constexpr std::int64_t kLongestMeasured = 16384;
    constexpr std::int64_t kRowsThatFillAGpu = 64;
    const std::int64_t length = whole.input().shape.back();
    if (whole.dtype() == DType::kFp64 ||
        (length > kLongestMeasured && whole.input().elements() < kRowsThatFillAGpu * length)) {
      return {};
    }
    Workload work = moving(family, is_stand_in);
    work.line_bytes = real(length) * size();
    return {work};
  }
  Workloads operator()(const RowNorm& /*op*/) const { return along_rows(kNorm, false); }
  Workloads operator()(const AddRmsNorm& /*op*/) const { return along_rows(kNorm, true); }
  Workloads operator()(const Normalize& op) const {
    return along_rows(op.name().ends_with("softmax") ? kSoftmax : kNorm, op.name() != "softmax");
  }

  template <class Other>
  Workloads operator()(const Other& /*op*/) const {
    if (whole.dtype() == DType::kFp64) return {};
    if (OpTypes<Gated, Rotary>::kHas<Other>) return {moving(kDecoderMap)};
    if (OpTypes<GroupNorm, Reduce>::kHas<Other>) return {moving(kNorm, true)};
    if (OpTypes<Elementwise, Relu>::kHas<Other>) return {moving(kMap)};
    if (OpTypes<Arange, BatchNorm, Bias, Cast, Concat, Cyclic, Expand, Gather, Pad, Reorder, Resize,
                Slice, Split, Transpose, Triangle, Upsample>::kHas<Other>) {
      return {moving(kMap, true)};
    }
    return {};
  }
};

}  // namespace

std::vector<Workload> workloads_of(const Op& op, const EngineTraits& engine) {
  return visit_op(op, Describing{op, engine});
}

}  // namespace layer_bench
