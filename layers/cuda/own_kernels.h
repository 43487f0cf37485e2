#pragma once

#include <cuda_runtime_api.h>

#include "layers/kernels/jobs.h"
#include "layers/ops/visit.h"
#include "layers/planner.h"

namespace layer_bench::cuda {

// Candidates that run the kernels in kernels/, for what no library has, and beside those that do.
class OwnKernels {
 public:
  OwnKernels(cudaStream_t stream, bool channels_last)
      : stream_(stream), channels_last_(channels_last) {}

  Candidate operator()(const Relu& relu) const;
  Candidate operator()(const Bias& bias) const;
  Candidate operator()(const BatchNorm& norm) const;
  Candidate operator()(const RowNorm& norm) const;
  Candidate operator()(const GroupNorm& norm) const;
  Candidate operator()(const Lrn& lrn) const;
  Candidate operator()(const Pool& pool) const;
  Candidate operator()(const Op& op) const;  // any other, through the kernels that a CPU has too

  // Around the planner's products.
  Candidate unfused(const Attention& attention, const Planner& planner) const;

  // Those of a library, each after a kernel that fills the output with the reduction's identity.
  std::vector<Candidate> after_identity(const Reduction& job,
                                        std::vector<Candidate> candidates) const;

  // The layout that those copies, one after another, make of a row-major tensor.
  Layout layout_after(const std::string& name,
                      const std::vector<std::shared_ptr<const Op>>& copies) const;

  Candidate reorder(const TensorSpec& tensor, const Layout& from, const Layout& to) const;

 private:
  // The data and the output are images; any other input is plain.
  Candidate over_images(const Op& op, std::function<void(const Binding&)> launch) const;

  cudaStream_t stream_;
  bool channels_last_;
};

}  // namespace layer_bench::cuda
