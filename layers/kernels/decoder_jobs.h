#pragma once

#include <cstdint>

#include "layers/kernels/portable.h"
#include "layers/ops/decoder_ops.h"

// The work of the kernels between a language model's products, with the parts of it that are the
// same code on a CPU and on a GPU.
namespace layer_bench {

// See Rotary. A vector is the features of one head of one token.
struct Rotation {
  // Where a vector comes from and goes to, in elements.
  struct Route {
    int kind;  // 0 for a query, 1 for a key and 2 for a value, which is also its output
    std::int64_t source;
    std::int64_t target;
    std::int64_t first_angle;
  };

  LB_PORTABLE Route route_of(std::int64_t vector) const {
    const std::int64_t of_a_token = heads + (2 * key_heads);
    const std::int64_t sequence = quotient(vector, of_a_token * tokens);
    const std::int64_t rest = vector - (sequence * of_a_token * tokens);
    const std::int64_t outer = quotient(rest, has_heads_second ? tokens : of_a_token);
    const std::int64_t token = has_heads_second ? rest - (outer * tokens) : outer;
    Route route{0, vector * features, vector * features,
                ((has_angles_by_sequence ? sequence * tokens : 0) + token) * (depth / 2)};
    if (key_heads == 0) return route;
    std::int64_t head = rest - (token * of_a_token);
    if (head >= heads) {
      route.kind = head < heads + key_heads ? 1 : 2;
      head -= heads + ((route.kind - 1) * key_heads);
    }
    const std::int64_t all = route.kind == 0 ? heads : key_heads;
    route.target = ((((sequence * all) + head) * tokens) + token) * features;
    return route;
  }

  DType dtype = DType::kFp32;
  std::int64_t vectors = 0;
  std::int64_t tokens = 0;
  std::int64_t heads = 0;
  std::int64_t key_heads = 0;
  std::int64_t features = 0;
  std::int64_t depth = 0;
  bool has_heads_second = false;
  bool has_angles_by_sequence = false;
  bool is_interleaved = false;
  bool has_norm = false;
  double epsilon = 0;
};

// See Gated. All but the exact GELU are `gate / (1 + exp(exponent_of(gate)))`.
struct Gating {
  template <class Real>
  LB_PORTABLE Real gate_of(Real given) const {
    return limit > 0 && given > static_cast<Real>(limit) ? static_cast<Real>(limit) : given;
  }
  template <class Real>
  LB_PORTABLE Real factor_of(Real given) const {
    const auto bound = static_cast<Real>(limit);
    return limit > 0 ? clamped(given, -bound, bound) + 1 : given;
  }
  template <class Real>
  LB_PORTABLE Real exponent_of(Real gate) const {
    if (activation == Gated::Activation::kGeluTanh) {
      return -kGeluScale<Real> * (gate + (kGeluCubic<Real> * gate * gate * gate));
    }
    return -gate * static_cast<Real>(limit > 0 ? 1.702 : 1);
  }

  DType dtype = DType::kFp32;
  Gated::Activation activation = Gated::Activation::kSilu;
  float limit = 0;
  std::int64_t rows = 0;
  std::int64_t width = 0;  // of the output
};

// See AddRmsNorm.
struct ResidualNorm {
  DType dtype = DType::kFp32;
  std::int64_t rows = 0;
  std::int64_t length = 0;
  double epsilon = 0;
};

// Turns some rows of attention's products into its weights, in place. The inputs are the mask, the
// sinks and each sequence's number of keys, and each may be null.
struct AttentionWeights {
  struct Row {
    std::int64_t head;
    std::int64_t begin;  // of the keys that it sees
    std::int64_t end;
    std::int64_t mask_start;
  };

  // `row` counts from the first of this job.
  LB_PORTABLE Row row_at(std::int64_t row, const std::int32_t* key_counts) const {
    const std::int64_t matrix = quotient(first_row + row, queries);
    const std::int64_t query = first_row + row - (matrix * queries);
    const std::int64_t sequence = quotient(matrix, heads);
    const std::int64_t head = matrix - (sequence * heads);
    const std::int64_t length = key_counts == nullptr ? keys : key_counts[sequence];
    const std::int64_t end =
        is_causal ? query + 1 + (aligns_at_end ? length - queries : 0) : length;
    return {head, window > 0 && end > window ? end - window : 0, end < length ? end : length,
            (sequence * mask_strides[0]) + (head * mask_strides[1]) + (query * mask_strides[2])};
  }

  DType dtype = DType::kFp32;
  double scale = 1;
  double softcap = 0;
  std::int64_t first_row = 0;
  std::int64_t rows = 0;
  std::int64_t heads = 0;
  std::int64_t queries = 0;
  std::int64_t keys = 0;
  bool is_causal = false;
  bool aligns_at_end = false;
  std::int64_t window = 0;
  std::int64_t mask_strides[4] = {};  // NOLINT(modernize-avoid-c-arrays): it travels to a GPU
};

// From pages × heads × a page to sequences × heads × all their pages, by the second input's table.
struct PageGather {
  // A run is one head's part of one page.
  LB_PORTABLE std::int64_t source_of_run(std::int64_t run, const std::int32_t* table) const {
    const std::int64_t matrix = quotient(run, pages_of_a_sequence);
    const std::int64_t sequence = quotient(matrix, heads);
    const std::int64_t page =
        table[(sequence * pages_of_a_sequence) + run - (matrix * pages_of_a_sequence)];
    return (page * heads) + matrix - (sequence * heads);
  }

  std::int64_t runs = 0;
  std::int64_t heads = 0;
  std::int64_t pages_of_a_sequence = 0;
  std::int64_t bytes_of_a_run = 0;
};

}  // namespace layer_bench
