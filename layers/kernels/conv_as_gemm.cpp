#include "layers/kernels/conv_as_gemm.h"

#include <algorithm>

#include "layers/ops/conv.h"
#include "layers/ops/dense.h"
#include "layers/ops/fused.h"

namespace layer_bench {
namespace {

bool all_axes(const Conv& conv, const auto& holds) {
  return std::ranges::all_of(conv.window().axes(), [&](const WindowAxis& axis) {
    return axis.pad_before == 0 && axis.pad_after == 0 && holds(axis);
  });
}

// The converted data follows the product's own workspace.
void convert_data_first(const Candidate& reorder, Candidate& gemm) {
  const std::int64_t start = aligned_bytes(std::max(gemm.workspace_bytes, reorder.workspace_bytes));
  gemm.workspace_bytes = start + reorder.outputs[0].bytes;
  gemm.bind = [reorder, bind_product = gemm.bind, start](Binding binding) -> Kernel {
    void* converted = static_cast<std::byte*>(binding.workspace) + start;
    const Kernel convert = reorder.bind({{binding.inputs[0]}, {converted}, binding.workspace});
    binding.inputs[0] = converted;
    return [convert, multiply = bind_product(binding)] {
      convert();
      multiply();
    };
  };
}

}  // namespace

std::optional<Candidate> plan_conv_as_gemm(const Op& op, const Candidate& favourite,
                                           const Planner& planner) {
  const auto* conv = dynamic_cast<const Conv*>(&head_of(op));
  if (conv == nullptr || conv->groups() != 1 || conv->has_scale() ||
      conv->output().dtype != conv->dtype()) {
    return std::nullopt;
  }
  const Layout& data = favourite.inputs[0];
  const bool sees_whole_image =
      all_axes(*conv, [](const auto& axis) { return axis.kernel == axis.input; });
  const bool sees_one_pixel =
      all_axes(*conv, [](const auto& axis) { return axis.kernel == 1 && axis.stride == 1; }) &&
      data.matches(image_layout(op.input(), true)) &&
      favourite.outputs[0].matches(image_layout(op.output(), true));
  if (!sees_whole_image && !sees_one_pixel) return std::nullopt;

  const std::int64_t channels = op.output().shape[1];
  const TensorSpec matrix{
      .shape = {op.output().elements() / channels, conv->weights().elements() / channels},
      .dtype = op.dtype()};
  const auto dense =
      with_head(op, std::make_shared<Dense>(
                        matrix, Attributes({{"channels", channels}, {"bias", conv->has_bias()}})));
  const Plan plan = planner.plan({.op = dense.get()});
  if (plan.candidates.empty() || plan.candidates[0].is_reference) return std::nullopt;

  Candidate gemm = plan.candidates[0];
  gemm.kernels[0].insert(0, kAsGemm);
  gemm.inputs[0] = data;
  gemm.outputs[0] =
      image_layout(op.output(), sees_one_pixel || favourite.outputs[0].name != "nchw");
  if (op.inputs().size() > conv->inputs().size()) gemm.inputs.back() = gemm.outputs[0];
  if (sees_whole_image && !data.is_row_major) {
    convert_data_first(planner.plan_reorder(op.input(), data, plain_layout(op.input())), gemm);
  }
  return gemm;
}

}  // namespace layer_bench
