#include "importers/onnx/converter.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "importers/onnx/graph_reading.h"
#include "importers/onnx/guessed_shapes.h"
#include "importers/onnx/misfits.h"
#include "importers/onnx/nodes/rules.h"
#include "layers/ops/missing.h"

namespace layer_bench::onnx {
namespace {

const Rule* rule_for(const Node& node) {
  static const Rules standard = [] {
    Rules all;
    for (const auto some :
         {attention_rules, constant_rules, copy_rules, indexing_rules, language_rules, map_rules,
          norm_rules, product_rules, recurrent_rules, window_rules}) {
      all.merge(some());
    }
    return all;
  }();
  static const std::map<std::string, Rules> of_runtime = runtime_rules();
  if (!node.is_standard() && !of_runtime.contains(node.domain)) return nullptr;
  const Rules& rules = node.is_standard() ? standard : of_runtime.at(node.domain);
  const auto found = rules.find(node.type);
  return found == rules.end() ? nullptr : &found->second;
}

class Converter {
 public:
  Converter(Context context, const DeclaredShape& declared_shape)
      : context_(std::move(context)), declared_shape_(declared_shape) {}

  Program run(const Flows& inputs) && {
    const Graph& graph = context_.model.graph;
    for (const Flow& input : inputs) flows()[input.name] = input;
    add_graph(graph);
    for (const Declaration& output : graph.outputs) {
      if (!makers_.contains(output.name) || !flows()[output.name].quantized) continue;
      Translation last(*makers_.at(output.name), context_);
      flows()[output.name] = last.dequantized(flows()[output.name]);
    }
    return std::move(context_.program);
  }

 private:
  std::map<std::string, Flow>& flows() { return context_.program.flows; }

  void add_graph(const Graph& graph) {
    for (const Tensor& tensor : graph.constants) {
      Flow& flow = flows()[tensor.name] = {tensor};
      flow.is_constant = true;
      flow.is_weight = !is_integer(dtype_for(tensor.type).value_or(DType::kInt64)) &&
                       product(tensor.shape.value_or(Shape())) > 1;
    }
    for (const auto* list : {&graph.others, &graph.outputs}) {
      for (const Declaration& each : *list) declarations_[each.name] = &each;
    }
    for (const Declaration& output : graph.outputs) needed_.insert(output.name);
    for (const Node& node : graph.nodes) {
      needed_.insert(node.inputs.begin(), node.inputs.end());
      needed_by_nodes_.insert(node.inputs.begin(), node.inputs.end());
      if (!node.inputs.empty()) readers_.emplace(node.inputs[0], &node);
      if (node.type == "If" && !node.inputs.empty()) choose_inputs_behind(node.inputs[0], graph);
    }
    needed_.erase("");
    for (const Node* node : nodes_in_order(graph)) {
      if (context_.stops_at_misfit && context_.program.misfit) return;
      try {
        add_node(*node);
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", label_of(*node), error.what()));
      }
    }
  }

  // An input of one element that decides a branch becomes a constant, which --set can give.
  void choose_inputs_behind(const std::string& condition, const Graph& graph, int most_steps = 4) {
    if (const auto found = flows().find(condition); found != flows().end()) {
      Flow& flow = found->second;
      if (flow.is_constant || flow.step || !flow.shape || flow.elements() != 1) return;
      flow.values = {static_cast<double>(context_.choose(condition, 1))};
      flow.is_constant = true;
      return;
    }
    static const std::set<std::string> logic{"Not",  "And",  "Or",       "Equal",   "Greater",
                                             "Less", "Cast", "Identity", "Reshape", "Squeeze"};
    const auto maker = std::ranges::find(graph.nodes, std::vector{condition}, &Node::outputs);
    if (maker == graph.nodes.end() || !logic.contains(maker->type) || most_steps == 0) return;
    for (const std::string& input : maker->inputs) {
      choose_inputs_behind(input, graph, most_steps - 1);
    }
  }

