#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "layers/ops/op.h"
#include "support/named_enum.h"

// What a layer asks of a GPU, in terms that hold for any GPU.
namespace layer_bench {

// The kernels that share one set of a GPU's constants.
enum class KernelFamily : std::uint8_t {
  kProduct,
  kProductFp32,
  kBatchedProductFp32,
  kGroupedProduct,
  kProductFp8,
  kProductFp8Blocks,
  kProductFp4,
  kConv,
  kConvFp32,
  kDepthwiseConv,
  kPrefillAttention,
  kDecodeAttention,
  kNorm,
  kSoftmax,
  kDecoderMap,  // rotary embeddings and gated activations
  kMap
};
inline EnumWords words_of(KernelFamily /*enum*/) {
  return {"family of kernels",
          {"product", "product_fp32", "batched_product_fp32", "grouped_product", "product_fp8",
           "product_fp8_blocks", "product_fp4", "conv", "conv_fp32", "depthwise_conv",
           "prefill_attention", "decode_attention", "norm", "softmax", "decoder_map", "map"}};
}

// One way to divide the work into thread blocks. Each block loops over steps: the depth of a
// product, or the keys of attention.
struct Tiling {
  double blocks = 0;
  double mean_steps = 0;
  double most_steps = 0;
  double flops_per_step = 0;
  double bytes_per_step = 0;   // that a block loads
  double scores_per_step = 0;  // that go through a softmax
  // That further kernels move: the partial sums of a split depth, or Winograd's transforms.
  double scratch_bytes = 0;
};

struct Workload {
  KernelFamily family = KernelFamily::kMap;
  bool is_stand_in = false;  // the family's constants were fitted to kernels that only resemble it
  bool is_extrapolated = false;  // the published times have no shape as small
  DType math_type = DType::kFp32;
  bool is_fp4 = false;  // its math type is then fp8, at the GPU's speed-up
  bool adds_bias = false;
  double read_bytes = 0;
  double write_bytes = 0;
  double line_bytes = 0;        // of each row that a norm or a softmax reads twice
  double quantizing_bytes = 0;  // that the rounding of its activations moves
  double slowdown = 1;          // of rows that cannot be loaded 16 bytes at a time
  // The library is taken to choose the fastest. With none, the kernel only moves its bytes.
  std::vector<Tiling> tilings;
};

// What is known of the engine that runs a layer.
struct EngineTraits {
  std::optional<bool> is_transform;  // Winograd or FFT; unknown if the libraries cannot plan
  bool quantizes_activations = false;
  std::string name;  // empty if unknown
};

// One for each of the layer's kernels. Empty if nothing like it has been measured.
std::vector<Workload> workloads_of(const Op& op, const EngineTraits& engine);

}  // namespace layer_bench
