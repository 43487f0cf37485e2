#include "layers/kernels/expert_products.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "layers/ops/copies.h"

namespace layer_bench {
namespace {

// Each expert's product. Those of equally many rows share one.
using Experts = std::vector<std::shared_ptr<const Candidate>>;

std::int64_t bytes_of_a_row(const TensorSpec& tensor) {
  return tensor.shape.back() * bytes_per_element(tensor.dtype);
}

Experts plan_each_expert(const GroupedDense& op, const Planner& planner) {
  const std::int64_t alignment =
      std::gcd(kBufferAlignment, std::gcd(bytes_of_a_row(op.input()), bytes_of_a_row(op.output())));
  std::map<std::int64_t, std::shared_ptr<const Candidate>> by_rows;
  Experts experts;
  for (std::int64_t i = 0; i < op.used_experts(); ++i) {
    const std::int64_t rows = op.starts()[i + 1] - op.starts()[i];
    if (!by_rows.contains(rows)) {
      by_rows[rows] = std::make_shared<const Candidate>(
          planner.favourite(*op.expert_on(rows), LayoutChoice::kAuto, alignment));
    }
    experts.push_back(by_rows[rows]);
    if (experts.back()->activations != experts.front()->activations) {
      throw Unsupported("the experts' products would not all quantise their activations");
    }
  }
  return experts;
}

// Of each expert's part of that input, and then of its end.
Shape starts_of_parts(const Experts& experts, std::size_t input) {
  Shape starts{0};
  for (const auto& expert : experts) {
    starts.push_back(checked_add(starts.back(), aligned_bytes(expert->inputs[input].bytes)));
  }
  return starts;
}

// A part that needs a reorder is first copied to the workspace, which aligns it.
Layout stacked_layout(const TensorSpec& stack, const Experts& experts, std::size_t input,
                      const Planner& planner) {
  const Shape starts = starts_of_parts(experts, input);
  const auto is_plain = [&](const auto& expert) { return expert->inputs[input].is_row_major; };
  if (starts.back() == stack.bytes() && std::ranges::all_of(experts, is_plain)) {
    return plain_layout(stack);
  }
  const TensorSpec part{{stack.shape.begin() + 1, stack.shape.end()}, stack.dtype};
  const std::int64_t room = aligned_bytes(part.bytes());
  std::vector<Candidate> copies;
  std::map<const Candidate*, Candidate> reorders;
  Candidate packer{.workspace_bytes = room};
  for (const auto& expert : experts) {
    const std::int64_t number = std::ssize(copies);
    const Slice slice({{{{stack.shape[0], part.elements()}, stack.dtype}}},
                      Attributes({{"axis", 0}, {"begin", number}, {"end", number + 1}}));
    copies.push_back(planner.favourite(slice, LayoutChoice::kNchw));
    if (is_plain(expert) || reorders.contains(expert.get())) continue;
    const Candidate& reorder = reorders[expert.get()] =
        planner.plan_packing(part, expert->inputs[input]);
    packer.workspace_bytes = std::max(packer.workspace_bytes, room + reorder.workspace_bytes);
  }
  packer.bind = [=](const Binding& all) -> Kernel {
    auto* workspace = static_cast<std::byte*>(all.workspace);
    std::vector<Kernel> steps;
    for (std::size_t i = 0; i < experts.size(); ++i) {
      std::byte* target = static_cast<std::byte*>(all.outputs[0]) + starts[i];
      const auto reorder = reorders.find(experts[i].get());
      steps.push_back(
          copies[i].bind({all.inputs, {reorder == reorders.end() ? target : workspace}}));
      if (reorder == reorders.end()) continue;
      steps.push_back(reorder->second.bind({{workspace}, {target}, workspace + room}));
    }
    return in_turn(std::move(steps));
  };
  return packed_layout("by_expert", starts.back(), std::move(packer));
}

}  // namespace

Candidate plan_expert_products(const GroupedDense& op, const Planner& planner) {
  const Experts experts = plan_each_expert(op, planner);
  Candidate candidate = plain_candidate(op, experts.front()->kernels);
  candidate.kernels.front().insert(0, "each_expert:");
  candidate.activations = experts.front()->activations;
  for (const auto& expert : experts) {
    candidate.is_reference |= expert->is_reference;
    candidate.roundings = std::max(candidate.roundings, expert->roundings);
    candidate.workspace_bytes = std::max(candidate.workspace_bytes, expert->workspace_bytes);
  }
  std::vector<Shape> starts{op.starts()};  // in bytes, of each input but the last
  for (std::int64_t& start : starts[0]) start *= bytes_of_a_row(op.input());
  for (std::size_t input = 1; input + 1 < op.inputs().size(); ++input) {
    candidate.inputs[input] = stacked_layout(op.inputs()[input], experts, input, planner);
    starts.push_back(starts_of_parts(experts, input));
  }
  candidate.bind = [experts, starts, first_rows = op.starts(),
                    output_row = bytes_of_a_row(op.output())](const Binding& all) -> Kernel {
    std::vector<Kernel> steps;
    for (std::size_t i = 0; i < experts.size(); ++i) {
      Binding own{
          .outputs = {static_cast<std::byte*>(all.outputs[0]) + (first_rows[i] * output_row)},
          .workspace = all.workspace};
      for (std::size_t input = 0; input < starts.size(); ++input) {
        own.inputs.push_back(static_cast<const std::byte*>(all.inputs[input]) + starts[input][i]);
      }
      steps.push_back(experts[i]->bind(own));
    }
    return in_turn(std::move(steps));
  };
  return candidate;
}

}  // namespace layer_bench
