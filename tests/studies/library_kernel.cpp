// Hands oneDNN's own kernel for a conv, dense or softmax layer back through the interface of a
// user's kernel. Its speedup should be 1, so what remains is the bias of that path.
#include <fmt/format.h>

#include "benchmarks/kernels/kernel_call.h"
#include "layers/cpu/cpu_planner.h"
#include "layers/yaml/network_reader.h"

namespace {

using namespace layer_bench;

struct Planned {
  std::shared_ptr<const Op> op;
  Candidate candidate;
};

const cpu::CpuPlanner& planner() {
  static const cpu::CpuPlanner shared;
  return shared;
}

Planned plan_of(const LbCall& call) {
  const DLTensor& data = call.inputs[0];
  std::string fields = fmt::format("op: {}, dtype: {}, input: {}", call.op, call.dtype,
                                   Value(Shape(data.shape, data.shape + data.ndim)).text());
  for (const LbAttribute& each : std::span(call.attributes, call.attribute_count)) {
    fields += fmt::format(", {}: {}", each.name, each.json);
  }
  const yaml::Node root = yaml::parse("layers: [{" + fields + "}]", "the call");
  const auto op = read_network(root, "layer", {}).layers.at(0).op;
  return {op, planner().favourite(
                  *op, call.channels_last != 0 ? LayoutChoice::kNhwc : LayoutChoice::kNchw)};
}

// The workspace holds the weights in the engine's layout, and then the engine's own.
LbStatus accept_layer(LbCall* call) {
  const std::string op = call->op;
  if (op != "conv" && op != "dense" && op != "softmax") return LB_DECLINED;
  const Candidate candidate = plan_of(*call).candidate;
  call->is_transform = candidate.is_transform ? 1 : 0;
  call->workspace_bytes = candidate.workspace_bytes;
  for (const Layout& weights : std::span(candidate.inputs).subspan(1)) {
    call->workspace_bytes += aligned_bytes(weights.bytes);
  }
  return LB_OK;
}

LbStatus set_up(LbCall* call) {
  const auto [op, candidate] = plan_of(*call);
  auto* free = static_cast<std::byte*>(call->workspace);
  Binding binding{.inputs = {call->inputs[0].data}, .outputs = {call->outputs[0].data}};
  for (std::size_t i = 1; i < call->input_count; ++i) {
    const TensorSpec& weights = op->inputs()[i];
    const Candidate copy = planner().plan_reorder(
        weights, user_layout(*op, weights, call->channels_last != 0), candidate.inputs[i]);
    std::vector<std::byte> scratch(copy.workspace_bytes + 1);
    copy.bind({{call->inputs[i].data}, {free}, scratch.data()})();
    binding.inputs.push_back(std::exchange(free, free + aligned_bytes(candidate.inputs[i].bytes)));
  }
  binding.workspace = free;
  call->state = new std::pair(op, candidate.bind(binding));
  return LB_OK;
}

using State = std::pair<std::shared_ptr<const Op>, Kernel>;

LbStatus launch(LbCall* call) {
  static_cast<State*>(call->state)->second();
  return LB_OK;
}

void tear_down(LbCall* call) { delete static_cast<State*>(call->state); }

}  // namespace

const char* layer_bench_open_kernel(LbUserKernel* kernel) {
  *kernel = {LB_KERNEL_VERSION, nullptr, accept_layer, set_up, launch, tear_down};
  return nullptr;
}
