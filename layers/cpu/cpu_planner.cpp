#include "layers/cpu/cpu_planner.h"

#include <algorithm>
#include <memory>

#include "layers/cpu/kernels/batch_norm.h"
#include "layers/cpu/kernels/decoder.h"
#include "layers/cpu/kernels/kernels.h"
#include "layers/cpu/primitives.h"
#include "layers/cpu/recurrent.h"
#include "layers/kernels/composites.h"
#include "layers/kernels/expert_products.h"
#include "layers/kernels/unfused_attention.h"
#include "layers/ops/fused.h"
#include "layers/ops/packed_dense.h"

namespace layer_bench::cpu {
namespace {

Descriptor argument(const Primitive& primitive, int which) {
  if ((which & DNNL_ARG_ATTR_SCALES) != 0) return primitive.scales;
  return primitive.descriptor.query_md(dnnl::query::exec_arg_md, which);
}

std::runtime_error failure_of(const dnnl::error& error) {
  return std::runtime_error(std::string("oneDNN: ") + error.what() +
                            "; ONEDNN_VERBOSE=check may say why");
}

Unsupported no_implementation(const Op& op) {
  const std::string weights =
      op.packing() == nullptr ? "" : " with such " + name_of(op.packing()->format) + " weights";
  return Unsupported{"oneDNN has no " + name_of(op.dtype()) + " " + op.name() + weights +
                     " for this CPU and shape"};
}

// A deconvolution has the name of the convolution inside it: "conv:any+ref:any".
bool is_reference(const std::string& name) {
  return name.starts_with("ref") || name.find("+ref") != std::string::npos ||
         name.ends_with(":ref");
}

bool has_own_kernel_too(const Op& op) {
  return op.name() == "transpose" || (op.name() == "bias" && op.input().shape.size() == 4);
}

// In fp32 oneDNN takes up to twice as long to transpose, and to add a bias across the channels of
// each pixel. In narrower types it is often the quicker.
bool is_quicker_in_own_kernel(const Op& op, LayoutChoice layout) {
  return op.dtype() == DType::kFp32 && (op.name() == "transpose" || layout != LayoutChoice::kNchw);
}

bool reorders_quicker_in_own_kernel(const dnnl::engine& engine, const TensorSpec& tensor) {
  constexpr std::int64_t kFewChannels = 4;
  return tensor.dtype == DType::kFp32 || !has_quick_reorder(engine, tensor.dtype) ||
         tensor.shape.at(1) <= kFewChannels;
}

// None for an op that is one primitive, or a general kernel.
std::optional<Candidate> plan_without_primitive(const Op& op, const Planner& planner) {
  constexpr std::int64_t kMostScoreBytes = 16 << 20;
  const auto kernels = std::make_shared<CpuDecoderKernels>();
  if (const auto* einsum = dynamic_cast<const Einsum*>(&op)) {
    return plan_steps(op, einsum->steps(),
                      [&](const Op& step) { return planner.favourite(step, LayoutChoice::kNchw); });
  }
  if (const auto* attention = dynamic_cast<const Attention*>(&op)) {
    return as_fallbacks({plan_unfused_attention(*attention, planner, kernels, kMostScoreBytes)},
                        "oneDNN has no primitive for attention")
        .front();
  }
  if (const auto* grouped = dynamic_cast<const GroupedDense*>(&op)) {
    return plan_expert_products(*grouped, planner);
  }
  return plan_decoder_op(op, kernels);
}

// Moving on to the next implementation changes a descriptor in place.
dnnl::primitive_desc_base copy_of(const dnnl::primitive_desc_base& descriptor) {
  dnnl_primitive_desc_t clone = nullptr;
  dnnl::error::wrap_c_api(dnnl_primitive_desc_clone(&clone, descriptor.get()),
                          "could not copy a descriptor");
  dnnl::primitive_desc_base copy;
  copy.reset(clone);
  return copy;
}

// None if the layout is the tensor's row-major or channels-last one, which need no oneDNN to read.
std::optional<Descriptor> own_descriptor(const TensorSpec& tensor, const Layout& layout) {
  if (layout.is_row_major || !layout.detail.has_value()) return std::nullopt;
  auto descriptor = std::any_cast<Descriptor>(layout.detail);
  if (layout.name == "nhwc" && descriptor.get_dims() == tensor.shape) return std::nullopt;
  return descriptor;
}

// Launches through the C interface, because the C++ one rebuilds its argument list on every call.
class BoundPrimitive {
 public:
  BoundPrimitive(const Primitive& primitive, const Binding& binding, dnnl::stream stream)
      : primitive_(primitive.descriptor.get()), stream_(std::move(stream)) {
    const auto add = [&](int which, const void* data) {
      // oneDNN takes inputs by the same pointer type as outputs, but does not write to them.
      memories_.emplace_back(argument(primitive, which), stream_.get_engine(),
                             const_cast<void*>(data));
      arguments_.push_back({which, memories_.back().get()});
    };
    for (std::size_t i = 0; i < primitive.inputs.size(); ++i) {
      add(primitive.inputs[i], binding.inputs.at(i));
    }
    add(primitive.output, binding.outputs.at(0));
    if (primitive.descriptor.scratchpad_desc().get_size() > 0) {
      add(DNNL_ARG_SCRATCHPAD, binding.workspace);
    }
  }

