#pragma once

#include "layers/kernels/decoder_kernels.h"

namespace layer_bench::cpu {

class CpuDecoderKernels final : public DecoderKernels {
 public:
  void launch(const Rotation& job, const Binding& binding) const override;
  void launch(const Gating& job, const Binding& binding) const override;
  void launch(const ResidualNorm& job, const Binding& binding) const override;
  void launch(const AttentionWeights& job, const Binding& binding) const override;
  void launch(const PageGather& job, const Binding& binding) const override;
};

}  // namespace layer_bench::cpu