  void add_node(const Node& node) {
    if (node.outputs.empty()) throw InputError("it has no output");
    Translation translation(node, context_);
    const std::size_t steps_before = context_.program.steps.size();
    Flows outputs;
    const auto give_up = [&](const std::string& reason, const Record& cost = {}) {
      context_.program.steps.resize(steps_before);
      Translation afresh(node, context_);
      outputs = untranslated(afresh, reason, cost);
    };
    try {
      outputs = translated(translation);
    } catch (const KnownCost& known) {
      give_up(known.what(), known.cost());
    } catch (const Unsupported& reason) {
      give_up(reason.what());
    } catch (const InputError& error) {
      if (ran_as_exported(node)) throw InputError(std::string(error.what()) + kFixedSizes);
      std::optional<Misfit>& misfit = context_.program.misfit;
      if (!misfit) {
        misfit = misfit_of(translation);
        if (misfit) misfit->nodes_before = nodes_done_;
      }
      give_up(error.what());
    } catch (const std::out_of_range&) {
      give_up("its inputs or attributes are not of the lengths that ONNX gives them");
    }
    for (std::size_t i = 0; i < std::min(outputs.size(), node.outputs.size()); ++i) {
      if (node.outputs[i].empty()) continue;
      flows()[node.outputs[i]] = outputs[i];
      makers_[node.outputs[i]] = &node;
    }
    ++nodes_done_;
  }

  Flows translated(Translation& translation) {
    const Node& node = translation.node();
    if (node.type == "If" && node.is_standard()) return taken_branch(translation);
    const Rule* rule = rule_for(node);
    if (rule == nullptr) throw Unsupported(kNoSuchOp);
    Flows outputs = (*rule)(translation);
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (i >= outputs.size() && needed_.contains(node.outputs[i])) {
        throw Unsupported(fmt::format("its further output '{}' is not supported", node.outputs[i]));
      }
      if (i >= outputs.size()) continue;
      // Our ops know neither flags nor scalars.
      const Tensor inferred = translation.inferred(i);
      if (inferred.type != Type::kUnknown) outputs[i].type = inferred.type;
      if (inferred.shape == Shape() && outputs[i].shape == Shape{1}) outputs[i].shape = Shape();
    }
    return outputs;
  }

  Flows taken_branch(Translation& translation) {
    const bool holds = translation.input().values
                           ? translation.numbers("condition", 0).at(0) != 0
                           : translation.choose(translation.node().inputs[0], 1) != 0;
    const std::vector<Graph>& bodies = translation.node().bodies;
    const Graph& branch = bodies.at(
        std::ranges::find(bodies, holds ? "then_branch" : "else_branch", &Graph::attribute) -
        bodies.begin());
    add_graph(branch);
    Flows outputs;
    for (const Declaration& output : branch.outputs) outputs.push_back(flows().at(output.name));
    return outputs;
  }

  bool ran_as_exported(const Node& node) const {
    return context_.as_exported != nullptr &&
           std::ranges::any_of(context_.as_exported->steps, [&](const Step& step) {
             return step.node == &node && step.kind != "unsupported";
           });
  }

  // What libonnx infers, or else what we know of the op, or else what the file declares.
  Tensor known_output(Translation& translation, std::size_t index) {
    const std::string& name = translation.node().outputs[index];
    Tensor tensor = translation.inferred(index);
    if (!tensor.shape) tensor = completed(tensor, runtime_output(translation, index));
    if (const auto found = declarations_.find(name); found != declarations_.end()) {
      tensor = completed(
          tensor, {.type = found->second->type, .shape = declared(translation, *found->second)});
    }
    tensor.name = name;
    if (!tensor.shape && needed_by_nodes_.contains(name)) guess_shape(translation, tensor);
    return tensor;
  }

  // A guess that is marked serves better than losing all that follows. But an op that has a rule
  // failed for a reason that a guess would hide.
  void guess_shape(const Translation& translation, Tensor& tensor) {
    const Node& node = translation.node();
    const bool is_no_tensor = node.is_standard() && tensor.type == Type::kUnknown;
    if (rule_for(node) != nullptr || !node.bodies.empty() || is_no_tensor ||
        !translation.has_input(0) || !translation.input().shape ||
        translation.input().is_constant) {
      return;
    }
    const Tensor guess =
        guess_output(tensor.name, translation.input(), {readers_, declarations_, flows()});
    tensor = completed(tensor, guess);
    set_field(context_.program.assumed, "the shape of " + tensor.name,
              guess.shape.value_or(Shape()));
  }

  static Tensor completed(Tensor tensor, const Tensor& more) {
    if (tensor.type == Type::kUnknown) tensor.type = more.type;
    if (!tensor.shape) tensor.shape = more.shape;
    return tensor;
  }

