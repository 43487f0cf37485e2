#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"

namespace layer_bench {

// Each member but the first is a list of words with spaces between them.
struct OpNames {
  std::string_view ours;
  std::string_view synonyms;  // that a network file may write, without case or separators
  // The operators that are this op as they stand. One that needs a translation, as a convolution's
  // attributes do, has a rule in its importer instead.
  std::string_view onnx;
  std::string_view aten;
};

enum class OpLayout : std::uint8_t {
  kOfInput,   // it works in the layout that its input has
  kImages,    // it takes a batch, channels and spatial dimensions, with the channels second or last
  kRowMajor,  // its dimensions are no image's
};

// How an importer reads the arguments of the operators in OpNames.
enum class OperandForm : std::uint8_t {
  kUnary,
  kBinary,     // two tensors that broadcast, or a tensor and a scalar
  kTernary,    // three that broadcast
  kReduction,  // a tensor, its axes, and whether they are kept
};

// An attribute that is a real number in both, and what ONNX takes without it.
struct OnnxAttribute {
  const char* ours;
  const char* theirs;
  double fallback = 0;
};

// All that is known of an op before it has shapes. The readers of network files, models and traces
// ask this, and keep no lists of ops.
struct OpKind {
  // Takes the tensors that the layer reads from other layers.
  using Maker =
      std::function<std::shared_ptr<const Op>(const std::vector<Operand>&, const Attributes&)>;

  // `keys` are its attributes, with ":real" after each that is a real number: "size alpha:real".
  OpKind(const OpNames& all_names, Maker maker, OpLayout its_layout, std::string_view keys = "");

  std::string name;
  OpNames names;
  Maker make;
  OpLayout layout;
  std::vector<std::string> attributes;       // all that a layer may give
  std::vector<std::string> real_attributes;  // those of them in which 1/2 is a half
  std::vector<OnnxAttribute> onnx_attributes;
  OperandForm operands = OperandForm::kUnary;
  bool commutes = false;
  bool is_fusable = false;  // into the conv or the dense layer before it, as an activation
};

const std::vector<OpKind>& op_kinds();
const std::vector<std::string>& op_names();

// By any usual spelling. Throws InputError, with the nearest name, if there is no such op.
const OpKind& find_op_kind(const std::string& name);

// An op of that kind, for data of those shapes.
std::shared_ptr<const Op> op_on(const std::string& kind, const std::vector<Shape>& shapes,
                                DType dtype, const Record& attributes = {});

}  // namespace layer_bench
