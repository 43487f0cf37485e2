#include "benchmarks/measure/graph/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>

#include "layers/ops/cast.h"
#include "layers/ops/copies.h"
#include "support/text.h"

namespace layer_bench {
namespace {

DType storage_of(DType dtype) { return dtype == DType::kTf32 ? DType::kFp32 : dtype; }

std::string word_for(const Layout& layout, const TensorSpec& tensor) {
  return layout.is_row_major ? image_layout(tensor, false).name : layout.name;
}

class Scheduler {
 public:
  Scheduler(const LoadedVariant& variant, const Planner& planner)
      : variant_(variant), planner_(planner), network_(*variant.network) {
    network_.layers.clear();
    for (const Layer& layer : variant.network->layers) layer_names_.insert(layer.name);
  }

  Schedule run() && {
    std::set<std::string> read;
    for (const Layer& layer : variant_.network->layers) {
      add(layer);
      read.insert(layer.from.begin(), layer.from.end());
    }
    for (const std::string& name : network_.outputs) read.erase(name);
    for (const Layer& layer : variant_.network->layers) {
      for (std::size_t i = 0; i < layer.op->outputs().size(); ++i) {
        const std::string name = layer.output_name(i);
        if (made_.contains(name) && !read.contains(name)) schedule_.results.push_back(name);
      }
    }
    schedule_.source = variant_.network;
    schedule_.network = std::make_shared<const Network>(std::move(network_));
    return std::move(schedule_);
  }

 private:
  // A view shares its slot with what it relabels, but not its shape.
  struct Form {
    std::size_t slot = 0;
    TensorSpec tensor;
    Layout layout;
  };

  void add(const Layer& layer) {
    const Op& op = *layer.op;
    if (op.is_view()) {
      const std::size_t slot = input_slot(layer, 0, plain_layout(op.input()));
      define(layer.output_name(0), {slot, op.output(), plain_layout(op.output())});
      return push(layer, {.inputs = {slot}});
    }
    Schedule::Step step = planned(layer);
    if (const auto& candidate = step.candidate) {
      for (std::size_t i = 0; i < op.inputs().size(); ++i) {
        step.inputs.push_back(input_slot(layer, i, candidate->inputs.at(i)));
      }
      for (std::size_t i = 0; i < op.outputs().size(); ++i) {
        const std::string name = layer.output_name(i);
        step.outputs.push_back(new_slot({name, {op.outputs()[i]}, candidate->outputs.at(i)}));
        define(name, {step.outputs.back(), op.outputs()[i], candidate->outputs[i]});
      }
    }
    push(layer, std::move(step));
  }

  Schedule::Step planned(const Layer& layer) {
    const auto chosen = variant_.engines.find(layer.name);
    const bool has_choice = chosen != variant_.engines.end();
    const PlanRequest request{
        .op = layer.op.get(),
        .layout = layer.layout_under(variant_.settings.layout),
        .max_candidates = has_choice ? std::numeric_limits<std::size_t>::max() : 1};
    const auto [entry, is_new] = plans_.try_emplace(
        fmt::format("{} {} {}", layer.op->signature(), name_of(request.layout), has_choice));
    if (is_new) entry->second = planner_.plan(request);
    const std::vector<Candidate>& candidates = entry->second.candidates;
    if (candidates.empty()) return {.refusal = entry->second.refusal};
    if (!has_choice) return {.candidate = candidates.front()};

    std::vector<std::string> names;
    for (const Candidate& candidate : candidates) {
      if (names.emplace_back(candidate.engine()) == chosen->second) return {.candidate = candidate};
    }
    throw InputError(fmt::format("--engine: {} has no engine '{}' here, but {}", layer.name,
                                 chosen->second, join(names, ", ")));
  }

