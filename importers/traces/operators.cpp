#include "importers/traces/operators.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "importers/networks/imported_network.h"
#include "importers/source_text.h"
#include "importers/traces/aten_rules.h"
#include "importers/traces/events.h"
#include "layers/ops/op_table.h"

namespace layer_bench::traces {
namespace {

// Operators that need not call any other, and the wrappers whose first call can take so long that
// it would pass for work. CallTree finds the rest by what they call.
constexpr auto kViewsAndWrappers =
    "alias as_strided atleast_1d atleast_2d atleast_3d broadcast_tensors chunk conj _conj detach "
    "expand expand_as flatten item _local_scalar_dense is_nonzero is_same_size lift_fresh narrow "
    "numpy_T permute real reshape reshape_as _reshape_alias resize resize_as resolve_conj "
    "resolve_neg result_type select set size slice split split_with_sizes squeeze stride t "
    "transpose unbind unflatten unfold _unsafe_view unsqueeze view view_as view_as_complex "
    "view_as_real meshgrid positive _has_compatible_shallow_copy_type record_stream "
    "cudnn_is_acceptable _use_cudnn_ctc_loss _assert_async _assert_tensor_metadata is_pinned "
    "_nested_tensor_from_mask_left_aligned can_cast promote_types "
    "empty empty_like empty_strided new_empty new_empty_strided zeros zeros_like new_zeros ones "
    "ones_like new_ones full full_like new_full scalar_tensor "
    "to _to_copy type_as clone contiguous dropout feature_dropout alpha_dropout matmul einsum rsub "
    "pad stack hstack one_hot cross_entropy_loss conv1d conv2d conv3d _convolution_mode "
    "conv_transpose1d conv_transpose2d conv_transpose3d flatten_dense_tensors "
    "unflatten_dense_tensors _native_multi_head_attention _transformer_encoder_layer_fwd "
    "_scaled_dot_product_attention_math";

// "aten::relu_" gives "relu".
std::string base_of(const std::string& name) {
  const std::string bare = name.starts_with("aten::") ? name.substr(6) : name;
  return bare.ends_with('_') && !bare.starts_with("__") ? bare.substr(0, bare.size() - 1) : bare;
}

bool is_compiled(const std::string& name) {
  return name.starts_with("Torch-Compiled Region") || name.starts_with("CompiledFunction");
}

// Types that an op lacks are promoted as PyTorch promotes them: a root or an exponential of whole
// numbers is in fp32, and a sum of flags in int64.
DType usable_dtype(const Op& op) {
  const bool lacks_it = op.dtype() == DType::kInt8
                            ? !op.has_8_bit_form()
                            : is_index_type(op.dtype()) && !op.has_index_form();
  if (!lacks_it || op.cost().macs > 0) return op.dtype();
  return op.has_index_form() ? DType::kInt64 : DType::kFp32;
}

// Throws InputError unless the op takes those shapes.
void add_entry(const LayerSpec& spec, const Arguments& call, CallLayers& layers) {
  const std::optional<DType> dtype =
      spec.dtype || spec.op == "concat" ? spec.dtype : call.dtype(spec.principal);
  std::vector<Operand> data;
  for (const Shape& shape : spec.inputs) data.push_back({{shape, dtype.value_or(DType::kFp32)}});
  const OpKind& kind = find_op_kind(spec.op);
  const auto op = kind.make(data, Attributes(spec.attributes));
  layers.is_supported &= op->why_missing().empty();
  if (layers.is_supported) layers.macs += static_cast<double>(op->cost().macs);

  Record& keys = layers.entries.emplace_back(Record{{"op", spec.op}});
  if (spec.is_fused) {
    keys.emplace_back("fused", true);
  } else {
    keys.emplace_back("input", data.size() == 1 ? Value(spec.inputs[0]) : Value(spec.inputs));
  }
  append(keys, spec.attributes);
  if (!spec.pass.empty()) keys.emplace_back("pass", spec.pass);
  if (spec.batch && *spec.batch != spec.inputs[0][0]) keys.emplace_back("batch", *spec.batch);
  if (dtype) keys.emplace_back("dtype", name_of(usable_dtype(*op)));
  const bool has_layout = kind.layout != OpLayout::kRowMajor &&
                          (data[0].shape.size() == 4 || find_field(keys, "kernel") != nullptr);
  if (has_layout && !call.layout(spec.principal).empty()) {
    keys.emplace_back("layout", call.layout(spec.principal));
  }
}

CallLayers unsupported_on(const Value& input, const std::string& name, const std::string& reason) {
  Record keys{{"op", "unsupported"}, {"input", input}, {"type", as_literal(name)}};
  if (!reason.empty()) keys.emplace_back("reason", as_literal(reason));
  return {.entries = {keys}, .is_supported = false};
}

}  // namespace

OperatorKind kind_of_operator(const std::string& name) {
  static const std::set<std::string> passive = [] {
    const std::vector<std::string_view> names = words_of(kViewsAndWrappers);
    return std::set<std::string>(names.begin(), names.end());
  }();
  if (name == kDryRun) return OperatorKind::kDryRun;
  if (is_compiled(name)) return OperatorKind::kCompiled;
  // Before PyTorch 1.7, ATen's names had no prefix.
  if (rules().contains(base_of(name))) return OperatorKind::kKnown;
  if (passive.contains(base_of(name)) || is_backward_function(name)) return OperatorKind::kPassive;
  const std::size_t colons = name.find("::");
  if (colons == std::string::npos) {
    if (name.starts_with("TorchDynamo") || name.starts_with("AOTDispatcher") ||
        name == "PythonDispatchMode") {
      return OperatorKind::kPassive;
    }
    return name.find("_fused") != std::string::npos ? OperatorKind::kCustom
                                                    : OperatorKind::kFunction;
  }
  const std::string space = name.substr(0, colons);
  if (space == "aten") return OperatorKind::kAten;
  const bool is_machinery = name.find_first_of(": ", colons + 2) != std::string::npos ||
                            space.find('.') != std::string::npos || space == "profiler" ||
                            space == "prim";
  return is_machinery ? OperatorKind::kPassive : OperatorKind::kCustom;
}

bool prepares_output(const std::string& name) {
  return name.starts_with("aten::empty") || name == "aten::resize_" || name == "aten::fill_" ||
         name == "aten::zero_";
}

// Autograd's own functions are named as "AddmmBackward0" is.
bool is_backward_function(const std::string& name) {
  if (name.starts_with("autograd::engine::") || name == "torch::autograd::AccumulateGrad") {
    return true;
  }
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() && name.substr(0, digits).ends_with("Backward");
}

bool needs_inner_calls(const std::string& name) {
  return name == "aten::index" || name == "aten::_index_put_impl_" || name == "aten::nonzero" ||
         name == "aten::cat";
}

CallLayers unsupported_call(const std::string& name, const Arguments& call,
                            const std::string& reason) {
  List shapes;
  for (std::size_t i = 0; i < call.count(); ++i) {
    try {
      if (call.is_tensor(i)) shapes.emplace_back(call.shape(i));
    } catch (const Unsupported&) {
      continue;  // its other tensors still say what it is
    }
  }
  return unsupported_on(shapes.size() == 1 ? shapes[0] : shapes, name, reason);
}

CallLayers remainder_of(const std::string& name, const Arguments& call) {
  return unsupported_call(name, call,
                          is_compiled(name)
                              ? "its compiled code shows no operators"
                              : "this is its work outside the operators that it calls");
}

CallLayers layers_of(const std::string& name, const Arguments& call) {
  const auto rule = rules().find(base_of(name));
  if (rule == rules().end()) return unsupported_call(name, call, "");
  try {
    if (call.has_sparse_tensor()) throw Unsupported("it has a sparse tensor");
    CallLayers layers;
    for (const LayerSpec& spec : rule->second(call)) add_entry(spec, call, layers);
    return layers;
  } catch (const EmptyTensor&) {
    return {};
  } catch (const std::runtime_error& reason) {
    return unsupported_call(name, call, reason.what());
  } catch (const std::out_of_range&) {
    return unsupported_call(name, call, "its arguments are not as PyTorch 2 has them");
  }
}

CallLayers in_tf32(CallLayers layers) {
  for (Record& entry : layers.entries) {
    for (auto& [key, value] : entry) {
      if (key == "dtype" && value == "fp32" && layers.macs > 0) value = "tf32";
    }
  }
  return layers;
}

CallLayers as_transfer(const std::string& name, const CallLayers& layers) {
  return unsupported_on(value_of(layers.entries.front(), "input"), name,
                        "it copies between the host and the GPU");
}

std::string short_name_of(const std::string& name) {
  return is_compiled(name) ? "compiled_code" : usable_name(name.substr(name.rfind(':') + 1));
}

}  // namespace layer_bench::traces
