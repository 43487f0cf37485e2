#include "layers/yaml/axis_order.h"

#include <fmt/format.h>

#include <algorithm>

#include "layers/spellings.h"
#include "layers/yaml/frameworks.h"

namespace layer_bench::yaml {
namespace {

constexpr std::int64_t kMostColours = 4;

std::string convention_of(const Node& entry) {
  const Node* convention = entry.find(kConventionKey);
  return convention == nullptr ? "" : convention->text;
}

bool is_one_of(const OpKind& kind, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, kind.name) != 0;
}

// Keras has no lrn, so an lrn says nothing of the order in which a file writes its shapes.
bool takes_images(const OpKind& kind) {
  return kind.layout == OpLayout::kImages && kind.name != "lrn";
}

// As 1x3x480x640 and 1x64x56x56 do.
bool looks_channels_first(const Shape& shape) {
  const bool is_square = shape.size() > 3 && shape.back() == shape[shape.size() - 2];
  return (shape[1] <= kMostColours && shape.back() > kMostColours && shape[2] > kMostColours) ||
         (is_square && shape[1] != shape[2]);
}

bool looks_channels_last(Shape shape) {
  std::reverse(shape.begin() + 1, shape.end());
  return looks_channels_first(shape);
}

// An op with no number of dimensions in its name takes a vector or a 2D image, as is usual.
bool lacks_batch(const Node& entry, const OpKind& kind, const Shape& shape) {
  const int dimensions = dimensions_named_by(entry.at("op").text);
  if (dimensions > 0) return std::ssize(shape) == dimensions + 1;
  return entry.find(kInputShapeKey) != nullptr &&
         (shape.size() == 1 || (takes_images(kind) && shape.size() == 3));
}

// Keras fills up the last stride where the kernel is shorter than that.
void add_output_pad(const Shape& input, Record& attributes) {
  const Attributes given(attributes);
  const Value* pad = given.find("pad");
  if (given.find("output_pad") != nullptr || (pad != nullptr && *pad != "valid") ||
      input.size() < 3) {
    return;
  }
  const Shape ones(input.size() - 2, 1);
  const Shape kernel = given.per_dimension("kernel", ones.size());
  const Shape dilation = given.per_dimension("dilation", ones.size(), ones);
  Shape rest = given.per_dimension("stride", ones.size(), ones);
  for (std::size_t i = 0; i < rest.size(); ++i) {
    rest[i] = std::max<std::int64_t>(0, rest[i] - 1 - checked_multiply(kernel[i] - 1, dilation[i]));
  }
  attributes.emplace_back("output_pad", rest);
}

// Of one axis, or a list. What is no axis stays, so that the op says what is wrong with it.
Value with_channels_second(const Value& theirs, std::int64_t rank) {
  if (theirs.as<List>() != nullptr) {
    List axes;
    for (const Value& axis : theirs.items()) axes.push_back(with_channels_second(axis, rank));
    return axes;
  }
  const auto* axis = theirs.as<std::int64_t>();
  if (axis == nullptr || *axis < -rank || *axis >= rank) return theirs;
  const std::int64_t place = (*axis + rank) % rank;
  return place == 0 ? 0 : 1 + (place % (rank - 1));
}

}  // namespace

