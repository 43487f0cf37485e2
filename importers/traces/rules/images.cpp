// Convolutions, pools, norms and resizing.
#include <algorithm>

#include "importers/networks/imported_network.h"
#include "importers/traces/aten_rules.h"

namespace layer_bench::traces {
namespace {

// Without those that have our default.
void add_sizes(Record& attributes, const char* key, const Shape& values, std::int64_t usual) {
  if (!is_all(values, usual)) attributes.emplace_back(key, compact(values));
}

// `first` is the position of the stride.
LayerSpec convolution_from(const Arguments& call, std::size_t data, std::size_t first) {
  const Shape weights = call.shape(data + 1);
  const bool is_transposed = call.flag(first + 3);
  const std::int64_t groups = call.integers(first + 5).at(0);
  Record attributes{
      {"channels", is_transposed ? weights.at(1) * groups : weights.at(0)},
      {"kernel", compact({weights.begin() + (weights.size() > 2 ? 2 : 0), weights.end()})}};
  add_sizes(attributes, "stride", call.integers(first), 1);
  add_sizes(attributes, "pad", call.integers(first + 1), 0);
  add_sizes(attributes, "dilation", call.integers(first + 2), 1);
  if (is_transposed) add_sizes(attributes, "output_pad", call.integers(first + 4), 0);
  add_sizes(attributes, "groups", {groups}, 1);
  // PyTorch works with channels last if either the data or the weights have them so.
  const std::size_t principal = call.layout(data + 1) == "nhwc" ? data + 1 : data;
  return {is_transposed ? "conv_transpose" : "conv", {call.shape(data)}, attributes, principal};
}

LayerSpecs convolution(const Arguments& call) {
  LayerSpec conv = convolution_from(call, 0, 3);
  if (call.is_tensor(2)) conv.attributes.emplace_back("bias", true);
  return {conv};
}

LayerSpecs convolution_backward(const Arguments& call) {
  LayerSpec conv = convolution_from(call, 1, 4);
  const Shape wanted = call.integers(10);
  LayerSpecs gradients;
  for (const auto& [index, pass] : {std::pair(0, "backward_data"), {1, "backward_weights"}}) {
    conv.pass = pass;
    if (wanted.at(index) != 0) gradients.push_back(conv);
  }
  if (gradients.empty() || conv.op != "conv") {
    throw Unsupported("only a conv's data and weights have gradients here");
  }
  return gradients;
}

// A pool also takes a lone image.
Shape images_of(const Arguments& call, std::size_t dimensions) {
  Shape shape = call.shape();
  if (shape.size() == dimensions + 1) shape.insert(shape.begin(), 1);
  return shape;
}

Rule pool(bool is_max, std::size_t dimensions) {
  return [=](const Arguments& call) -> LayerSpecs {
    Record attributes{{"kernel", compact(call.integers(1))}};
    if (!call.integers(2).empty()) attributes.emplace_back("stride", compact(call.integers(2)));
    add_sizes(attributes, "pad", call.integers(3), 0);
    if (is_max) add_sizes(attributes, "dilation", call.integers(4), 1);
    if (call.flag(is_max ? 5 : 4)) attributes.emplace_back("ceil", true);
    if (!is_max && call.flag(5)) attributes.emplace_back("count_pad", true);
    return {{is_max ? "max_pool" : "avg_pool", {images_of(call, dimensions)}, attributes}};
  };
}

// Its windows must be of one size, and evenly spaced.
Rule adaptive_pool(const char* op) {
  return [op](const Arguments& call) -> LayerSpecs {
    const Shape input = images_of(call, call.integers(1).size());
    Shape kernel;
    Shape stride;
    for (const std::int64_t size : call.integers(1)) {
      const std::int64_t whole = input.at(2 + kernel.size());
      if (size < 1 || size > whole || whole % size > 1) {
        throw Unsupported("its windows are of uneven sizes");
      }
      stride.push_back(whole / size);
      kernel.push_back(stride.back() + (whole % size));
    }
    Record attributes{{"kernel", compact(kernel)}};
    if (stride != kernel) attributes.emplace_back("stride", compact(stride));
    return {{op, {input}, attributes}};
  };
}

LayerSpecs batch_norm(const Arguments& call) {
  if (call.flag(5)) throw Unsupported("it is in training mode");
  return {{"batchnorm", {call.shape()}}};
}

Rule row_norm(const char* op) {
  return [op](const Arguments& call) -> LayerSpecs {
    const std::size_t axes = call.is_tensor(2) ? call.shape(2).size() : call.integers(1).size();
    return {{op,
             {call.shape()},
             {{"axis", -static_cast<std::int64_t>(axes)}, {"bias", call.is_tensor(3)}}}};
  };
}

// Its groups are the argument at that place.
Rule group_norm(std::size_t groups) {
  return [=](const Arguments& call) {
    return unary("group_norm", {{"groups", call.integers(groups).at(0)}})(call);
  };
}

// With a dtype, it is a cast and then the operator inside it. A GPU's kernel casts as it reads.
Rule softmax(const char* op, bool takes_dtype) {
  return [=](const Arguments& call) {
    LayerSpecs layers = unary(op, {{"axis", call.integers(1).at(0)}})(call);
    if (!takes_dtype && call.flag(2)) layers[0].dtype = DType::kFp32;
    if (takes_dtype && call.dtype_asked(2).value_or(call.dtype()) != call.dtype()) {
      layers[0].dtype = call.dtype_asked(2);
      layers.insert(
          layers.begin(),
          unary("cast", {{"to", name_of(layers[0].dtype.value_or(call.dtype()))}})(call)[0]);
    }
    return layers;
  };
}

// The overloads differ in where the scales stand, but both have them after the size and any flag.
Rule upsample(bool is_linear) {
  return [is_linear](const Arguments& call) {
    Record attributes{{"size", call.integers(1)}};
    if (call.integers(1).empty()) attributes = {{"scale", call.numbers(is_linear ? 3 : 2)}};
    if (is_linear) {
      append(attributes, {{"mode", "linear"}, {"align", call.flag(2) ? "corners" : "edges"}});
    }
    return unary("resize", attributes)(call);
  };
}

}  // namespace

Rules image_rules() {
  Rules all{{"convolution", convolution},
            {"_convolution", convolution},
            {"convolution_backward", convolution_backward},
            {"batch_norm", batch_norm},
            {"native_batch_norm", batch_norm},
            {"cudnn_batch_norm", batch_norm},
            {"_native_batch_norm_legit_no_training", unary("batchnorm")},
            {"layer_norm", row_norm("layer_norm")},
            {"native_layer_norm", row_norm("layer_norm")},
            {"rms_norm", row_norm("rms_norm")},
            {"_fused_rms_norm", row_norm("rms_norm")},
            {"group_norm", group_norm(1)},
            {"native_group_norm", group_norm(6)},
            {"softmax", softmax("softmax", true)},
            {"_softmax", softmax("softmax", false)},
            {"log_softmax", softmax("log_softmax", true)},
            {"_log_softmax", softmax("log_softmax", false)},
            {"upsample_linear1d", upsample(true)},
            {"upsample_bilinear2d", upsample(true)},
            {"upsample_trilinear3d", upsample(true)}};
  for (const std::size_t dimensions : {1U, 2U, 3U}) {
    const std::string suffix = std::to_string(dimensions) + "d";
    all["max_pool" + suffix] = all["max_pool" + suffix + "_with_indices"] = pool(true, dimensions);
    all["avg_pool" + suffix] = pool(false, dimensions);
    all["adaptive_avg_pool" + suffix] = all["_adaptive_avg_pool" + suffix] =
        adaptive_pool("avg_pool");
    all["adaptive_max_pool" + suffix] = adaptive_pool("max_pool");
    all["upsample_nearest" + suffix] = all["_upsample_nearest_exact" + suffix] = upsample(false);
  }
  return all;
}

}  // namespace layer_bench::traces
