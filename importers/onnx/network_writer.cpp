#include "importers/onnx/network_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "importers/onnx/converter.h"
#include "importers/onnx/node_names.h"
#include "importers/unique_names.h"
#include "layers/provenance.h"

namespace layer_bench::onnx {
namespace {

// The floating-point type that most of the steps run in.
DType main_dtype(const Program& program) {
  std::map<DType, int> counts{{DType::kFp32, 0}};
  for (const Step& step : program.steps) {
    const DType dtype = step.op->dtype();
    if (!is_8_bit(dtype) && !is_integer(dtype) && step.kind != "cast") ++counts[dtype];
  }
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })
      ->first;
}

class NetworkWriter {
 public:
  NetworkWriter(const Model& model, const Program& program)
      : model_(model), program_(program), dtype_(main_dtype(program)) {
    for (const Step& step : program.steps) {
      if (!step.is_fused && step.kind != "reshape") ++steps_of_node_[step.node];
    }
  }

  ImportedNetwork write(const Flows& inputs) {
    const std::filesystem::path file = model_.path;
    ImportedNetwork network{.name = usable_name(file.stem()),
                            .origin = model_.path,
                            .comment = "The layers of " + file.filename().string() + "."};
    for (const Flow& input : inputs) {
      if (!input.is_constant) declare(input);
    }
    if (!inputs_.empty()) previous_ = {inputs_.front().first};
    for (const Step& step : program_.steps) {
      network.entries.push_back(
          {.keys = keys_of(step), .place = model_.path + ": " + label_of(*step.node)});
    }
    network.header = {{"dtype", name_of(dtype_)},    {"framework", name_of(Framework::kOnnx)},
                      {"assumed", program_.assumed}, {"inputs", inputs_},
                      {"weights", weights_},         {"constants", constants_}};
    std::vector<std::string> read_too = model_outputs();
    std::erase_if(read_too, [&](const std::string& name) { return !read_.contains(name); });
    if (!read_too.empty()) network.header.emplace_back("outputs", read_too);
    return network;
  }

  // Under the names that `write` gave. Throws Unsupported if any is absent.
  StoredValues values() const {
    StoredValues stored;
    const auto keep = [&](const std::string& name, const Flow& flow) {
      if (!flow.values && !flow.load) {
        throw Unsupported("'" + flow.name + "' is absent, or made by an op that is not here");
      }
      if (!flow.values) {
        stored.tensors.try_emplace(name, flow.elements(), flow.load);
        return;
      }
      const auto held = std::make_shared<const std::vector<double>>(*flow.values);
      stored.tensors.try_emplace(name, std::ssize(*held), [held]() -> ValueAt {
        return [held](std::int64_t offset) { return (*held)[offset]; };
      });
    };
    for (std::size_t i = 0; i < program_.steps.size(); ++i) {
      const Step& step = program_.steps[i];
      if (!step.op->why_missing().empty()) continue;
      for (const Flow& input : step.inputs) {
        if (input.is_constant) keep(declared_.at({input.name, input.own_shape()}), input);
      }
      for (std::size_t input = step.inputs.size(); const Flow& parameter : step.parameters) {
        keep(StoredValues::name_of_input(names_[i], input++), parameter);
      }
    }
    stored.outputs = model_outputs();
    return stored;
  }

 private:
  // One that no layer makes has no name.
  std::vector<std::string> model_outputs() const {
    std::vector<std::string> names;
    for (const Declaration& output : model_.graph.outputs) {
      const auto flow = program_.flows.find(output.name);
      const auto step = flow == program_.flows.end() ? std::nullopt : flow->second.step;
      names.push_back(step ? outputs_.at(*step).at(flow->second.output) : "");
    }
    return names;
  }

  std::string declare(const Flow& flow) {
    const auto [entry, is_new] = declared_.try_emplace({flow.name, flow.own_shape()});
    if (!is_new) return entry->second;
    Record& learned_or_not = flow.is_weight ? weights_ : constants_;
    entry->second = unique_(usable_name(flow.name));
    (flow.is_constant ? learned_or_not : inputs_).emplace_back(entry->second, flow.own_shape());
    return entry->second;
  }

  // The outputs of a step that has several are "name.0" and so on, which must be free too.
  std::string name_step(const Step& step, const std::string& of_node) {
    const int others =
        steps_of_node_[step.node] - (step.is_fused || step.kind == "reshape" ? 0 : 1);
    const std::string wanted = usable_name(others > 0 ? of_node + "." + step.kind : of_node);
    const std::size_t count = step.op->outputs().size();
    while (true) {
      std::string name = unique_(wanted);
      std::vector<std::string> outputs;
      bool are_free = true;
      for (std::size_t i = 0; i < count; ++i) {
        outputs.push_back(count == 1 ? name : fmt::format("{}.{}", name, i));
        if (count > 1) are_free &= unique_(outputs.back()) == outputs.back();
      }
      if (!are_free) continue;
      outputs_.push_back(outputs);
      return names_.emplace_back(name);
    }
  }

  Record keys_of(const Step& step) {
    const NodeName node = name_node(*step.node);
    std::vector<std::string> sources;
    for (const Flow& input : step.inputs) {
      sources.push_back(input.step ? outputs_.at(*input.step).at(input.output) : declare(input));
    }
    read_.insert(sources.begin(), sources.end());
    const std::string name = name_step(step, node.name);
    Record keys{{"name", name}, {"op", step.kind}};
    if (sources.empty()) {
      keys.emplace_back("input", List());
    } else if (sources != previous_) {
      keys.emplace_back("from", sources.size() == 1 ? Value(sources[0]) : Value(sources));
    }
    previous_ = outputs_.back().size() == 1 ? outputs_.back() : std::vector<std::string>();
    for (const auto& [key, value] : step.attributes) {
      keys.emplace_back(key, value.as<std::string>() != nullptr ? as_literal(value.text()) : value);
    }
    if (step.op->dtype() != dtype_ && step.kind != "unsupported") {
      keys.emplace_back("dtype", name_of(step.op->dtype()));
    }
    if (step.is_fused) keys.emplace_back("fused", true);
    if (step.is_row_major) keys.emplace_back("layout", "nchw");
    for (const auto& [key, text] :
         {std::pair("module", node.module),
          {"module_type", node.module_type},
          {"source_name", step.node->name == name ? "" : step.node->name}}) {
      if (!text.empty()) keys.emplace_back(key, as_literal(text));
    }
    return keys;
  }

  const Model& model_;
  const Program& program_;
  DType dtype_;
  std::map<const Node*, int> steps_of_node_;
  UniqueNames unique_;
  std::map<std::pair<std::string, Shape>, std::string> declared_;
  Record inputs_;
  Record weights_;
  Record constants_;
  std::vector<std::string> names_;                 // of each step so far
  std::vector<std::vector<std::string>> outputs_;  // likewise
  std::vector<std::string> previous_;
  std::set<std::string> read_;
};

}  // namespace

ImportedNetwork network_of(const Model& model, const Program& program, const Flows& inputs) {
  if (program.steps.empty()) {
    throw InputError(model.path + ": it computes nothing from its inputs, and so has no layers");
  }
  return NetworkWriter(model, program).write(inputs);
}

StoredValues values_of(const Model& model, const Program& program, const Flows& inputs) {
  if (!program.why_inexact.empty()) throw Unsupported(program.why_inexact);
  NetworkWriter writer(model, program);
  writer.write(inputs);
  return writer.values();
}

}  // namespace layer_bench::onnx
