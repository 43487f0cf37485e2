#include "layers/kernels/composites.h"

#include <algorithm>

#include "layers/ops/matmul.h"
#include "layers/ops/norms.h"

namespace layer_bench {
namespace {

using enum Attention::Input;

Masking masking_of(const Attention& op) {
  const Shape scores = op.scores_shape();
  const Shape mask = op.has_mask() ? op.shape_of(kMask) : Shape{1};
  const Shape strides = broadcast_strides(mask, row_major_strides(mask), scores.size());
  return {.dtype = op.dtype(),
          .scale = op.scale(),
          .is_causal = op.is_causal(),
          .queries = scores[2],
          .keys = scores[3],
          .has_mask = mask.back() > 1,  // what a whole row shares, the softmax takes off again
          .mask_rows = strided_copy_of(op.dtype(), {scores.begin(), scores.end() - 1}, strides)};
}

std::int64_t aligned_bytes(const TensorSpec& tensor) {
  return divide_rounding_up(tensor.bytes(), kBufferAlignment) * kBufferAlignment;
}

}  // namespace

std::vector<Candidate> followed_by(const Candidate& next, std::vector<Candidate> candidates) {
  for (Candidate& candidate : candidates) {
    const std::size_t operand = candidate.inputs.size();
    candidate.kernels.push_back(next.kernels.front());
    candidate.is_reference |= next.is_reference;
    if (next.inputs.size() > 1) candidate.inputs.push_back(next.inputs[1]);
    candidate.bind = [bind_first = candidate.bind, next,
                      operand](const Binding& binding) -> Kernel {
      Binding in_place{.inputs = {binding.outputs[0]}, .outputs = binding.outputs};
      if (next.inputs.size() > 1) in_place.inputs.push_back(binding.inputs[operand]);
      return [first = bind_first(binding), second = next.bind(in_place)] {
        first();
        second();
      };
    };
  }
  return candidates;
}

std::vector<Candidate> with_steps_apart(const Fused& fused, std::vector<Candidate> heads,
                                        const std::function<Candidate(const Op&)>& plan_step) {
  for (const auto& step : fused.steps()) heads = followed_by(plan_step(*step), std::move(heads));
  for (Candidate& candidate : heads) {
    if (fused.has_residual()) candidate.inputs.back() = candidate.outputs[0];
  }
  return heads;
}

Candidate plan_unfused_attention(const Attention& op, const Planner& planner,
                                 const std::shared_ptr<const GeneralKernels>& kernels,
                                 const std::function<Candidate(const Op&)>& plan_softmax) {
  // The queries of the heads that share their keys are the rows of one matrix.
  const Shape& keys = op.shape_of(kKeys);
  const std::int64_t rows = op.input().shape[1] / keys[1] * op.input().shape[2];
  const Operand queries{{{keys[0], keys[1], rows, keys[3]}, op.dtype()}};
  const Matmul products({queries, op.inputs()[kKeys]}, Attributes({{"transpose_b", true}}));
  const TensorSpec& scores = products.output();
  const Normalize softmax({{scores.elements() / keys[2], keys[2]}, op.dtype()}, Attributes({}),
                          Normalize::Kind::kSoftmax);
  const Matmul mixing({{scores}, op.inputs()[kValues]}, Attributes({}));
  const std::array steps{planner.favourite(products, LayoutChoice::kNchw), plan_softmax(softmax),
                         planner.favourite(mixing, LayoutChoice::kNchw)};

  const std::int64_t room = aligned_bytes(scores);
  Candidate candidate{
      .kernels = {steps[0].engine(), "layer_bench:mask", steps[1].engine(), steps[2].engine()},
      .is_reference = std::ranges::any_of(steps, &Candidate::is_reference),
      .is_own = true,
      .roundings = steps[2].roundings,
      .outputs = {plain_layout(op.output())},
      .workspace_bytes =
          checked_add(checked_multiply(2, room),
                      std::ranges::max(steps, {}, &Candidate::workspace_bytes).workspace_bytes)};
  std::ranges::transform(op.inputs(), std::back_inserter(candidate.inputs), plain_layout);
  candidate.bind = [steps, room, kernels, job = masking_of(op)](const Binding& all) -> Kernel {
    auto* logits = static_cast<std::byte*>(all.workspace);
    std::byte* weights = logits + room;
    void* rest = weights + room;  // NOLINT(misc-const-correctness): the steps write to it
    const Binding in_place{{logits, job.has_mask ? all.inputs[kMask] : nullptr}, {logits}};
    return [multiply = steps[0].bind({{all.inputs[kQueries], all.inputs[kKeys]}, {logits}, rest}),
            normalize = steps[1].bind({{logits}, {weights}, rest}),
            mix = steps[2].bind({{weights, all.inputs[kValues]}, all.outputs, rest}), kernels, job,
            in_place] {
      multiply();
      kernels->launch(job, in_place);
      normalize();
      mix();
    };
  };
  return candidate;
}

Candidate plan_einsum(const Einsum& op, const std::function<Candidate(const Op&)>& plan_step) {
  Candidate candidate{.roundings = 0, .outputs = {plain_layout(op.output())}};
  std::ranges::transform(op.inputs(), std::back_inserter(candidate.inputs), plain_layout);
  std::vector<Candidate> parts;
  Shape starts{0};  // of each step's result but the last, and then of the steps' own workspace
  for (const Einsum::Step& step : op.steps()) {
    const Candidate& part = parts.emplace_back(plan_step(*step.op));
    candidate.kernels.push_back(part.engine());
    candidate.is_reference |= part.is_reference;
    candidate.roundings += part.roundings;
    if (parts.size() == op.steps().size()) break;
    starts.push_back(checked_add(starts.back(), aligned_bytes(step.op->output())));
  }
  candidate.is_own = std::ranges::all_of(parts, &Candidate::is_own);
  candidate.workspace_bytes = checked_add(
      starts.back(), std::ranges::max(parts, {}, &Candidate::workspace_bytes).workspace_bytes);
  candidate.bind = [parts, starts, steps = op.steps()](const Binding& all) -> Kernel {
    auto* workspace = static_cast<std::byte*>(all.workspace);
    std::vector<const void*> tensors = all.inputs;
    std::vector<Kernel> kernels;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Binding own{.outputs = {i + 1 < parts.size() ? workspace + starts[i] : all.outputs[0]},
                  .workspace = workspace + starts.back()};
      for (const std::size_t input : steps[i].inputs) own.inputs.push_back(tensors[input]);
      tensors.push_back(own.outputs[0]);
      kernels.push_back(parts[i].bind(own));
    }
    return [kernels] {
      for (const Kernel& kernel : kernels) kernel();
    };
  };
  return candidate;
}

}  // namespace layer_bench
