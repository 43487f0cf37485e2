#include "importers/traces/operators.h"

#include <set>

#include "importers/networks/imported_network.h"
#include "importers/source_text.h"
#include "importers/traces/aten_rules.h"
#include "layers/ops/op_table.h"

namespace layer_bench::traces {
namespace {

// Views, allocations, and operators that only call others.
constexpr auto kViewsAndWrappers =
    "alias as_strided broadcast_tensors chunk conj detach expand expand_as flatten item "
    "_local_scalar_dense is_nonzero lift_fresh narrow numpy_T permute reshape reshape_as "
    "_reshape_alias resize resolve_conj resolve_neg result_type select set size slice split "
    "split_with_sizes squeeze stride t transpose unbind unflatten _unsafe_view unsqueeze view "
    "view_as _has_compatible_shallow_copy_type record_stream "
    "empty empty_like empty_strided new_empty new_empty_strided zeros zeros_like new_zeros ones "
    "ones_like new_ones full full_like scalar_tensor "
    "to _to_copy type_as clone contiguous dropout matmul einsum rsub pad stack hstack conv1d "
    "conv2d "
    "conv3d _convolution_mode conv_transpose1d conv_transpose2d conv_transpose3d "
    "flatten_dense_tensors unflatten_dense_tensors _native_multi_head_attention "
    "_transformer_encoder_layer_fwd";

// "aten::relu_" gives "relu".
std::string base_of(const std::string& name) {
  const std::string bare = name.starts_with("aten::") ? name.substr(6) : name;
  return bare.ends_with('_') ? bare.substr(0, bare.size() - 1) : bare;
}

// Throws InputError unless the op takes those shapes.
Record keys_of(const LayerSpec& spec, const Arguments& call) {
  const bool has_dtype = spec.op != "concat";
  const DType dtype = has_dtype ? call.dtype(spec.principal) : DType::kFp32;
  std::vector<Operand> data;
  for (const Shape& shape : spec.inputs) data.push_back({{shape, dtype}});
  const OpKind& kind = find_op_kind(spec.op);
  kind.make(data, Attributes(spec.attributes))->cost();

  Record keys{{"op", spec.op},
              {"input", data.size() == 1 ? Value(spec.inputs[0]) : Value(spec.inputs)}};
  append(keys, spec.attributes);
  if (!spec.pass.empty()) keys.emplace_back("pass", spec.pass);
  if (has_dtype) keys.emplace_back("dtype", name_of(dtype));
  const bool has_layout = kind.layout != OpLayout::kRowMajor &&
                          (data[0].shape.size() == 4 || find_field(keys, "kernel") != nullptr);
  if (has_layout && !call.layout(spec.principal).empty()) {
    keys.emplace_back("layout", call.layout(spec.principal));
  }
  return keys;
}

}  // namespace

OperatorKind kind_of_operator(const std::string& name) {
  static const std::set<std::string> transparent = [] {
    const std::vector<std::string_view> names = words_of(kViewsAndWrappers);
    return std::set<std::string>(names.begin(), names.end());
  }();
  const std::size_t colons = name.find("::");
  const std::string space = name.substr(0, colons);
  if (space == "aten") {
    return transparent.contains(base_of(name)) ? OperatorKind::kTransparent
                                               : OperatorKind::kWorking;
  }
  // Before PyTorch 1.7, ATen's names had no prefix.
  if (colons == std::string::npos) {
    return rules().contains(base_of(name)) ? OperatorKind::kWorking : OperatorKind::kTransparent;
  }
  const bool is_machinery = name.find_first_of(": ", colons + 2) != std::string::npos ||
                            space.find('.') != std::string::npos || space == "profiler" ||
                            space == "prim";
  return is_machinery ? OperatorKind::kTransparent : OperatorKind::kCustom;
}

Record unsupported_layer(const std::string& name, const Value& arguments,
                         const std::string& reason) {
  const Arguments call(arguments);
  List shapes;
  for (std::size_t i = 0; i < call.count(); ++i) {
    try {
      if (call.is_tensor(i)) shapes.emplace_back(call.shape(i));
    } catch (const Unsupported&) {
      continue;  // its other tensors still say what it is
    }
  }
  Record keys{{"op", "unsupported"},
              {"input", shapes.size() == 1 ? shapes[0] : shapes},
              {"type", as_literal(name)}};
  if (!reason.empty()) keys.emplace_back("reason", as_literal(reason));
  return keys;
}

std::vector<Record> layers_of(const std::string& name, const Value& arguments) {
  const auto rule = rules().find(base_of(name));
  if (rule == rules().end() || kind_of_operator(name) != OperatorKind::kWorking) {
    return {unsupported_layer(name, arguments, "")};
  }
  const Arguments call(arguments);
  try {
    std::vector<Record> layers;
    for (const LayerSpec& spec : rule->second(call)) layers.push_back(keys_of(spec, call));
    return layers;
  } catch (const std::runtime_error& reason) {
    return {unsupported_layer(name, arguments, reason.what())};
  } catch (const std::out_of_range&) {
    return {unsupported_layer(name, arguments, "its arguments are not as PyTorch 2 has them")};
  }
}

}  // namespace layer_bench::traces
