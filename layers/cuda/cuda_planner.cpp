#include "layers/cuda/cuda_planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "layers/cuda/cublas_gemm.h"
#include "layers/cuda/cudnn_graphs.h"
#include "layers/cuda/cudnn_recurrent.h"
#include "layers/cuda/own_kernels.h"
#include "layers/cuda/packed_products.h"
#include "layers/kernels/composites.h"
#include "layers/kernels/expert_products.h"
#include "layers/kernels/general_kernels.h"
#include "layers/ops/visit.h"

namespace layer_bench::cuda {
namespace {

using Candidates = std::vector<Candidate>;

// Tensor cores want channels last; the engines that do without them are at their best in NCHW.
bool wants_channels_last(LayoutChoice layout, DType dtype) {
  if (layout != LayoutChoice::kAuto) return layout == LayoutChoice::kNhwc;
  return dtype != DType::kFp32 && dtype != DType::kFp64;
}

int oldest_with(DType dtype) {
  if (dtype == DType::kFp8) return 89;
  return dtype == DType::kTf32 || dtype == DType::kBf16 ? 80 : 0;
}

// What a library offers, or why it offers nothing.
struct Offer {
  Candidates candidates;
  std::string refusal;

  // Engine 0 takes any convolution, and is far slower than one made for the shape.
  bool has_special_engine() const {
    return !candidates.empty() && !candidates.front().kernels.front().ends_with(":eng0");
  }
};

// A library may refuse with any status.
Offer ask(const auto& find) {
  try {
    return {.candidates = find()};
  } catch (const std::runtime_error& error) {
    return {.refusal = error.what()};
  }
}

// The kernels in one, unless that leaves only a slow engine where the kernels apart get a good one.
Candidates fused_or_apart(const Offer& fused, const auto& find_apart) {
  if (fused.has_special_engine()) return fused.candidates;
  if (fused.candidates.empty()) return as_fallbacks(find_apart(), "not fused: " + fused.refusal);
  const Offer apart = ask(find_apart);
  if (!apart.has_special_engine()) return fused.candidates;
  return as_fallbacks(apart.candidates, "not fused: cuDNN would use its slow, generic engine");
}

struct Mapping {
  const Planner& planner;
  const Target& target;
  bool channels_last;
  std::size_t wanted;
  std::int64_t alignment;
  OwnKernels own{target.stream, channels_last};

  Candidates by_cudnn(const Graph& graph) const { return cudnn_candidates(graph, target, wanted); }

  // The first way's candidates, and then the second's. If the first has none, the second's say why.
  Candidates first_then(const auto& find_first, const auto& find_second) const {
    auto [candidates, refusal] = ask(find_first);
    if (candidates.size() >= wanted) return candidates;
    const Offer second = ask(find_second);
    if (candidates.empty()) {
      if (!second.candidates.empty()) return as_fallbacks(second.candidates, refusal);
      throw Unsupported(refusal == second.refusal ? refusal : refusal + "; " + second.refusal);
    }
    candidates.insert(candidates.end(), second.candidates.begin(), second.candidates.end());
    candidates.resize(std::min(candidates.size(), wanted));
    return candidates;
  }

  Candidates library_then_own(const auto& op, const auto& find_in_library) const {
    return first_then(find_in_library, [&] { return Candidates{own(op)}; });
  }

  Candidates operator()(const Conv& conv) const {
    const auto find = [&](bool with_bias) {
      return by_cudnn(conv_graph(conv, channels_last, with_bias));
    };
    if (!conv.has_bias() || conv.has_scale()) return find(conv.has_bias());
    return fused_or_apart(ask([&] { return find(true); }),
                          [&] { return followed_by(own(Bias(conv.output())), find(false)); });
  }

  Candidates operator()(const ConvTranspose& conv) const {
    const Candidates plain = by_cudnn(conv_transpose_graph(conv, channels_last));
    return conv.has_bias() ? followed_by(own(Bias(conv.output())), plain) : plain;
  }

  Candidates operator()(const ConvGradient& gradient) const {
    return by_cudnn(conv_gradient_graph(gradient, channels_last));
  }

  Candidates operator()(const Attention& attention) const {
    return first_then(
        [&] {
          expect_fusable(attention, target.compute_capability, cudnnGetVersion());
          return by_cudnn(attention_graph(attention));
        },
        [&] { return Candidates{own.unfused(attention, planner)}; });
  }

  Candidates operator()(const Recurrent& op) const { return {cudnn_recurrent(op, target)}; }

  // With our own copies and sums, since no next engine is tried for a part of a layer.
  Candidates operator()(const Einsum& op) const {
    return {plan_steps(op, op.steps(), [&](const Op& step) {
      if (step.name() == "matmul") return planner.favourite(step, LayoutChoice::kNchw);
      return OwnKernels(target.stream, false)(step);
    })};
  }

  Candidates operator()(const Pool& pool) const {
    return library_then_own(pool, [&] {
      // As cuDNN 9.19 does on an H100.
      if (pool.dtype() == DType::kBf16 && channels_last) {
        throw Unsupported("cuDNN's pooling gives wrong values in bf16 with channels last");
      }
      if (pool.is_dilated()) throw Unsupported("cuDNN's pooling has no dilation");
      if (pool.counts_pad_unevenly()) {
        throw Unsupported("cuDNN would count the part of a window that 'ceil' adds as padding");
      }
      return by_cudnn(pool_graph(pool, channels_last));
    });
  }

