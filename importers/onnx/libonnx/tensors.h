#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>
#include <istream>

#include "importers/onnx/model.h"

namespace layer_bench::onnx {

// Reads the values of the tensors of one file.
struct TensorReader {
  // Without values if they are too many, of a type that we lack, or in a file that is absent.
  Tensor read(const ::onnx::TensorProto& proto);

  std::filesystem::path file;  // no external file outside its folder is opened
  std::int64_t most_values = 0;
  std::vector<std::string> refused_paths;
};

// Parses a model without its large initializers' bytes, so that they take no memory. A TensorReader
// finds them in the file again. False if the stream is no model.
bool parse_without_weights(std::istream& stream, ::onnx::ModelProto& model);

// False for the types that never decide a shape.
bool write_tensor(const Tensor& tensor, ::onnx::TensorProto& proto);

}  // namespace layer_bench::onnx
