#include "layers/kernels/unfused_attention.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "layers/ops/copies.h"
#include "layers/ops/matmul.h"

namespace layer_bench {
namespace {

using enum Attention::Part;

AttentionWeights weights_job_of(const Attention& op) {
  const Shape scores = op.scores_shape();
  AttentionWeights job{.dtype = op.dtype(),
                       .scale = op.scale(),
                       .softcap = op.softcap(),
                       .heads = scores[1],
                       .queries = scores[2],
                       .keys = scores[3],
                       .is_causal = op.is_causal(),
                       .aligns_at_end = op.aligns_at_end(),
                       .window = op.window()};
  const Shape mask = op.has(kMask) ? op.operand(kMask).shape : Shape{1};
  std::ranges::copy(broadcast_strides(mask, row_major_strides(mask), scores.size()),
                    std::begin(job.mask_strides));
  return job;
}

// The queries of the heads that share their keys are the rows of one matrix. A chunk is several
// whole matrices, or some rows of one.
class UnfusedAttention {
 public:
  UnfusedAttention(const Attention& op, const Planner& planner,
                   std::shared_ptr<const DecoderKernels> kernels, std::int64_t most_score_bytes)
      : op_(op),
        kernels_(std::move(kernels)),
        size_(bytes_per_element(op.dtype())),
        keys_(op.scores_shape()[3]),
        depth_(op.input().shape[3]),
        value_depth_(op.has(kValues) ? op.output().shape[3] : depth_),
        matrices_(op.input().shape[0] * op.key_heads()),
        rows_(op.input().elements() / depth_ / matrices_),
        rows_of_a_chunk_(std::clamp<std::int64_t>(most_score_bytes / size_ / keys_, 1, rows_)),
        matrices_of_a_chunk_(
            std::clamp<std::int64_t>(most_score_bytes / size_ / keys_ / rows_, 1, matrices_)) {
    for (const std::int64_t matrices : {matrices_of_a_chunk_, matrices_ % matrices_of_a_chunk_}) {
      for (const std::int64_t rows : {rows_of_a_chunk_, rows_ % rows_of_a_chunk_}) {
        if (matrices * rows > 0) {
          products_[{matrices, rows}] = plan_products(planner, matrices, rows);
        }
      }
    }
    const auto room_for = [&](std::int64_t bytes) {
      return std::exchange(rest_, checked_add(rest_, aligned_bytes(bytes)));
    };
    room_for(matrices_of_a_chunk_ * rows_of_a_chunk_ * keys_ * size_);
    if (op.page_size() > 0) {
      dense_keys_ = room_for(op.operand(kKeys).bytes());
      dense_values_ = op.has(kValues) ? room_for(op.operand(kValues).bytes()) : dense_keys_;
    }
    if (value_depth_ == op.output().shape[3]) return;
    const TensorSpec wide{{matrices_ * rows_, depth_}, op.dtype()};
    wide_output_ = room_for(wide.bytes());
    narrowing_ =
        planner.favourite(Slice({{wide}}, Attributes({{"axis", 1}, {"end", op.output().shape[3]}})),
                          LayoutChoice::kNchw);
  }

  Candidate described() const {
    const Products& largest = products_.rbegin()->second;
    Candidate candidate = plain_candidate(
        op_, {largest.scores.engine(), "layer_bench:attention_weights", largest.mixing.engine()});
    if (op_.page_size() > 0) candidate.kernels.emplace_back("layer_bench:pages");
    if (narrowing_) candidate.kernels.push_back(narrowing_->engine());
    candidate.is_own = true;
    for (const auto& [sizes, products] : products_) {
      for (const Candidate* step : {&products.scores, &products.mixing}) {
        candidate.is_reference |= step->is_reference;
        candidate.roundings = std::max(candidate.roundings, step->roundings);
        candidate.workspace_bytes = std::max(candidate.workspace_bytes, step->workspace_bytes);
      }
    }
    candidate.workspace_bytes = checked_add(candidate.workspace_bytes, rest_);
    return candidate;
  }

