#pragma once

#include <utility>

#include "layers/cuda/target.h"
#include "layers/planner.h"

namespace layer_bench::cuda {

// Sends each op to cuDNN, cuBLASLt or one of our own kernels, for a real GPU or a described one.
class CudaPlanner final : public Planner {
 public:
  explicit CudaPlanner(Target target) : target_(std::move(target)) {}

  Candidate plan_reorder(const TensorSpec& tensor, const Layout& from,
                         const Layout& to) const override;

 private:
  std::vector<Candidate> find_candidates(const Op& op, const PlanRequest& request) const override;

  Target target_;
};

}  // namespace layer_bench::cuda
