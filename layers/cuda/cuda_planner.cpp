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

// Runs `bias` in place on the output of each candidate, which left its own bias out.
Candidates followed_by(const Candidate& bias, Candidates candidates) {
  for (Candidate& candidate : candidates) {
    candidate.kernels.push_back(bias.kernels.front());
    candidate.inputs.push_back(bias.inputs[1]);
    candidate.bind = [bind_first = candidate.bind, bias](const Binding& binding) -> Kernel {
      const Binding in_place{.inputs = {binding.outputs[0], binding.inputs[2]},
                             .outputs = binding.outputs};
      return [first = bind_first(binding), add = bias.bind(in_place)] {
        first();
        add();
      };
    };
  }
  return candidates;
}

// None if the library refuses, with whatever status.
Candidates if_any(const auto& find) {
  try {
    return find();
  } catch (const std::runtime_error&) {
    return {};
  }
}

// Engine 0 takes any convolution, and is far slower than one made for the shape.
bool has_special_engine(const Candidates& candidates) {
  return !candidates.empty() && !candidates.front().kernels.front().ends_with(":eng0");
}

struct Mapping {
  const Target& target;
  bool channels_last;
  std::size_t wanted;
  OwnKernels own{target.stream, channels_last};

  Candidates operator()(const Conv& conv) const {
    const auto find = [&](bool with_bias) {
      return cudnn_candidates(conv_graph(conv, channels_last, with_bias), target, wanted);
    };
    if (!conv.has_bias()) return find(false);
    Candidates fused = if_any([&] { return find(true); });
    if (has_special_engine(fused)) return fused;
    const Candidates apart = followed_by(own(Bias(conv.output())), find(false));
    return fused.empty() || has_special_engine(apart) ? apart : fused;
  }

  Candidates operator()(const Pool& pool) const {
    try {
      return cudnn_candidates(pool_graph(pool, channels_last), target, wanted);
    } catch (const Unsupported&) {
      return {own(pool)};
    }
  }

  // Some versions of cuBLASLt refuse to add a bias to a single row or column.
  Candidates operator()(const Dense& dense) const {
    if (!dense.has_bias()) return dense_candidates(dense, target, wanted);
    Candidates fused = if_any([&] { return dense_candidates(dense, target, wanted); });
    if (!fused.empty()) return fused;
    const Dense product(dense.input(), Attributes({{"channels", dense.channels()}}));
    const Bias bias({.shape = {dense.rows(), dense.channels()}, .dtype = dense.dtype()});
    return followed_by(own(bias), dense_candidates(product, target, wanted));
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
