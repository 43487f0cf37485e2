#pragma once

#include <memory>
#include <optional>

#include "layers/kernels/decoder_jobs.h"
#include "layers/planner.h"

namespace layer_bench {

// The kernels that a backend writes for what lies between a language model's products. Each call
// starts one run, on the tensors of the binding.
class DecoderKernels {
 public:
  virtual ~DecoderKernels() = default;

  virtual void launch(const Rotation& job, const Binding& binding) const = 0;
  virtual void launch(const Gating& job, const Binding& binding) const = 0;
  virtual void launch(const ResidualNorm& job, const Binding& binding) const = 0;
  virtual void launch(const AttentionWeights& job, const Binding& binding) const = 0;
  virtual void launch(const PageGather& job, const Binding& binding) const = 0;
};

// None unless the op is one of those in decoder_ops.h.
std::optional<Candidate> plan_decoder_op(const Op& op,
                                         const std::shared_ptr<const DecoderKernels>& kernels);

}  // namespace layer_bench
