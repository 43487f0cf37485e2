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

// The elementwise ops and the reductions have tables of their own.
std::vector<OpKind> other_kinds() {
  using enum OpLayout;
  // clang-format off
  return {
      {{"conv", "convolution"}, maker<Conv>(), kImages,
       "channels kernel stride pad dilation groups bias output_dtype"},
      {{"conv_transpose",
        "deconv deconvolution transposedconv conv1dtranspose conv2dtranspose conv3dtranspose"},
       maker<ConvTranspose>(), kImages,
       "channels kernel stride pad output_pad dilation groups bias"},
      {{"dense", "linear fc fullyconnected innerproduct"}, make_dense, kRowMajor,
       "channels bias output_dtype scales weights group_size"},
      {{"matmul", "bmm batchmatmul"}, make_matmul, kRowMajor,
       "transpose_a transpose_b output_dtype scales weights group_size"},
      {{"grouped_dense"}, maker<GroupedDense>(), kRowMajor,
       "channels experts top_k bias output_dtype weights group_size"},
      {{"attention", "sdpa scaleddotproductattention"}, maker<Attention>(), kRowMajor,
       "causal scale:real align window softcap:real sinks lengths page_size value_depth"},
      {{"rotary", "rope rotaryembedding"}, maker<Rotary>(), kRowMajor,
       "heads key_heads depth interleaved norm epsilon:real"},
      {{"gated"}, maker<Gated>(), kRowMajor, "activation limit:real"},
      {{"einsum"}, maker<Einsum>(), kRowMajor, "equation"},
      {{"lstm"}, maker<Recurrent>(Recurrent::Cell::kLstm), kRowMajor,
       "channels bidirectional batch_first bias states"},
      {{"gru"}, maker<Recurrent>(Recurrent::Cell::kGru), kRowMajor,
       "channels bidirectional batch_first bias states linear_before_reset"},
      {{"max_pool", "maxpooling"}, maker<Pool>(Pool::Kind::kMax), kImages,
       "kernel stride pad dilation ceil global"},
      {{"avg_pool", "averagepool averagepooling avgpooling"}, maker<Pool>(Pool::Kind::kAverage),
       kImages, "kernel stride pad dilation ceil global count_pad"},
      {{"batchnorm", "bn batchnormalization"}, maker<BatchNorm>(), kImages, "epsilon:real"},
      {{"bias"}, maker<Bias>(), kImages},
      {{"layer_norm", "layernormalization"}, maker<RowNorm>(RowNorm::Kind::kLayer), kRowMajor,
       "axis epsilon:real bias"},
      {{"rms_norm"}, maker<RowNorm>(RowNorm::Kind::kRms), kRowMajor, "axis epsilon:real bias"},
      {{"add_rms_norm"}, maker<AddRmsNorm>(), kRowMajor, "epsilon:real"},
      {{"group_norm", "groupnormalization"}, maker<GroupNorm>(GroupNorm::Kind::kGroup), kImages,
       "groups epsilon:real"},
      {{.ours = "instance_norm", .synonyms = "instancenormalization", .aten = "instance_norm"},
       maker<GroupNorm>(GroupNorm::Kind::kInstance), kImages, "epsilon:real"},
      {{"lrn", "localresponsenorm"}, maker<Lrn>(), kImages,
       "size alpha:real beta:real offset:real"},
      {{"softmax"}, maker<Normalize>(Normalize::Kind::kSoftmax), kOfInput, "axis"},
      {{"log_softmax"}, maker<Normalize>(Normalize::Kind::kLogSoftmax), kOfInput, "axis"},
      {{"l2_normalize"}, maker<Normalize>(Normalize::Kind::kL2), kOfInput, "axis epsilon:real"},
      {{"slice"}, maker<Slice>(), kOfInput, "axis begin end step"},
      {{"concat", "cat concatenate"}, maker<Concat>(), kOfInput, "axis"},
      {{"split"}, maker<Split>(), kOfInput, "axis parts"},
      {{"upsample", "upsampling"}, maker<Upsample>(), kImages, "scale:real"},
      {{"resize", "interpolate"}, maker<Resize>(), kImages, "size scale:real mode align round"},
      {{"pad"}, maker<Pad>(), kOfInput, "axis before after mode value:real"},
      {{"gather"}, maker<Gather>(), kRowMajor, "axis"},
      {{"gather_elements"}, maker<IndexedGather>(Addressing::Kind::kElements), kRowMajor, "axis"},
      {{"gather_nd"}, maker<IndexedGather>(Addressing::Kind::kSlices), kRowMajor, "batch_dims"},
      {{"scatter_elements"}, maker<Scatter>(Addressing::Kind::kElements), kRowMajor,
       "axis reduction"},
      {{"scatter_nd"}, maker<Scatter>(Addressing::Kind::kSlices), kRowMajor,
       "batch_dims reduction"},
      {{"nonzero"}, maker<Nonzero>(), kRowMajor, "count"},
      {{"topk"}, maker<Rank>(Rank::Kind::kTopK), kRowMajor, "k axis largest"},
      {{"sort"}, maker<Rank>(Rank::Kind::kSort), kRowMajor, "axis descending"},
      {{"argmax"}, maker<Rank>(Rank::Kind::kArgMax), kRowMajor, "axis keep last"},
      {{"argmin"}, maker<Rank>(Rank::Kind::kArgMin), kRowMajor, "axis keep last"},
      {{"cumsum"}, maker<Cumulative>(ReduceFunction::kSum), kRowMajor, "axis exclusive reverse"},
      {{"cumprod"}, maker<Cumulative>(ReduceFunction::kProduct), kRowMajor,
       "axis exclusive reverse"},
      {{"roll"}, maker<Cyclic>(Cyclic::Kind::kRoll), kOfInput, "axis shift"},
      {{"tile"}, maker<Cyclic>(Cyclic::Kind::kTile), kOfInput, "repeats"},
      {{"triu"}, maker<Triangle>(Triangle::Side::kUpper), kRowMajor, "diagonal"},
      {{"tril"}, maker<Triangle>(Triangle::Side::kLower), kRowMajor, "diagonal"},
      {{"arange"}, maker<Arange>(), kRowMajor, "start:real step:real"},
      {{"expand"}, maker<Expand>(), kOfInput, "shape"},
      {{"cast"}, maker<Cast>(), kOfInput, "to"},
      {{"transpose", "permute"}, maker<Transpose>(), kRowMajor, "axes"},
      {{"reshape", "view"}, maker<Reshape>(), kRowMajor, "shape"},
      {{"nms"}, maker<Nms>(), kOfInput, "overlap:real threshold:real top_k valid_share:real"},
      {{"non_max_suppression"}, maker<BoxSelection>(), kRowMajor,
       "overlap:real threshold:real top_k count centred valid_share:real"},
      {{"unsupported"}, maker<MissingOp>(), kOfInput, "type reason output macs flops bytes params"},
  };
  // clang-format on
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

OpKind::OpKind(const OpNames& all_names, Maker maker, OpLayout its_layout, std::string_view keys)
    : name(all_names.ours), names(all_names), make(std::move(maker)), layout(its_layout) {
  for (const std::string& key : parts_of(keys, ' ')) {
    attributes.push_back(key.substr(0, key.find(':')));
    if (key.ends_with(":real")) real_attributes.push_back(attributes.back());
  }
}

// Of two names that are equally near a misspelt one, the earlier is suggested.
const std::vector<OpKind>& op_kinds() {
  static const std::vector<OpKind> table = [] {
    std::vector<OpKind> all = other_kinds();
    const std::vector<OpKind> elementwise = elementwise_kinds();
    const auto find = [](auto& kinds, const char* name) {
      return std::ranges::find(kinds, name, &OpKind::name);
    };
    all.insert(find(all, "layer_norm"), elementwise.begin(), find(elementwise, "add"));
    all.insert(find(all, "slice"), find(elementwise, "add"), elementwise.end());
    const std::vector<OpKind> reductions = reduction_kinds();
    all.insert(find(all, "softmax"), reductions.begin(), reductions.end());
    return all;
  }();
  return table;
}

const std::vector<std::string>& op_names() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const OpKind& kind : op_kinds()) all.push_back(kind.name);
    return all;
  }();
  return names;
}

std::shared_ptr<const Op> op_on(const std::string& kind, const std::vector<Shape>& shapes,
                                DType dtype, const Record& attributes) {
  std::vector<Operand> data;
  for (const Shape& shape : shapes) data.push_back({{shape, dtype}});
  return find_op_kind(kind).make(data, Attributes(attributes));
}

const OpKind& find_op_kind(const std::string& name) {
  const bool ends_in_dimensions = dimensions_named_by(name) != 0 && lower_case(name).ends_with('d');
  const std::string stem = name.substr(0, name.size() - (ends_in_dimensions ? 2 : 0));
  const auto found = std::ranges::find(op_kinds(), respelled(stem, op_names()), &OpKind::name);
  if (found != op_kinds().end()) return *found;
  for (const auto& [part, advice] : kOpsWithNoTwin) {
    if (lower_case(name).find(part) == std::string::npos) continue;
    throw InputError(unknown_word("op", name, {}) + "; " + advice);
  }
  throw InputError(unknown_word("op", name, op_names()));
}

}  // namespace layer_bench