std::vector<Tensor> in_our_order(const Node& entry, const OpKind& kind, std::vector<Tensor> inputs,
                                 const Lookup& lookup) {
  const std::string convention = convention_of(entry);
  Tensor& input = inputs.front();
  Shape& shape = input.spec.shape;
  const bool is_own_input = input.name.empty();
  if (convention.empty() || convention == kImplicitSoftmaxAxis) return inputs;
  if (is_own_input && convention != kEitherOrder && lacks_batch(entry, kind, shape)) {
    input.batch = integer_at_least(1, lookup("batch"), "batch");
    shape.insert(shape.begin(), input.batch);
  }
  if (input.order != AxisOrder::kAsWritten || !takes_images(kind)) return inputs;
  const std::string& op = entry.at("op").text;
  if (convention == kEitherOrder) {
    if (shape.size() < 4 || !looks_channels_last(shape)) return inputs;
    entry.fail(
        fmt::format("{0} is Keras's name and ONNX's, and {1} seems to end in its channels; write "
                    "keras.layers.{0} if it does, and {2} if they come second",
                    op, shape_text(shape), kind.name));
  }
  if (shape.size() < 3) return inputs;
  const bool is_stated = convention == kStatedChannelsLast;
  if (!is_own_input) {
    if (!is_stated && looks_channels_first(shape)) return inputs;
    entry.fail(
        fmt::format("{} takes its channels last, but it reads {}, which is taken as N, C, H, W; "
                    "give the layer its own 'input', or write that shape in our order and add "
                    "data_format: channels_first",
                    op, shape_text(shape)));
  }
  const bool is_either_way =
      std::ranges::count(shape.begin() + 1, shape.end(), shape[1]) == std::ssize(shape) - 1;
  if ((!is_stated && looks_channels_first(shape)) ||
      (convention == kLikelyChannelsLast && !looks_channels_last(shape) && !is_either_way)) {
    entry.fail(
        fmt::format("Keras's {} takes its channels last, but {} may have them second; add "
                    "data_format: channels_first or channels_last, or write {}",
                    op, shape_text(shape), kind.name));
  }
  std::rotate(shape.begin() + 1, shape.end() - 1, shape.end());
  input.order = AxisOrder::kWrittenChannelsLast;
  return inputs;
}

void adapt_attributes(const Node& entry, const OpKind& kind, const Tensor& input,
                      Record& attributes) {
  const std::string convention = convention_of(entry);
  const auto rank = std::ssize(input.spec.shape);
  const bool has_axis = find_field(attributes, "axis") != nullptr;
  if (convention == kImplicitSoftmaxAxis && !has_axis) {
    attributes.emplace_back("axis", rank == 1 || rank == 3 ? 0 : 1);
  }
  if (convention.empty() || convention == kImplicitSoftmaxAxis) return;
  if (!has_axis && is_one_of(kind, {"concat", "softmax"})) {
    attributes.emplace_back("axis", input.order == AxisOrder::kChannelsSecond ? 1 : -1);
  }
  if (kind.name == "conv_transpose") {
    entry.blame([&] { add_output_pad(input.spec.shape, attributes); });
  }
  if (const Value* axis = find_field(attributes, "axis");
      kind.name == "layer_norm" && convention != kEitherOrder && axis != nullptr && *axis != -1 &&
      *axis != rank - 1) {
    entry.fail(
        fmt::format("{} takes only the axes that it names; write layer_norm, which takes all "
                    "from its axis on",
                    entry.at("op").text));
  }
  if (input.order != AxisOrder::kWrittenChannelsLast) return;
  if (kind.layout == OpLayout::kRowMajor && !is_one_of(kind, {"reshape", "attention"})) {
    entry.fail(
        fmt::format("{} would work on an image whose channels are last, but here it is {}; "
                    "first move them there with transpose",
                    entry.at("op").text, shape_text(input.spec.shape)));
  }
  for (auto& [key, value] : attributes) {
    if (key == "axis") value = with_channels_second(value, rank);
  }
}

AxisOrder order_of_output(const OpKind& kind, const Tensor& input, const Op& op) {
  const Shape& output = op.output().shape;
  const auto is_spatial = [](const Value& axis) { return axis.as_number() > 1; };
  const bool keeps_channels =
      kind.operands == OperandForm::kReduction && output.size() > 2 &&
      std::ranges::all_of(value_of(op.attributes(), "axis").items(), is_spatial);
  if ((output.size() != input.spec.shape.size() && !keeps_channels) ||
      is_one_of(kind, {"transpose", "reshape"})) {
    return AxisOrder::kAsWritten;
  }
  const bool settles = input.order != AxisOrder::kWrittenChannelsLast && takes_images(kind);
  return settles && output.size() > 2 ? AxisOrder::kChannelsSecond : input.order;
}

}  // namespace layer_bench::yaml
