#include "layers/cuda/cuda_planner.h"

#include <fmt/format.h>

#include "layers/cuda/cublas_dense.h"
#include "layers/cuda/cudnn_engines.h"
#include "layers/cuda/own_kernels.h"
#include "layers/ops/visit.h"

namespace layer_bench::cuda {
namespace {

using Candidates = std::vector<Candidate>;

// Tensor cores want channels last; the engines that do without them are at their best in NCHW.
bool wants_channels_last(LayoutChoice layout, DType dtype) {
  if (layout != LayoutChoice::kAuto) return layout == LayoutChoice::kNhwc;
  return dtype != DType::kFp32 && dtype != DType::kFp64;
}

// Runs `bias` in place on the output of a convolution that left its bias out.
Candidate followed_by_bias(const Candidate& conv, const Candidate& bias) {
  Candidate both = conv;
  both.kernels.push_back(bias.kernels.front());
  both.inputs.push_back(bias.inputs[1]);
  both.bind = [conv, bias](const Binding& binding) -> Kernel {
    const Binding in_place{.inputs = {binding.outputs[0], binding.inputs[2]},
                           .outputs = binding.outputs};
    return [convolve = conv.bind(binding), add = bias.bind(in_place)] {
      convolve();
      add();
    };
  };
  return both;
}

struct Mapping {
  const Target& target;
  bool channels_last;
  std::size_t wanted;
  OwnKernels own{target.stream, channels_last};

  Candidates operator()(const Conv& conv) const {
    try {
      return cudnn_candidates(conv_graph(conv, channels_last, conv.has_bias()), target, wanted);
    } catch (const Unsupported&) {
      if (!conv.has_bias()) throw;
    }
    Candidates unfused = cudnn_candidates(conv_graph(conv, channels_last, false), target, wanted);
    for (Candidate& candidate : unfused) {
      candidate = followed_by_bias(candidate, own(Bias(conv.output())));
    }
    return unfused;
  }

  Candidates operator()(const Pool& pool) const {
    try {
      return cudnn_candidates(pool_graph(pool, channels_last), target, wanted);
    } catch (const Unsupported&) {
      return {own(pool)};
    }
  }

  Candidates operator()(const Dense& dense) const {
    return dense_candidates(dense, target, wanted);
  }

  Candidates operator()(const auto& op) const { return {own(op)}; }
};

}  // namespace

std::vector<Candidate> CudaPlanner::find_candidates(const Op& op,
                                                    const PlanRequest& request) const {
  constexpr int kAmpere = 80;
  const DType dtype = op.dtype();
  if ((dtype == DType::kTf32 || dtype == DType::kBf16) && target_.compute_capability < kAmpere) {
    throw Unsupported(fmt::format("{} needs a GPU of sm_80 or later, and this one is sm_{}",
                                  name_of(dtype), target_.compute_capability));
  }
  return visit_op<Conv, Dense, Pool, BatchNorm, Bias, Relu, Transpose>(
      op, Mapping{.target = target_,
                  .channels_last = wants_channels_last(request.layout, dtype),
                  .wanted = request.max_candidates});
}

Candidate CudaPlanner::plan_reorder(const TensorSpec& tensor, const Layout& from,
                                    const Layout& to) const {
  return OwnKernels(target_.stream, false).reorder(tensor, from, to);
}

}  // namespace layer_bench::cuda