  // Holds that input of the layer in that layout, once any conversions have run.
  std::size_t input_slot(const Layer& layer, std::size_t input, const Layout& layout) {
    const Operand& operand = layer.op->inputs()[input];
    // A backward pass reads gradients, which no layer here makes.
    std::string name =
        input < layer.from.size() && layer.pass == Pass::kForward ? layer.from[input] : "";
    if (!made_.contains(name) && std::ranges::count(network_.inputs, name) != 0) {
      const Layout plain = plain_layout(operand);
      define(name, {new_slot({name, operand, plain, true}), operand, plain});
    }
    if (!made_.contains(name)) return given_slot(name, operand, layout);
    const Form first = made_.at(name).front();
    if (first.tensor.shape != operand.shape) return given_slot("", operand, layout);
    if (!layer.op->reads(input)) return first.slot;
    if (storage_of(first.tensor.dtype) != storage_of(operand.dtype)) {
      name = cast(name, operand.dtype, layer);
      if (!made_.contains(name)) return given_slot(name, operand, layout);
    }
    return reordered(name, layout, layer);
  }

  std::size_t given_slot(const std::string& name, const Operand& operand, const Layout& layout) {
    const Schedule::Slot slot{name, operand, layout, true};
    if (name.empty()) return new_slot(slot);
    const auto [entry, is_new] =
        constants_.try_emplace(fmt::format("{} {} {} {}", name, name_of(operand.dtype),
                                           shape_text(operand.shape), word_for(layout, operand)));
    if (is_new) entry->second = new_slot(slot);
    return entry->second;
  }

  // Gives the name of the result.
  std::string cast(const std::string& name, DType dtype, const Layer& reader) {
    const auto [entry, is_new] = casts_.try_emplace({name, dtype});
    if (!is_new) return entry->second;
    const Form from = made_.at(name).front();
    Layer layer = conversion(name, name_of(dtype), reader);
    layer.op = std::make_shared<Cast>(from.tensor, Attributes({{"to", name_of(dtype)}}));
    layer.layout = from.layout.is_row_major ? LayoutChoice::kNchw : LayoutChoice::kNhwc;
    add(layer);
    return entry->second = layer.name;
  }

  std::size_t reordered(const std::string& name, const Layout& layout, const Layer& reader) {
    std::vector<Form>& forms = made_.at(name);
    for (const Form& form : forms) {
      if (form.layout.matches(layout)) return form.slot;
    }
    const Form from = forms.front();
    const std::string word = word_for(layout, from.tensor);
    Layer layer = conversion(name, word, reader);
    layer.op = std::make_shared<Reorder>(from.tensor, word_for(from.layout, from.tensor), word);
    forms.push_back({new_slot({layer.name, {from.tensor}, layout}), from.tensor, layout});
    push(layer, {.candidate = planner_.plan_reorder(from.tensor, from.layout, layout),
                 .inputs = {from.slot},
                 .outputs = {forms.back().slot}});
    return forms.back().slot;
  }

  // With no op yet. It counts toward the module of the layer that asks for it.
  Layer conversion(const std::string& tensor, const std::string& target, const Layer& reader) {
    std::string name = tensor + ".to_" + target;
    while (!layer_names_.insert(name).second) name += '_';
    return {.name = name,
            .module = reader.module,
            .module_type = reader.module_type,
            .batch = reader.batch,
            .calls = reader.calls,
            .from = {tensor}};
  }

  std::size_t new_slot(Schedule::Slot slot) {
    schedule_.slots.push_back(std::move(slot));
    return schedule_.slots.size() - 1;
  }

  void define(const std::string& name, const Form& form) {
    made_[name] = {form};
    schedule_.slot_of[name] = form.slot;
  }

  void push(const Layer& layer, Schedule::Step step) {
    network_.layers.push_back(layer);
    schedule_.steps.push_back(std::move(step));
  }

  const LoadedVariant& variant_;
  const Planner& planner_;
  Network network_;
  Schedule schedule_;
  std::set<std::string> layer_names_;
  std::map<std::string, std::vector<Form>> made_;  // by tensor; as it was made, and as converted
  std::map<std::string, std::size_t> constants_;
  std::map<std::pair<std::string, DType>, std::string> casts_;
  std::map<std::string, Plan> plans_;
};

}  // namespace

std::shared_ptr<const Schedule> schedule_of(const LoadedVariant& variant, const Planner& planner) {
  return std::make_shared<const Schedule>(Scheduler(variant, planner).run());
}

}  // namespace layer_bench