  Kernel bind(const Binding& all) const {
    auto* workspace = static_cast<std::byte*>(all.workspace);
    const auto input = [&](Attention::Part part) {
      return op_.has(part) ? static_cast<const std::byte*>(all.inputs[op_.place_of(part)])
                           : nullptr;
    };
    std::vector<Kernel> steps;
    const auto in_order = [&](Attention::Part part, std::int64_t room) -> const std::byte* {
      if (op_.page_size() == 0) return input(part);
      const Shape& shape = op_.operand(part).shape;
      steps.push_back(launcher(
          PageGather{shape[0] * shape[1], shape[1], keys_ / shape[2], shape[2] * shape[3] * size_},
          {{input(part), input(kPageTable)}, {workspace + room}}));
      return workspace + room;
    };
    const std::byte* keys = in_order(kKeys, dense_keys_);
    const std::byte* values = op_.has(kValues) ? in_order(kValues, dense_values_) : keys;
    auto* output = narrowing_ ? workspace + wide_output_ : static_cast<std::byte*>(all.outputs[0]);
    AttentionWeights job = weights_job_of(op_);
    for (; job.first_row < matrices_ * rows_; job.first_row += job.rows) {
      const auto [matrix, row] = std::div(job.first_row, rows_);
      const std::int64_t matrices = std::min(matrices_of_a_chunk_, matrices_ - matrix);
      const std::int64_t rows = std::min(rows_of_a_chunk_, rows_ - row);
      const Products& products = products_.at({matrices, rows});
      job.rows = matrices * rows;
      steps.push_back(products.scores.bind({{input(kQueries) + (job.first_row * depth_ * size_),
                                             keys + (matrix * keys_ * depth_ * size_)},
                                            {workspace},
                                            workspace + rest_}));
      steps.push_back(
          launcher(job, {{input(kMask), input(kSinks), input(kKeyCounts)}, {workspace}}));
      steps.push_back(
          products.mixing.bind({{workspace, values + (matrix * keys_ * value_depth_ * size_)},
                                {output + (job.first_row * value_depth_ * size_)},
                                workspace + rest_}));
    }
    if (narrowing_) steps.push_back(narrowing_->bind({{output}, all.outputs}));
    return in_turn(std::move(steps));
  }

 private:
  struct Products {
    Candidate scores;
    Candidate mixing;
  };

  Products plan_products(const Planner& planner, std::int64_t matrices, std::int64_t rows) const {
    const auto tensor = [&](std::int64_t height, std::int64_t width) {
      return Operand{{{matrices, height, width}, op_.dtype()}};
    };
    const bool is_whole = matrices == matrices_ && rows == rows_;
    const std::int64_t alignment =
        is_whole ? kBufferAlignment
                 : std::gcd(kBufferAlignment, std::gcd(depth_, value_depth_) * size_);
    return {planner.favourite(Matmul({tensor(rows, depth_), tensor(keys_, depth_)},
                                     Attributes({{"transpose_b", true}})),
                              LayoutChoice::kNchw, alignment),
            planner.favourite(
                Matmul({tensor(rows, keys_), tensor(keys_, value_depth_)}, Attributes({})),
                LayoutChoice::kNchw, alignment)};
  }

  Kernel launcher(const auto& job, const Binding& binding) const {
    return [kernels = kernels_, job, binding] { kernels->launch(job, binding); };
  }

  Attention op_;
  std::shared_ptr<const DecoderKernels> kernels_;
  std::int64_t size_;  // of an element
  std::int64_t keys_;
  std::int64_t depth_;
  std::int64_t value_depth_;  // latent attention mixes whole keys, and then takes their starts
  std::int64_t matrices_;
  std::int64_t rows_;
  std::int64_t rows_of_a_chunk_;
  std::int64_t matrices_of_a_chunk_;
  std::map<std::pair<std::int64_t, std::int64_t>, Products> products_;  // by matrices and rows
  std::optional<Candidate> narrowing_;
  // Where these start in the workspace, after the scores.
  std::int64_t dense_keys_ = 0;
  std::int64_t dense_values_ = 0;
  std::int64_t wide_output_ = 0;
  std::int64_t rest_ = 0;
};

}  // namespace

Candidate plan_unfused_attention(const Attention& op, const Planner& planner,
                                 const std::shared_ptr<const DecoderKernels>& kernels,
                                 std::int64_t most_score_bytes) {
  const auto steps =
      std::make_shared<const UnfusedAttention>(op, planner, kernels, most_score_bytes);
  Candidate candidate = steps->described();
  candidate.bind = std::bind_front(&UnfusedAttention::bind, steps);
  return candidate;
}

}  // namespace layer_bench