  Candidates operator()(const RowNorm& norm) const {
    return library_then_own(norm, [&] { return by_cudnn(row_norm_graph(norm)); });
  }

  Candidates operator()(const GroupNorm& norm) const {
    return library_then_own(norm, [&] { return by_cudnn(group_norm_graph(norm, channels_last)); });
  }

  Candidates operator()(const Normalize& op) const {
    const Candidate ours = own(op);
    if (!op.is_softmax()) return {ours};
    return library_then_own(op, [&] {
      Candidate softmax = cudnn_softmax(axis_norm_of(op, channels_last), target);
      softmax.inputs = ours.inputs;
      softmax.outputs = ours.outputs;
      return Candidates{softmax};
    });
  }

  Candidates operator()(const Reduce& op) const {
    return library_then_own(op, [&] {
      const Reduction job = reduction_of(op, channels_last);
      const Candidate ours = own(op);
      Graph graph = reduction_graph(job);
      graph.inputs = ours.inputs;
      graph.output = ours.outputs.front();
      return own.after_identity(job, by_cudnn(graph));
    });
  }

  // In 8 bits, cuDNN's 1x1 convolution is the same sum, and takes what cuBLASLt does not.
  Candidates product(const Op& op, GemmProblem problem) const {
    problem.alignment = alignment;
    const auto by_cublas = [&] { return gemm_candidates(op, problem, target, wanted); };
    if (!is_8_bit(problem.dtype)) return by_cublas();
    return first_then(by_cublas, [&] { return by_cudnn(product_graph(op, problem)); });
  }

  Candidates operator()(const Matmul& op) const { return product(op, GemmProblem::of(op)); }
  Candidates operator()(const DenseGradient& gradient) const { return (*this)(gradient.product()); }

  // Tensor cores multiply in these formats, if the activations are in them too.
  Candidates operator()(const PackedDense& op) const {
    const auto by_widening = [&] { return widening_product_candidates(op, target, wanted); };
    if (op.packing()->is_integer() || op.packing()->format == WeightFormat::kMxFp4) {
      return by_widening();
    }
    return first_then([&] { return narrow_product_candidates(op, target, wanted, alignment); },
                      by_widening);
  }

  Candidates operator()(const GroupedDense& op) const {
    return first_then(
        [&] { return grouped_product_candidates(op, target, wanted); },
        [&] {
          for (const TensorSpec& tensor : {op.input(), op.output()}) {
            if (tensor.shape.back() * bytes_per_element(tensor.dtype) % 16 == 0) continue;
            throw Unsupported(
                "a product for each expert needs rows that are multiples of 16 bytes");
          }
          return Candidates{plan_expert_products(op, planner)};
        });
  }

  // Some versions of cuBLASLt refuse to add a bias to a single row or column.
  Candidates operator()(const Dense& dense) const {
    const auto find = [&](const Dense& op) { return product(op, GemmProblem::of(op)); };
    if (!dense.has_bias() || dense.has_scale()) return find(dense);
    const Bias bias({.shape = {dense.rows(), dense.channels()}, .dtype = dense.output().dtype});
    const auto bare = remade(dense, dense.input(), {{"bias", false}});
    return fused_or_apart(ask([&] { return find(dense); }), [&] {
      return followed_by(own(bias), find(dynamic_cast<const Dense&>(*bare)));
    });
  }

  Candidates in_one_kernel(const Conv& conv, const Fused& fused) const {
    return by_cudnn(fused_conv_graph(conv, fused.steps(), channels_last));
  }

  Candidates in_one_kernel(const Dense& dense, const Fused& fused) const {
    return gemm_candidates(fused, GemmProblem::of(dense, fused.steps()), target, wanted);
  }

  // Where no library fuses the steps, they follow the head as kernels of their own.
  Candidates operator()(const Fused& fused) const {
    return visit_head(fused, [&](const auto& head) {
      return fused_or_apart(ask([&] { return in_one_kernel(head, fused); }), [&] {
        return with_steps_apart(fused, (*this)(head),
                                [&](const Op& step) { return visit_op(step, own); });
      });
    });
  }

  Candidates operator()(const auto& op) const { return {own(op)}; }
};

}  // namespace

std::vector<Candidate> CudaPlanner::find_candidates(const Op& op,
                                                    const PlanRequest& request) const {
  const DType dtype = op.dtype();
  if (target_.compute_capability < oldest_with(dtype)) {
    throw Unsupported(fmt::format("{} needs a GPU of sm_{} or later, and this one is sm_{}",
                                  name_of(dtype), oldest_with(dtype), target_.compute_capability));
  }
  return visit_op(op, Mapping{.planner = *this,
                              .target = target_,
                              .channels_last = wants_channels_last(request.layout, dtype),
                              .wanted = request.max_candidates,
                              .alignment = request.alignment});
}

Candidate CudaPlanner::plan_reorder(const TensorSpec& tensor, const Layout& from,
                                    const Layout& to) const {
  return OwnKernels(target_.stream, false).reorder(tensor, from, to);
}

}  // namespace layer_bench::cuda
