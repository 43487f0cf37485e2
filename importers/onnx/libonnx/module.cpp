#include <onnx/common/version.h>
#include <onnx/inliner/inliner.h>
#include <onnx/shape_inference/implementation.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <set>
#include <system_error>

#include "importers/onnx/libonnx/tensors.h"
#include "importers/onnx/library.h"
#include "support/errors.h"
#include "support/input_files.h"
#include "support/text.h"

namespace layer_bench::onnx {
namespace {

using ::onnx::AttributeProto;

template <class Proto>
Proto parse_file(const std::string& path, const std::string& kind) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError("cannot be read: " + std::generic_category().message(errno));
  note_input_file(path);
  Proto proto;
  bool is_parsed = false;
  if constexpr (std::is_same_v<Proto, ::onnx::ModelProto>) {
    is_parsed = parse_without_weights(file, proto);
  } else {
    is_parsed = proto.ParseFromIstream(&file);
  }
  if (!is_parsed) {
    throw InputError("it is no ONNX " + kind + ", or one that was cut off or damaged");
  }
  return proto;
}

// libonnx throws several kinds of exception.
auto with_input_errors(const std::string& place, const auto& work) {
  try {
    return work();
  } catch (const std::exception& error) {
    throw InputError(place + std::string(trimmed(on_one_line(error.what()))));
  }
}

TensorReader reader_for(const std::string& path, std::int64_t most_values) {
  return {.file = std::filesystem::absolute(path), .most_values = most_values};
}

Declaration declaration_of(const ::onnx::ValueInfoProto& proto) {
  const auto& tensor = proto.type().tensor_type();
  List sizes;
  for (const auto& size : tensor.shape().dim()) {
    if (size.has_dim_value() && size.dim_value() >= 0) {
      sizes.emplace_back(size.dim_value());
    } else {
      sizes.push_back(size.dim_param().empty() ? Value() : Value(size.dim_param()));
    }
  }
  return {.name = proto.name(),
          .type = static_cast<Type>(tensor.elem_type()),
          .sizes = tensor.has_shape() ? Value(sizes) : Value()};
}

Value value_of(const AttributeProto& attribute, TensorReader& tensors) {
  if (attribute.has_i()) return attribute.i();
  if (attribute.has_f()) return double{attribute.f()};
  if (attribute.has_s()) return attribute.s();
  if (attribute.has_t()) return tensors.read(attribute.t()).values;
  List items(attribute.ints().begin(), attribute.ints().end());
  for (const double number : attribute.floats()) items.emplace_back(number);
  for (const std::string& text : attribute.strings()) items.emplace_back(text);
  if (attribute.type() == AttributeProto::INT || attribute.type() == AttributeProto::FLOAT) {
    return 0;
  }
  return items;
}

Tensor tensor_of_constant(const ::onnx::NodeProto& node, TensorReader& tensors) {
  const AttributeProto& attribute = node.attribute(0);
  Tensor tensor;
  if (attribute.has_t()) {
    tensor = tensors.read(attribute.t());
  } else if (attribute.name().starts_with("value_int") ||
             attribute.name().starts_with("value_float")) {
    const Value value = value_of(attribute, tensors);
    const bool is_list = value.as<List>() != nullptr;
    std::vector<double> numbers;
    for (const Value& item : is_list ? value.items() : List(1, value)) {
      numbers.push_back(within_exact(item.as_number().value_or(0)));
    }
    tensor = {.type = attribute.name().starts_with("value_int") ? Type::kInt64 : Type::kFloat,
              .shape = is_list ? Shape{std::ssize(numbers)} : Shape(),
              .values = numbers};
  }
  tensor.name = node.output(0);
  return tensor;
}

Graph graph_of(const ::onnx::GraphProto& proto, TensorReader& tensors);

Node node_of(const ::onnx::NodeProto& proto, TensorReader& tensors) {
  Node node{.name = proto.name(),
            .type = proto.op_type(),
            .domain = proto.domain(),
            .inputs = {proto.input().begin(), proto.input().end()},
            .outputs = {proto.output().begin(), proto.output().end()},
            .serialized = proto.SerializeAsString()};
  for (const AttributeProto& attribute : proto.attribute()) {
    if (attribute.has_g()) {
      node.bodies.emplace_back(graph_of(attribute.g(), tensors)).attribute = attribute.name();
    } else {
      node.attributes.emplace_back(attribute.name(), value_of(attribute, tensors));
    }
  }
  for (const auto& entry : proto.metadata_props()) node.metadata[entry.key()] = entry.value();
  return node;
}

Graph graph_of(const ::onnx::GraphProto& proto, TensorReader& tensors) {
  Graph graph;
  std::set<std::string> held;
  for (const auto& tensor : proto.initializer()) {
    graph.constants.push_back(tensors.read(tensor));
    held.insert(tensor.name());
  }
  for (const auto& sparse : proto.sparse_initializer()) {
    graph.constants.push_back({.name = sparse.values().name(),
                               .type = static_cast<Type>(sparse.values().data_type()),
                               .shape = Shape(sparse.dims().begin(), sparse.dims().end())});
  }
  for (const auto& input : proto.input()) {
    if (!held.contains(input.name())) graph.inputs.push_back(declaration_of(input));
  }
  std::ranges::transform(proto.output(), std::back_inserter(graph.outputs), declaration_of);
  std::ranges::transform(proto.value_info(), std::back_inserter(graph.others), declaration_of);
  for (const auto& node : proto.node()) {
    if (node.op_type() == "Constant" && node.attribute_size() == 1 && node.output_size() == 1) {
      graph.constants.push_back(tensor_of_constant(node, tensors));
    } else {
      graph.nodes.push_back(node_of(node, tensors));
    }
  }
  return graph;
}

void add_input(const Tensor& tensor, ::onnx::GraphProto& graph) {
  ::onnx::TensorProto held;
  if (write_tensor(tensor, held)) {
    *graph.add_initializer() = std::move(held);
    return;
  }
  ::onnx::ValueInfoProto& input = *graph.add_input();
  input.set_name(tensor.name);
  auto& type = *input.mutable_type()->mutable_tensor_type();
  type.set_elem_type(static_cast<int>(tensor.type));
  if (!tensor.shape) return;
  auto& shape = *type.mutable_shape();
  for (const std::int64_t size : *tensor.shape) shape.add_dim()->set_dim_value(size);
}

Tensor inferred_tensor(const std::string& name, const ::onnx::GraphProto& graph) {
  const auto found = std::ranges::find(graph.value_info(), name, &::onnx::ValueInfoProto::name);
  if (found == graph.value_info().end()) return {.name = name};
  const Declaration declared = declaration_of(*found);
  Tensor tensor{.name = name, .type = declared.type};
  Shape shape;
  for (const Value& size : declared.sizes.items()) {
    if (size.as<std::int64_t>() == nullptr) return tensor;
    shape.push_back(*size.as<std::int64_t>());
  }
  if (!declared.sizes.is_unknown()) tensor.shape = shape;
  return tensor;
}

class Libonnx final : public Library {
 public:
  std::string version() const override { return ::onnx::LAST_RELEASE_VERSION; }

