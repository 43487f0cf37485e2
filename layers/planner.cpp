#include "layers/planner.h"

#include <algorithm>
#include <numeric>

#include "layers/kernels/conv_as_gemm.h"

namespace layer_bench {

Layout plain_layout(const TensorSpec& tensor) {
  return {.name = "plain", .bytes = tensor.bytes(), .is_row_major = true};
}

Layout image_layout(const TensorSpec& tensor, bool channels_last) {
  const Shape& shape = tensor.shape;
  if (shape.size() < 3) return plain_layout(tensor);
  return {.name = channels_last ? "nhwc" : "nchw",
          .bytes = tensor.bytes(),
          .is_row_major = !channels_last || same_placement(shape, row_major_strides(shape),
                                                           channels_last_strides(shape))};
}

Layout transposed_layout(const TensorSpec& tensor) {
  const Shape& shape = tensor.shape;
  return {.name = "transposed",
          .bytes = tensor.bytes(),
          .is_row_major = shape.rbegin()[0] == 1 || shape.rbegin()[1] == 1};
}

std::vector<std::size_t> memory_order(const Layout& layout, std::size_t rank) {
  std::vector<std::size_t> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  if (layout.is_row_major) return axes;
  const auto moved = layout.name == "transposed" ? axes.end() - 2 : axes.begin() + 1;
  std::rotate(moved, moved + 1, axes.end());
  return axes;
}

Layout packed_layout(std::string name, std::int64_t bytes, Candidate packer) {
  return {.name = std::move(name),
          .bytes = bytes,
          .packer = std::make_shared<const Candidate>(std::move(packer))};
}

Kernel in_turn(std::vector<Kernel> kernels) {
  return [kernels = std::move(kernels)] {
    for (const Kernel& kernel : kernels) kernel();
  };
}

Candidate plain_candidate(const Op& op, std::vector<std::string> kernels) {
  Candidate candidate{.kernels = std::move(kernels)};
  std::ranges::transform(op.inputs(), std::back_inserter(candidate.inputs), plain_layout);
  std::ranges::transform(op.outputs(), std::back_inserter(candidate.outputs), plain_layout);
  return candidate;
}

std::string math_type_of(const Op& op, WeightFormat activations) {
  if (activations == WeightFormat::kNone) return name_of(op.dtype());
  return activations == WeightFormat::kNvFp4 ? "fp4" : "fp8";
}

std::vector<Candidate> as_fallbacks(std::vector<Candidate> candidates, const std::string& reason) {
  for (Candidate& candidate : candidates) {
    candidate.fallback = candidate.fallback.empty() ? reason : reason + "; " + candidate.fallback;
  }
  return candidates;
}

Plan Planner::plan(const PlanRequest& request) const {
  const Op& op = *request.op;
  if (!op.why_missing().empty()) return {.refusal = op.why_missing()};
  if (is_index_type(op.dtype()) && !op.has_index_form()) {
    return {.refusal = op.name() + " has no " + name_of(op.dtype()) + " form"};
  }
  if (is_8_bit(op.dtype()) && !op.has_8_bit_form()) {
    return {.refusal = "this " + op.name() + " has no " + name_of(op.dtype()) +
                       " form; it would need quantisation scales"};
  }
  if (!op.stays_in_range()) {
    return {.refusal = "the scalar takes this " + op.name() + " out of the range of " +
                       name_of(op.dtype())};
  }
  try {
    std::vector<Candidate> candidates = find_candidates(op, request);
    if (candidates.size() < request.max_candidates) {
      if (auto gemm = plan_conv_as_gemm(op, candidates.front(), *this)) candidates.push_back(*gemm);
    }
    return {.candidates = std::move(candidates)};
  } catch (const Unsupported& reason) {
    return {.refusal = reason.what()};
  }
}

Candidate Planner::favourite(const Op& op, LayoutChoice layout, std::int64_t alignment) const {
  Plan found = plan({.op = &op, .layout = layout, .alignment = alignment});
  if (found.candidates.empty()) throw Unsupported(found.refusal);
  return std::move(found.candidates.front());
}

Candidate Planner::plan_packing(const TensorSpec& tensor, const Layout& to) const {
  return to.packer ? *to.packer : plan_reorder(tensor, plain_layout(tensor), to);
}

}  // namespace layer_bench