  void operator()() const {
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(primitive_.get(), stream_.get(), static_cast<int>(arguments_.size()),
                               arguments_.data()),
        "oneDNN could not run the primitive");
  }

 private:
  dnnl::primitive primitive_;
  dnnl::stream stream_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

}  // namespace

Candidate CpuPlanner::candidate_for(const Primitive& primitive, LayoutChoice layout) const {
  const std::string name = primitive.descriptor.impl_info_str();
  Candidate candidate{.kernels = {name},
                      .is_reference = is_reference(name),
                      .is_transform = name.find("wino") != std::string::npos,
                      .outputs = {layout_of(argument(primitive, primitive.output), layout)},
                      .workspace_bytes = static_cast<std::int64_t>(
                          primitive.descriptor.scratchpad_desc().get_size()),
                      .bind = [primitive, stream = stream_](const Binding& binding) -> Kernel {
                        try {
                          return BoundPrimitive(primitive, binding, stream);
                        } catch (const dnnl::error& error) {
                          throw failure_of(error);
                        }
                      }};
  for (const int input : primitive.inputs) {
    Descriptor memory = argument(primitive, input);
    if (input == DNNL_ARG_WEIGHTS && !primitive.weight_axes.empty()) {
      memory = memory.permute_axes(primitive.weight_axes);
    }
    candidate.inputs.push_back(layout_of(memory, layout));
  }
  return candidate;
}

// The reference code can take minutes, so it is offered only if nothing else is.
std::vector<Candidate> CpuPlanner::implementations_of(Primitive primitive, const Op& op,
                                                      const PlanRequest& request) const {
  std::vector<Candidate> candidates;
  const dnnl::primitive_desc_base cursor = primitive.descriptor;
  do {
    primitive.descriptor = copy_of(cursor);
    Candidate next = candidate_for(primitive, request.layout);
    if (primitive.is_plain) {
      std::ranges::transform(op.inputs(), next.inputs.begin(), plain_layout);
      next.outputs = {plain_layout(op.output())};
    }
    if (const Packing* packing = op.packing()) {
      if (next.is_reference) continue;  // its time would say nothing about the format
      for (std::size_t i = 0; i < next.inputs.size(); ++i) {
        if (i != PackedDense::kWeights || packing->has_4_bits()) {
          next.inputs[i] = plain_layout(op.inputs()[i]);
        }
      }
    }
    const bool is_new = std::ranges::count(candidates, next.kernels, &Candidate::kernels) == 0;
    // oneDNN offers its int8 GEMM for an NCHW input of one channel, but writes NHWC regardless.
    const bool ignores_layout =
        request.layout == LayoutChoice::kNchw && next.engine().find("gemm_s8") != std::string::npos;
    if (!ignores_layout && (candidates.empty() || (is_new && !next.is_reference))) {
      candidates.push_back(next);
    }
  } while (candidates.size() < request.max_candidates &&
           dnnl_primitive_desc_next_impl(cursor.get()) == dnnl_success);
  if (candidates.empty()) throw no_implementation(op);
  return candidates;
}

std::vector<Candidate> CpuPlanner::implementations_of(const Op& op,
                                                      const PlanRequest& request) const {
  try {
    if (const auto* layer = dynamic_cast<const Recurrent*>(&op)) {
      return {plan_recurrent(*layer, stream_)};
    }
    const auto primitive = describe_primitive(engine_, op, request.layout);
    return primitive ? implementations_of(*primitive, op, request) : std::vector<Candidate>();
  } catch (const dnnl::error& error) {
    if (error.status != dnnl_unimplemented) throw failure_of(error);
    throw no_implementation(op);
  }
}

std::vector<Candidate> CpuPlanner::find_candidates(const Op& op, const PlanRequest& request) const {
  if (op.dtype() == DType::kTf32) throw Unsupported("a CPU has no tf32");
  const auto kernels = std::make_shared<CpuKernels>();
  if (std::optional<Candidate> composed = plan_without_primitive(op, *this)) return {*composed};
  // oneDNN's convolutions would add an NCHW residual hundreds of times slower than they convolve.
  const auto* fused = dynamic_cast<const Fused*>(&op);
  if (fused != nullptr && fused->has_residual() && op.name() == "conv" &&
      request.layout == LayoutChoice::kNchw) {
    return as_fallbacks(
        with_steps_apart(*fused, find_candidates(fused->head(), request),
                         [&](const Op& step) { return find_candidates(step, {}).front(); }),
        "oneDNN is very slow to add a residual to an NCHW convolution");
  }
  const auto own = [&] { return plan_general(op, request.layout != LayoutChoice::kNchw, kernels); };
  if (!has_own_kernel_too(op)) {
    std::vector<Candidate> candidates = implementations_of(op, request);
    if (candidates.empty()) candidates.push_back(own());
    const auto* norm = dynamic_cast<const BatchNorm*>(&op);
    if (norm != nullptr && op.dtype() == DType::kFp32 &&
        candidates.size() < request.max_candidates) {
      candidates.push_back(plan_own_batch_norm(*norm, request.layout != LayoutChoice::kNchw));
    }
    return candidates;
  }
  try {
    std::vector<Candidate> candidates = implementations_of(op, request);
    std::erase_if(candidates, std::mem_fn(&Candidate::is_reference));
    const bool is_first = is_quicker_in_own_kernel(op, request.layout);
    candidates.insert(is_first ? candidates.begin() : candidates.end(), own());
    candidates.resize(std::min(candidates.size(), request.max_candidates));
    return candidates;
  } catch (const Unsupported&) {
    return {own()};
  }
}

Candidate CpuPlanner::plan_reorder(const TensorSpec& tensor, const Layout& from,
                                   const Layout& to) const {
  const std::optional<Descriptor> own_from = own_descriptor(tensor, from);
  const std::optional<Descriptor> own_to = own_descriptor(tensor, to);
  if (!own_from && !own_to && reorders_quicker_in_own_kernel(engine_, tensor)) {
    return plan_general_reorder(tensor, from, to, std::make_shared<CpuKernels>());
  }
  // Grouped weights have one more dimension in oneDNN, so the shape comes from its descriptor.
  TensorSpec seen = tensor;
  if (const auto& own = own_from ? own_from : own_to) seen.shape = own->get_dims();
  const auto usual = [&](const Layout& layout) {
    return image(seen, layout.is_row_major ? LayoutChoice::kNchw : LayoutChoice::kNhwc);
  };
  Candidate copy = candidate_for(
      describe_reorder(engine_, own_from.value_or(usual(from)), own_to.value_or(usual(to))),
      LayoutChoice::kAuto);
  copy.inputs = {from};
  copy.outputs = {to};
  return copy;
}

}  // namespace layer_bench::cpu