  Model read_model(const std::string& path, std::int64_t most_values) const override {
    return with_input_errors(path + ": ", [&] {
      auto proto = parse_file<::onnx::ModelProto>(path, "model");
      if (proto.graph().node_size() == 0) throw InputError("it is no ONNX model, or has no nodes");
      if (proto.functions_size() > 0) ::onnx::inliner::InlineLocalFunctions(proto);
      TensorReader tensors = reader_for(path, most_values);
      Model model{.path = path, .graph = graph_of(proto.graph(), tensors)};
      for (const auto& opset : proto.opset_import()) {
        model.opsets[opset.domain() == "ai.onnx" ? "" : opset.domain()] = opset.version();
      }
      model.opsets.try_emplace("", 1);
      if (!tensors.refused_paths.empty()) {
        model.notes.push_back("'" + tensors.refused_paths.front() +
                              "' lies outside the model's folder, and is not read");
      }
      return model;
    });
  }

  Tensor read_tensor(const std::string& path) const override {
    return with_input_errors(path + ": ", [&] {
      return reader_for(path, std::numeric_limits<std::int32_t>::max())
          .read(parse_file<::onnx::TensorProto>(path, "tensor"));
    });
  }

  // A model of the one node gets the same inference as any, that of ops made of others included.
  std::vector<Tensor> infer(const Model& model, const Node& node,
                            const std::vector<Tensor>& inputs) const override {
    ::onnx::ModelProto proto;
    proto.set_ir_version(::onnx::IR_VERSION);
    for (const auto& [domain, version] : model.opsets) {
      auto& opset = *proto.add_opset_import();
      opset.set_domain(domain);
      opset.set_version(version);
    }
    ::onnx::GraphProto& graph = *proto.mutable_graph();
    if (!graph.add_node()->ParseFromString(node.serialized)) return {};
    if (node.is_standard()) graph.mutable_node(0)->clear_domain();
    std::set<std::string> added{""};
    for (const Tensor& input : inputs) {
      if (added.insert(input.name).second) add_input(input, graph);
    }
    with_input_errors("", [&] {
      constexpr int kThrowErrors = 1;
      ::onnx::shape_inference::InferShapes(proto, ::onnx::OpSchemaRegistry::Instance(),
                                           ::onnx::ShapeInferenceOptions(false, kThrowErrors));
    });
    std::vector<Tensor> outputs;
    for (const std::string& name : node.outputs) outputs.push_back(inferred_tensor(name, graph));
    return outputs;
  }
};

}  // namespace

const Library* layer_bench_onnx_library() {
  static const Libonnx libonnx;
  return &libonnx;
}

}  // namespace layer_bench::onnx
