#include "benchmarks/measure/graph/checked_pass.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "benchmarks/measure/bound_layer.h"
#include "benchmarks/measure/output_check.h"
#include "support/errors.h"

namespace layer_bench {
namespace {

class RealInputs final : public InputValues {
 public:
  double at(std::size_t input, std::int64_t offset) const override {
    return tensors[input]->at(offset);
  }

  std::vector<const HostTensor*> tensors;
};

// As the root of a number below 0 has, or a mask of infinities.
bool has_no_finite_answer(const Op& op, std::size_t output, const RealInputs& inputs,
                          const HostTensor& actual) {
  if (std::ranges::any_of(inputs.tensors,
                          [](const auto* each) { return each->first_not_finite().has_value(); })) {
    return true;
  }
  const std::optional<std::int64_t> offset = actual.first_not_finite();
  const TensorSpec& tensor = op.outputs()[output];
  return offset &&
         !std::isfinite(round_to(
             tensor.dtype, op.reference(inputs, output, index_at(*offset, tensor.shape)).value));
}

class CheckedPass {
 public:
  CheckedPass(const BoundNetwork& network, GivenValues& values)
      : network_(network),
        schedule_(network.schedule()),
        values_(values),
        last_reader_(schedule_.slots.size()) {
    for (std::size_t i = 0; i < schedule_.steps.size(); ++i) {
      for (const std::size_t slot : schedule_.steps[i].inputs) last_reader_[slot] = i;
    }
  }

  NetworkCheck run(const std::vector<std::string>& wanted) && {
    std::set<std::size_t> kept;
    for (const std::string& name : wanted) kept.insert(schedule_.slot_of.at(name));
    NetworkCheck check;
    for (std::size_t i = 0; i < schedule_.steps.size(); ++i) {
      check.layers.push_back(run_step(i));
      std::erase_if(on_host_, [&](const auto& entry) {
        return last_reader_[entry.first] <= i && !kept.contains(entry.first);
      });
    }
    for (const std::string& name : wanted) {
      check.tensors.emplace(name, on_host_.at(schedule_.slot_of.at(name)));
    }
    return check;
  }

 private:
  RealInputs inputs_of(std::size_t step) {
    RealInputs inputs;
    for (const std::size_t slot : schedule_.steps[step].inputs) {
      if (!on_host_.contains(slot)) give(slot, schedule_.layer(step), inputs);
      inputs.tensors.push_back(&on_host_.at(slot));
    }
    return inputs;
  }

  // The slot is the next input of the layer after those so far.
  void give(std::size_t slot, const Layer& layer, const RealInputs& so_far) {
    const Schedule::Slot& given = schedule_.slots[slot];
    const std::size_t input = so_far.tensors.size();
    const ValueAt value_at =
        given.name.empty()
            ? values_.of_input(layer, input, input > 0 ? so_far.tensors[0]->rms() : 0)
            : values_.of_tensor(given.name, given.tensor);
    const HostTensor& values = on_host_.try_emplace(slot, given.tensor, value_at).first->second;
    write_in_layout(network_.device(), given.tensor, given.layout, network_.buffer(slot),
                    [&](Buffer& plain) { plain.write(0, values.bytes()); });
  }

  LayerCheck run_step(std::size_t index) {
    const Schedule::Step& step = schedule_.steps[index];
    const RealInputs inputs = inputs_of(index);
    if (!step.candidate) return {};
    const Layer& layer = schedule_.layer(index);
    if (const std::string fault = index_fault(*layer.op, inputs); !fault.empty()) {
      throw Unsupported(fmt::format("the network cannot run whole: in {}, {}", layer.name, fault));
    }
    for (const std::size_t slot : step.outputs) {
      network_.buffer(slot).fill(poison_for(schedule_.slots[slot].tensor.dtype));
    }
    try {
      network_.kernel(index)();
      network_.device().synchronize();
    } catch (const std::runtime_error& error) {
      throw LaunchFailure(index, error.what());
    }

    LayerCheck check;
    for (std::size_t output = 0; output < step.outputs.size(); ++output) {
      try {
        check_one(*layer.op, *step.candidate, output, step.outputs[output], inputs, check);
      } catch (const WrongOutput& error) {
        check.error = fmt::format("{}, from {}", error.what(), step.candidate->engine());
      }
    }
    const double rms = on_host_.at(step.outputs.front()).rms();
    if (std::isfinite(rms)) check.output_rms = rms;
    return check;
  }

  void check_one(const Op& op, const Candidate& candidate, std::size_t output, std::size_t slot,
                 const RealInputs& inputs, LayerCheck& check) {
    const Schedule::Slot& held = schedule_.slots[slot];
    try {
      read_from_layout(network_.device(), held.tensor, held.layout, network_.buffer(slot),
                       [&](const Buffer& plain) {
                         on_host_.try_emplace(slot, held.tensor, plain);
                         check_output(op, output, inputs, plain, candidate);
                       });
    } catch (const WrongOutput&) {
      if (!has_no_finite_answer(op, output, inputs, on_host_.at(slot))) throw;
      check.warning =
          "the network's values are not finite here, so the kernel was checked on others";
      const BoundLayer checked_alone(network_.device(), op, candidate);
    }
  }

  const BoundNetwork& network_;
  const Schedule& schedule_;
  GivenValues& values_;
  std::vector<std::size_t> last_reader_;       // of each slot
  std::map<std::size_t, HostTensor> on_host_;  // by slot
};

}  // namespace

std::string NetworkCheck::error() const {
  const auto wrong =
      std::ranges::find_if(layers, [](const LayerCheck& layer) { return !layer.error.empty(); });
  return wrong == layers.end() ? "" : wrong->error;
}

NetworkCheck check_network(const BoundNetwork& network, GivenValues& values,
                           std::vector<std::string> wanted_tensors) {
  const Schedule& schedule = network.schedule();
  std::erase_if(wanted_tensors,
                [&](const std::string& name) { return !schedule.slot_of.contains(name); });
  wanted_tensors.insert(wanted_tensors.end(), schedule.results.begin(), schedule.results.end());
  const Device::Annotation annotation = network.device().annotate("checked pass");
  NetworkCheck check = CheckedPass(network, values).run(wanted_tensors);
  network.fill_copies();
  return check;
}

// Some kernels add in an order of their own each time, which a decision can make much of.
void check_results(const BoundNetwork& network, const NetworkCheck& checked, const Kernel& launch) {
  constexpr double kLargestError = 0.02;
  const Schedule& schedule = network.schedule();
  const std::set<std::string> decided = decided_tensors(*schedule.network);
  for (const std::string& name : schedule.results) {
    const std::size_t slot = schedule.slot_of.at(name);
    if (!schedule.slots[slot].is_given) {
      network.buffer(slot).fill(poison_for(schedule.slots[slot].tensor.dtype));
    }
  }
  launch();
  for (const std::string& name : schedule.results) {
    const HostTensor now = network.read(schedule.slot_of.at(name));
    const double error = checked.tensors.at(name).relative_error_of(now);
    const bool was_written =
        std::ranges::count(now.bytes(), poison_for(now.spec().dtype)) < std::ssize(now.bytes());
    if (error <= kLargestError || (decided.contains(name) && was_written && std::isfinite(error))) {
      continue;
    }
    throw WrongOutput(
        fmt::format("run as a whole, the network gives another '{}' than a layer at a time", name));
  }
}

}  // namespace layer_bench
