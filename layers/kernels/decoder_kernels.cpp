#include "layers/kernels/decoder_kernels.h"

namespace layer_bench {
namespace {

Rotation rotation_of(const Rotary& op) {
  return {.dtype = op.dtype(),
          .vectors = op.input().elements() / op.features(),
          .tokens = op.tokens(),
          .heads = op.heads(),
          .key_heads = op.key_heads(),
          .features = op.features(),
          .depth = op.depth(),
          .has_heads_second = op.has_heads_second(),
          .has_angles_by_sequence = op.has_angles_by_sequence(),
          .is_interleaved = op.is_interleaved(),
          .has_norm = op.has_norm(),
          .epsilon = op.epsilon()};
}

}  // namespace

std::optional<Candidate> plan_decoder_op(const Op& op,
                                         const std::shared_ptr<const DecoderKernels>& kernels) {
  const auto candidate_of = [&](const auto& job) {
    Candidate candidate = plain_candidate(op, {"layer_bench:" + op.name()});
    candidate.is_own = true;
    candidate.bind = [job, kernels](const Binding& binding) -> Kernel {
      return [=] { kernels->launch(job, binding); };
    };
    return candidate;
  };
  const std::int64_t width = op.output().shape.back();
  const std::int64_t rows = op.output().elements() / width;
  if (const auto* rotary = dynamic_cast<const Rotary*>(&op)) {
    return candidate_of(rotation_of(*rotary));
  }
  if (const auto* gated = dynamic_cast<const Gated*>(&op)) {
    return candidate_of(
        Gating{op.dtype(), gated->activation(), static_cast<float>(gated->limit()), rows, width});
  }
  if (const auto* norm = dynamic_cast<const AddRmsNorm*>(&op)) {
    return candidate_of(ResidualNorm{op.dtype(), rows, width, norm->epsilon()});
  }
  return std::nullopt;
}

}  // namespace layer_bench
