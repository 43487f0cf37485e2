#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "layers/dtype.h"
#include "layers/shape.h"
#include "support/value.h"

// An ONNX file, without protobuf's types.
namespace layer_bench::onnx {

// By ONNX's numbers. It has further ones.
enum class Type : std::uint8_t {
  kUnknown = 0,
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kFloat16 = 10,
  kDouble = 11,
  kBfloat16 = 16,
  kFloat8 = 17,
  kUint4 = 21,
  kInt4 = 22,
  kFloat4 = 23,
};

// The dtype of that width that stands for it, if there is one.
constexpr std::optional<DType> dtype_for(Type type) {
  // clang-format off
  switch (type) {
    case Type::kFloat: return DType::kFp32;
    case Type::kFloat16: return DType::kFp16;
    case Type::kBfloat16: return DType::kBf16;
    case Type::kDouble: return DType::kFp64;
    case Type::kFloat8: return DType::kFp8;
    case Type::kInt32: return DType::kInt32;
    case Type::kInt64: return DType::kInt64;
    case Type::kInt8: case Type::kUint8: case Type::kBool: return DType::kInt8;
    default: return std::nullopt;
  }
  // clang-format on
}

constexpr Type type_for(DType dtype) {
  for (const Type type : {Type::kFloat16, Type::kBfloat16, Type::kDouble, Type::kFloat8,
                          Type::kInt32, Type::kInt64, Type::kInt8}) {
    if (dtype_for(type) == dtype) return type;
  }
  return Type::kFloat;
}

constexpr bool has_4_bits(Type type) { return type >= Type::kUint4 && type <= Type::kFloat4; }

// Only a tensor this small can decide a shape, so no larger one is read or worked out.
constexpr std::int64_t kMostValuesForShapes = 1024;

// What is unknown is absent. Unlike ours, a shape may be empty, or hold a 0.
struct Tensor {
  std::string name;
  Type type = Type::kUnknown;
  std::optional<Shape> shape;
  std::optional<std::vector<double>> values;
  // For weights that are too many for `values`. It reads them, and what it gives holds them.
  std::function<std::function<double(std::int64_t offset)>()> load;

  void forget_values() {
    values.reset();
    load = nullptr;
  }
};

// What the file says of a tensor that it does not hold.
struct Declaration {
  std::string name;
  Type type = Type::kUnknown;
  Value sizes;  // a list of numbers, symbols and unknowns
};

struct Graph;

struct Node {
  bool is_standard() const { return domain.empty() || domain == "ai.onnx"; }

  std::string name;
  std::string type;
  std::string domain;
  std::vector<std::string> inputs;  // an optional one that is left out has no name
  std::vector<std::string> outputs;
  Record attributes;
  std::vector<Graph> bodies;
  std::map<std::string, std::string> metadata;
  std::string serialized;  // for libonnx
};

struct Graph {
  std::string attribute;            // under which its node holds it
  std::vector<Declaration> inputs;  // without those that have a value
  std::vector<Declaration> outputs;
  std::vector<Declaration> others;
  std::vector<Tensor> constants;
  std::vector<Node> nodes;
};

struct Model {
  std::string path;
  std::map<std::string, std::int64_t> opsets;  // by domain; the standard one's is ""
  Graph graph;
  std::vector<std::string> notes;
};

}  // namespace layer_bench::onnx
