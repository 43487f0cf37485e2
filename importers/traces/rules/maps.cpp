// Elementwise functions, reductions and running sums.
#include <algorithm>
#include <cmath>

#include "importers/traces/aten_rules.h"
#include "layers/ops/op_table.h"

namespace layer_bench::traces {
namespace {

// The first `count` arguments, as they lie in memory. If all are broadcast along one axis, the
// first counts whole, since the output is.
std::vector<Shape> operands_of(const Arguments& call, std::size_t count) {
  std::vector<Shape> operands;
  Shape whole;
  Shape stored;
  for (std::size_t i = 0; i < count; ++i) {
    whole = broadcast_shape(whole, call.shape(i));
    stored = broadcast_shape(stored, operands.emplace_back(call.stored_shape(i)));
  }
  if (stored != whole) operands[0] = whole;
  return operands;
}

// On flags, some ops are others, which have a form in 8 bits.
std::string for_flags(const std::string& op) {
  if (op == "mul" || op == "bitwise_and") return "min";
  if (op == "add" || op == "bitwise_or") return "max";
  return op == "bitwise_xor" ? "not_equal" : op;
}

Rule binary(const std::string& op) {
  return [op](const Arguments& call) -> LayerSpecs {
    const std::size_t principal = call.is_tensor(0) || !call.is_tensor(1) ? 0 : 1;
    const DType dtype = call.is_in_place() ? call.dtype() : call.promoted({0, 1});
    const bool is_of_flags = call.is_bool(principal) && dtype == DType::kInt8;
    return {{is_of_flags ? for_flags(op) : op, operands_of(call, 2), {}, principal, dtype}};
  };
}

Rule ternary(const std::string& op) {
  return [op](const Arguments& call) -> LayerSpecs { return {{op, operands_of(call, 3)}}; };
}

// Whole numbers stay whole only under a rounding mode, which is a third argument without
// dimensions.
LayerSpecs divide(const Arguments& call) {
  LayerSpecs layers = binary("div")(call);
  const bool rounds = call.count() > 2 && !call.has_dtype(2);
  if (!rounds && is_integer(call.promoted({0, 1}))) layers[0].dtype = DType::kFp32;
  return layers;
}

LayerSpecs power(const Arguments& call) {
  if (call.is_tensor(1) || call.numbers(1).empty()) return binary("pow")(call);
  return unary("pow", {{"scalar", call.numbers(1)[0]}})(call);
}

// With one argument, it is `nonzero`, which it then calls.
LayerSpecs where(const Arguments& call) {
  if (call.count() < 3) return {};
  return {{"where", operands_of(call, 3), {}, 1, call.promoted({1, 2})}};
}

LayerSpecs masked_fill(const Arguments& call) {
  return {{"masked_fill", {call.shape(0), call.stored_shape(1)}}};
}

LayerSpecs gated_linear_unit(const Arguments& call) {
  Shape half = call.shape();
  half.at(Attributes({{"dim", call.integers(1).at(0)}}).axis("dim", half.size(), -1)) /= 2;
  return {{"sigmoid", {half}}, {"mul", {half, half}}};
}

// The axes are the argument at that place, and all of them if there is none.
Rule reduction(const std::string& op, std::size_t place = 1) {
  return [=](const Arguments& call) {
    const Shape axes = call.count() > place + 1 ? call.integers(place) : Shape();
    const bool is_whole = axes.empty() || !call.is_tensor(0);
    return unary(
        op, is_whole ? Record() : Record{{"axis", axes}, {"keep", call.flag(place + 1)}})(call);
  };
}

// Its last argument is the dtype to work in. Without one, whole numbers are summed in int64.
Rule accumulation(const std::string& op) {
  return [op](const Arguments& call) {
    LayerSpecs layers = reduction(op)(call);
    if (call.count() % 2 == 0) layers[0].dtype = call.dtype_asked(call.count() - 1);
    if (!layers[0].dtype && is_integer(call.dtype())) layers[0].dtype = DType::kInt64;
    return layers;
  };
}

LayerSpecs are_equal(const Arguments& call) {
  if (call.shape(0) != call.shape(1)) return {};
  return {{"equal", {call.shape(), call.shape()}}, {"reduce_min", {call.shape()}}};
}

LayerSpecs vector_norm(const Arguments& call) {
  const std::vector<double> order = call.numbers(1);
  if (order.empty() || order[0] == 2) return reduction("reduce_l2", 2)(call);
  if (order[0] == 1) return reduction("reduce_l1", 2)(call);
  if (std::isinf(order[0])) return reduction("reduce_max", 2)(call);
  throw Unsupported("its order is not 1, 2 or infinity");
}

// The weights' norms for each slice along one axis, and the weights scaled by them.
LayerSpecs weight_norm(const Arguments& call) {
  const Shape weights = call.shape(0);
  const Shape norms = call.shape(1);
  Shape axes;
  for (std::int64_t axis = 0; axis < std::ssize(weights); ++axis) {
    if (norms.at(axis) == 1) axes.push_back(axis);
  }
  return {{"reduce_l2", {weights}, {{"axis", axes}}}, {"mul", {weights, norms}}};
}

// Of the whole tensor, of two tensors, or along an axis and with the places.
Rule extreme(const std::string& which) {
  return [which](const Arguments& call) {
    if (call.has_dtype(1) && call.count() == 2) return binary(which)(call);
    if (call.count() < 3) return unary("reduce_" + which)(call);
    const Record first{{"k", 1}, {"axis", call.integers(1).at(0)}, {"largest", which == "max"}};
    return unary("topk", first)(call);
  };
}

Rule cumulative(const char* op) {
  return [op](const Arguments& call) {
    LayerSpecs layers = unary(op, {{"axis", call.integers(1).at(0)}})(call);
    layers[0].dtype = call.dtype_asked(2);
    if (!layers[0].dtype && is_integer(call.dtype())) layers[0].dtype = DType::kInt64;
    return layers;
  };
}

// For an operator that the op names as its own.
Rule direct_rule(const OpKind& kind) {
  if (kind.operands == OperandForm::kReduction) return reduction(kind.name);
  if (kind.operands == OperandForm::kTernary) return ternary(kind.name);
  return kind.operands == OperandForm::kBinary ? binary(kind.name) : unary(kind.name);
}

}  // namespace

Rules map_rules() {
  const Rule clip = unary("clip", {{"min", 0}, {"max", 6}});
  Rules all{{"hardtanh", clip},
            {"relu6", clip},
            {"clamp", clip},
            {"clamp_min", clip},
            {"clamp_max", clip},
            {"rsqrt", unary("pow", {{"scalar", -0.5}})},
            {"reciprocal", unary("pow", {{"scalar", -1}})},
            {"neg", unary("mul", {{"scalar", -1}})},
            {"logical_not", unary("equal", {{"scalar", 0}})},
            {"bitwise_not", unary("equal", {{"scalar", 0}})},
            {"logical_and", binary("min")},
            {"logical_or", binary("max")},
            {"logical_xor", binary("not_equal")},
            {"isneginf", unary("is_inf")},
            {"isposinf", unary("is_inf")},
            {"div", divide},
            {"pow", power},
            {"where", where},
            {"masked_fill", masked_fill},
            {"glu", gated_linear_unit},
            {"max", extreme("max")},
            {"min", extreme("min")},
            {"sum", accumulation("reduce_sum")},
            {"mean", accumulation("reduce_mean")},
            {"prod", accumulation("reduce_prod")},
            {"equal", are_equal},
            {"aminmax", reduction("reduce_max")},
            {"var", reduction("reduce_sum_square")},
            {"var_mean", reduction("reduce_sum_square")},
            {"std", reduction("reduce_l2")},
            {"std_mean", reduction("reduce_l2")},
            {"linalg_vector_norm", vector_norm},
            {"_weight_norm_interface", weight_norm},
            {"cumsum", cumulative("cumsum")},
            {"cumprod", cumulative("cumprod")}};
  for (const OpKind& kind : op_kinds()) {
    for (const std::string& name : parts_of(kind.names.aten, ' ')) {
      all.try_emplace(name, direct_rule(kind));
    }
  }
  return all;
}

}  // namespace layer_bench::traces
