#include "layers/kernels/composites.h"

#include <algorithm>

namespace layer_bench {

std::vector<Candidate> followed_by(const Candidate& next, std::vector<Candidate> candidates) {
  for (Candidate& candidate : candidates) {
    const std::size_t operand = candidate.inputs.size();
    candidate.kernels.push_back(next.kernels.front());
    candidate.is_reference |= next.is_reference;
    if (next.inputs.size() > 1) candidate.inputs.push_back(next.inputs[1]);
    candidate.bind = [bind_first = candidate.bind, next,
                      operand](const Binding& binding) -> Kernel {
      Binding in_place{.inputs = {binding.outputs[0]}, .outputs = binding.outputs};
      if (next.inputs.size() > 1) in_place.inputs.push_back(binding.inputs[operand]);
      return [first = bind_first(binding), second = next.bind(in_place)] {
        first();
        second();
      };
    };
  }
  return candidates;
}

std::vector<Candidate> with_steps_apart(const Fused& fused, std::vector<Candidate> heads,
                                        const std::function<Candidate(const Op&)>& plan_step) {
  for (const auto& step : fused.steps()) heads = followed_by(plan_step(*step), std::move(heads));
  for (Candidate& candidate : heads) {
    if (fused.has_residual()) candidate.inputs.back() = candidate.outputs[0];
  }
  return heads;
}

Candidate plan_steps(const Op& op, const std::vector<Einsum::Step>& steps,
                     const std::function<Candidate(const Op&)>& plan_step) {
  Candidate candidate = plain_candidate(op, {});
  candidate.roundings = 0;
  std::vector<Candidate> parts;
  Shape starts{0};  // of each step's result but the last, and then of the steps' own workspace
  for (const Einsum::Step& step : steps) {
    const Candidate& part = parts.emplace_back(plan_step(*step.op));
    candidate.kernels.push_back(part.engine());
    candidate.is_reference |= part.is_reference;
    candidate.roundings += part.roundings;
    if (parts.size() == steps.size()) break;
    starts.push_back(checked_add(starts.back(), aligned_bytes(step.op->output().bytes())));
  }
  candidate.is_own = std::ranges::all_of(parts, &Candidate::is_own);
  candidate.workspace_bytes = checked_add(
      starts.back(), std::ranges::max(parts, {}, &Candidate::workspace_bytes).workspace_bytes);
  candidate.bind = [parts, starts, steps](const Binding& all) -> Kernel {
    auto* workspace = static_cast<std::byte*>(all.workspace);
    std::vector<const void*> tensors = all.inputs;
    std::vector<Kernel> kernels;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      Binding own{.outputs = {i + 1 < parts.size() ? workspace + starts[i] : all.outputs[0]},
                  .workspace = workspace + starts.back()};
      for (const std::size_t input : steps[i].inputs) own.inputs.push_back(tensors[input]);
      tensors.push_back(own.outputs[0]);
      kernels.push_back(parts[i].bind(own));
    }
    return in_turn(std::move(kernels));
  };
  return candidate;
}

}  // namespace layer_bench
