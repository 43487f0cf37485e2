#include "layers/ops/op_table.h"

#include "layers/ops/visit.h"
#include "layers/spellings.h"

namespace layer_bench {
namespace {

// The maker of an op. `extra` goes to its constructor last.
template <class ConcreteOp>
auto maker(auto... extra) {
  static_assert(AllOps::kHas<ConcreteOp>, "add the class to AllOps, or no backend will see it");
  return [=](const std::vector<Operand>& data, const Attributes& given) {
    if constexpr (std::constructible_from<ConcreteOp, decltype(data), Attributes,
                                          decltype(extra)...>) {
      return std::make_shared<const ConcreteOp>(data, given, extra...);
    } else if constexpr (std::constructible_from<ConcreteOp, TensorSpec>) {
      expect_tensors(data, 1);
      return std::make_shared<const ConcreteOp>(data.front());
    } else {
      expect_tensors(data, 1);
      return std::make_shared<const ConcreteOp>(data.front(), given, extra...);
    }
  };
}

OpKind elementwise(MapFunction function, std::vector<std::string> attributes = {"scalar"}) {
  return {name_of(function), std::move(attributes), maker<Elementwise>(function)};
}

OpKind activation(MapFunction function, std::vector<std::string> attributes = {}) {
  return {name_of(function), std::move(attributes), maker<Activation>(function)};
}

OpKind reduction(ReduceFunction function) {
  return {name_of(function), {"axis", "keep"}, maker<Reduce>(function)};
}

const std::vector<OpKind>& op_table() {
  using enum MapFunction;
  static const std::vector<OpKind> table{
      {"conv",
       {"channels", "kernel", "stride", "pad", "dilation", "groups", "bias"},
       maker<Conv>()},
      {"conv_transpose",
       {"channels", "kernel", "stride", "pad", "output_pad", "dilation", "groups", "bias"},
       maker<ConvTranspose>()},
      {"dense", {"channels", "bias", "output_dtype", "scales"}, maker<Dense>()},
      {"matmul", {"transpose_a", "transpose_b", "output_dtype", "scales"}, maker<Matmul>()},
      {"attention", {"causal", "scale"}, maker<Attention>()},
      {"max_pool",
       {"kernel", "stride", "pad", "dilation", "ceil", "global"},
       maker<Pool>(Pool::Kind::kMax)},
      {"avg_pool",
       {"kernel", "stride", "pad", "dilation", "ceil", "global", "count_pad"},
       maker<Pool>(Pool::Kind::kAverage)},
      {"batchnorm", {"epsilon"}, maker<BatchNorm>()},
      {"bias", {}, maker<Bias>()},
      {"relu", {}, maker<Relu>()},
      activation(kGelu),
      activation(kGeluTanh),
      activation(kSilu),
      activation(kHardSwish),
      activation(kHardSigmoid, {"slope", "offset"}),
      activation(kLeakyRelu, {"slope"}),
      activation(kClip, {"min", "max"}),
      activation(kTanh),
      activation(kErf),
      activation(kSqrt),
      activation(kAbs),
      activation(kLog),
      activation(kIsNan),
      {"layer_norm", {"axis", "epsilon", "bias"}, maker<RowNorm>(RowNorm::Kind::kLayer)},
      {"rms_norm", {"axis", "epsilon", "bias"}, maker<RowNorm>(RowNorm::Kind::kRms)},
      {"group_norm", {"groups", "epsilon"}, maker<GroupNorm>(GroupNorm::Kind::kGroup)},
      {"instance_norm", {"epsilon"}, maker<GroupNorm>(GroupNorm::Kind::kInstance)},
      {"lrn", {"size", "alpha", "beta", "offset"}, maker<Lrn>()},
      reduction(ReduceFunction::kSum),
      reduction(ReduceFunction::kMean),
      reduction(ReduceFunction::kMax),
      reduction(ReduceFunction::kMin),
      {"softmax", {"axis"}, maker<Normalize>(Normalize::Kind::kSoftmax)},
      {"l2_normalize", {"axis", "epsilon"}, maker<Normalize>(Normalize::Kind::kL2)},
      elementwise(kAdd),
      elementwise(kSub),
      elementwise(kMul),
      elementwise(kDiv),
      elementwise(kPow),
      elementwise(kMin),
      elementwise(kMax),
      elementwise(kEqual),
      elementwise(kGreater),
      elementwise(kLess),
      elementwise(kExp, {}),
      elementwise(kSigmoid, {}),
      elementwise(kWhere, {}),
      elementwise(kFill, {"value"}),
      {"slice", {"axis", "begin", "end", "step"}, maker<Slice>()},
      {"concat", {"axis"}, maker<Concat>()},
      {"split", {"axis", "parts"}, maker<Split>()},
      {"upsample", {"scale"}, maker<Upsample>()},
      {"resize", {"size", "scale", "mode", "align", "round"}, maker<Resize>()},
      {"pad", {"axis", "before", "after", "mode", "value"}, maker<Pad>()},
      {"gather", {"axis"}, maker<Gather>()},
      {"expand", {"shape"}, maker<Expand>()},
      {"cast", {"to"}, maker<Cast>()},
      {"transpose", {"axes"}, maker<Transpose>()},
      {"reshape", {"shape"}, maker<Reshape>()},
      {"nms", {"overlap", "threshold", "top_k", "valid_share"}, maker<Nms>()},
      {"unsupported", {"type", "reason", "output"}, maker<MissingOp>()},
  };
  return table;
}

constexpr auto kOpsWithNoTwin = std::to_array<std::pair<const char*, const char*>>({
    {"flatten", "write reshape, with shape: [$batch, -1]"},
    {"gemm", "write dense for a layer with weights, or matmul for two inputs"},
    {"dropout", "it does nothing in inference, so leave it out"},
    {"adaptive", "for one output pixel, write avg_pool or max_pool with global: true"},
    {"global", "write avg_pool or max_pool with global: true"},
    {"relu6", "write clip, with min: 0 and max: 6"},
});

}  // namespace

const std::vector<std::string>& op_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const OpKind& kind : op_table()) all.push_back(kind.name);
    return all;
  }();
  return names;
}

const OpKind& find_op_kind(const std::string& name) {
  const bool ends_in_dimensions = dimensions_named_by(name) != 0 && lower_case(name).ends_with('d');
  const std::string stem = name.substr(0, name.size() - (ends_in_dimensions ? 2 : 0));
  const auto found = std::ranges::find(op_table(), respelled(stem, op_names()), &OpKind::name);
  if (found != op_table().end()) return *found;
  for (const auto& [part, advice] : kOpsWithNoTwin) {
    if (lower_case(name).find(part) == std::string::npos) continue;
    throw InputError(unknown_word("op", name, {}) + "; " + advice);
  }
  throw InputError(unknown_word("op", name, op_names()));
}

}  // namespace layer_bench