  // What an export declares holds only for its own sizes.
  std::optional<Shape> declared(const Translation& translation, const Declaration& tensor) const {
    if (context_.as_exported == nullptr) return declared_shape_(tensor);
    const Flow* output = translation.as_exported(tensor.name);
    const Flow* input =
        translation.has_input(0) ? translation.as_exported(translation.node().inputs[0]) : nullptr;
    if (output == nullptr || input == nullptr) return std::nullopt;
    if (input->shape == output->shape) return translation.input().shape;
    return input->shape == translation.input().shape ? output->shape : std::nullopt;
  }

  Flows untranslated(Translation& translation, const std::string& reason, const Record& cost) {
    const Node& node = translation.node();
    Flows inputs = translation.inputs();
    std::erase_if(inputs, [](const Flow& input) { return input.name.empty(); });
    const bool is_random =
        node.type.starts_with("Random") || node.type == "Bernoulli" || node.type == "Multinomial";
    const bool is_constant = node.is_standard() && node.bodies.empty() && !is_random &&
                             std::ranges::all_of(inputs, &Flow::is_constant);
    const auto lost =
        std::ranges::find_if(inputs, [](const Flow& input) { return !input.lost_at.empty(); });
    Flows outputs;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      Flow& flow = outputs.emplace_back(
          Flow{node.outputs[i].empty() ? Tensor() : known_output(translation, i)});
      flow.is_constant = is_constant || (flow.shape && flow.elements() == 0);
      flow.is_weight = is_constant && std::ranges::any_of(inputs, &Flow::is_weight);
      flow.is_image = std::ranges::any_of(inputs, &Flow::is_image);
      if (!flow.shape) flow.lost_at = lost == inputs.end() ? label_of(node) : lost->lost_at;
      if (flow.shape && flow.elements() == 0) flow.values.emplace();
    }
    if (!std::ranges::all_of(outputs, &Flow::is_constant)) {
      add_missing(node, reason, cost, inputs, outputs);
    }
    return outputs;
  }

  void add_missing(const Node& node, const std::string& reason, const Record& cost, Flows inputs,
                   Flows& outputs) {
    const auto is_ours = [](const Flow& flow) {
      return flow.shape && flow.elements() > 0 && flow.sizes().size() <= kMaxRank;
    };
    Step step{
        .node = &node,
        .kind = "unsupported",
        .attributes = {{"type", node.is_standard() ? node.type : node.domain + "." + node.type}}};
    if (reason != kNoSuchOp) step.attributes.emplace_back("reason", reason);
    append(step.attributes, cost);
    List shapes;
    for (Flow& output : outputs) {
      if (!is_ours(output)) continue;
      output.step = context_.program.steps.size();
      output.output = shapes.size();
      shapes.emplace_back(output.own_shape());
    }
    if (!shapes.empty()) {
      step.attributes.emplace_back("output", shapes.size() == 1 ? shapes[0] : shapes);
    }
    std::erase_if(inputs, std::not_fn(is_ours));
    step.inputs = inputs;
    const DType dtype =
        inputs.empty() ? DType::kFp32 : dtype_for(inputs[0].type).value_or(DType::kFp32);
    step.op = std::make_shared<MissingOp>(std::vector<Operand>{{{{}, dtype}}},
                                          Attributes(step.attributes));
    context_.program.steps.push_back(std::move(step));
  }

  static constexpr auto kFixedSizes =
      ". The model was exported for other sizes; export it again with these, or with dynamic axes";

  Context context_;
  const DeclaredShape& declared_shape_;
  std::map<std::string, const Declaration*> declarations_;
  std::map<std::string, const Node*> makers_;
  std::multimap<std::string, const Node*> readers_;  // by their first input
  std::set<std::string> needed_by_nodes_;
  std::set<std::string> needed_;  // also as outputs
  std::size_t nodes_done_ = 0;
};

}  // namespace

std::string label_of(const Node& node) {
  const bool has_name = !node.name.empty() || node.outputs.empty();
  return fmt::format("{} '{}'", node.type, has_name ? node.name : node.outputs.front());
}

Program convert(Context context, const Flows& inputs, const DeclaredShape& declared_shape) {
  const std::string path = context.model.path;
  try {
    return Converter(std::move(context), declared_shape).run(inputs);
  } catch (const std::runtime_error& error) {
    throw InputError(path + ": " + error.what());
  }
}

}  // namespace layer_bench::onnx
