#include "tests/support/onnx_files.h"

#include <onnx/defs/parser.h>

#include <stdexcept>

namespace layer_bench::testing {
namespace {

template <class Proto>
Proto parsed(const std::string& text) {
  Proto proto;
  const auto status = ::onnx::OnnxParser::Parse(proto, text.c_str());
  if (!status.IsOK()) throw std::invalid_argument(status.ErrorMessage());
  return proto;
}

}  // namespace

std::string onnx_model(const std::string& graph, const OnnxExtras& extras) {
  auto model = parsed<::onnx::ModelProto>(R"(<ir_version: 10, opset_import: ["" : )" +
                                          std::to_string(extras.opset) +
                                          R"(, "acme" : 1, "com.microsoft" : 1]> model )" + graph);
  for (const auto& [declaration, file] : extras.external) {
    ::onnx::TensorProto& tensor = *model.mutable_graph()->add_initializer();
    tensor = parsed<::onnx::TensorProto>(declaration + " = {}");
    tensor.set_data_location(::onnx::TensorProto::EXTERNAL);
    auto& location = *tensor.add_external_data();
    location.set_key("location");
    location.set_value(file);
  }
  for (int i = 0; const std::string& name : extras.node_names) {
    model.mutable_graph()->mutable_node(i++)->set_name(name);
  }
  return model.SerializeAsString();
}

std::string onnx_tensor(const std::string& text) {
  return parsed<::onnx::TensorProto>(text).SerializeAsString();
}

}  // namespace layer_bench::testing
