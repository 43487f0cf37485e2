#include "layers/cpu/cpu_planner.h"

#include <memory>

#include "layers/cpu/primitives.h"

namespace layer_bench::cpu {
namespace {

Descriptor argument(const Primitive& primitive, int which) {
  return primitive.descriptor.query_md(dnnl::query::exec_arg_md, which);
}

std::runtime_error failure_of(const dnnl::error& error) {
  return std::runtime_error(std::string("oneDNN: ") + error.what() +
                            "; ONEDNN_VERBOSE=check may say why");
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
    add(DNNL_ARG_DST, binding.outputs.at(0));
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
                      .is_reference = name.starts_with("ref") || name.ends_with(":ref"),
                      .is_transform = name.find("wino") != std::string::npos,
                      .outputs = {layout_of(argument(primitive, DNNL_ARG_DST), layout)},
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
    candidate.inputs.push_back(layout_of(argument(primitive, input), layout));
  }
  return candidate;
}

std::vector<Candidate> CpuPlanner::find_candidates(const Op& op, const PlanRequest& request) const {
  try {
    const Primitive primitive = describe_primitive(engine_, op, request.layout);
    Candidate candidate = candidate_for(primitive, request.layout);
    if (primitive.is_plain) {
      candidate.inputs = {plain_layout(op.input())};
      candidate.outputs = {plain_layout(op.output())};
    }
    return {candidate};
  } catch (const dnnl::error& error) {
    if (error.status != dnnl_unimplemented) throw failure_of(error);
    throw Unsupported("oneDNN has no " + name_of(op.dtype()) + " " + op.name() +
                      " for this CPU and shape");
  }
}

Candidate CpuPlanner::plan_reorder(const TensorSpec& tensor, const Layout& from,
                                   const Layout& to) const {
  // Grouped weights have one more dimension in oneDNN, so the shape comes from its descriptor.
  const auto chosen = std::any_cast<Descriptor>((from.is_row_major ? to : from).detail);
  const Descriptor plain = row_major({.shape = chosen.get_dims(), .dtype = tensor.dtype});
  return candidate_for(from.is_row_major ? describe_reorder(engine_, plain, chosen)
                                         : describe_reorder(engine_, chosen, plain),
                       LayoutChoice::kAuto);
}

}  // namespace layer_bench::cpu
