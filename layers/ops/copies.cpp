#include "layers/ops/copies.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "layers/dtype.h"
#include "layers/ops/window.h"

namespace layer_bench {
namespace {

// As in Python: negative from the end, and at most one place outside, where a slice stops.
std::int64_t position_in(std::int64_t size, std::int64_t position, std::int64_t step) {
  const std::int64_t lowest = step < 0 ? -1 : 0;
  return std::clamp(position < 0 ? position + size : position, lowest, lowest + size);
}

Shape read_parts(const Attributes& given, std::int64_t size) {
  constexpr std::int64_t kMostParts = 65'536;
  const Value* parts = given.find("parts");
  if (parts == nullptr || parts->as<List>() == nullptr) {
    const std::int64_t count = given.count("parts");
    if (count > kMostParts) {
      throw AttributeError("parts", fmt::format("must be at most {}", kMostParts));
    }
    if (size % count != 0) {
      throw AttributeError("parts",
                           fmt::format("is {}, which must divide the size {}", count, size));
    }
    Shape sizes(count, size / count);
    return sizes;
  }
  Shape sizes = given.per_dimension("parts", parts->as<List>()->size());
  std::int64_t total = 0;
  for (const std::int64_t part : sizes) total = checked_add(total, part);
  if (total != size) {
    throw AttributeError("parts", fmt::format("must add up to {}, not {}", size, total));
  }
  return sizes;
}

std::vector<Operand> gather_operands(std::vector<Operand> data, const Attributes& given) {
  expect_tensors(data, 2);
  const auto choices =
      static_cast<double>(data[0].shape[given.axis("axis", data[0].shape.size(), 0)]);
  data[1].dtype = DType::kInt64;
  data[1].generate = [choices](std::int64_t offset, const Random& random) {
    return std::floor(choices * ((2 * random(offset)) - 1));
  };
  return data;
}

}  // namespace

Slice::Slice(const std::vector<Operand>& data, const Attributes& given)
    : CopyingOp(data), begin_(input().shape.size(), 0), step_(input().shape.size(), 1) {
  if (data.size() != 2 || given.find("end") != nullptr) expect_tensors(data, 1);
  Shape shape = input().shape;
  const std::vector<std::size_t> axes = given.axes("axis", shape.size());
  const Shape steps = given.per_dimension("step", axes.size(), Shape(axes.size(), 1), kAnyNumber);
  Shape firsts;
  Shape lasts;
  for (const std::size_t axis : axes) {
    const Shape& like = data.back().shape;
    if (axis >= like.size() || like[axis] > shape[axis]) {
      throw InputError(
          fmt::format("{} cannot be cut to the size of {}", shape_text(shape), shape_text(like)));
    }
    const std::int64_t step = steps[firsts.size()];
    if (step == 0) throw AttributeError("step", "cannot be 0");
    firsts.push_back(step > 0 ? 0 : -1);
    lasts.push_back(step > 0 ? like[axis] : -like[axis] - 1);
  }
  const Shape begins = given.per_dimension("begin", axes.size(), firsts, kAnyNumber);
  const Shape ends = given.per_dimension("end", axes.size(), lasts, kAnyNumber);
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::int64_t& size = shape[axes[i]];
    const std::int64_t direction = steps[i] > 0 ? 1 : -1;
    const std::int64_t begin = position_in(size, begins[i], direction);
    const std::int64_t length = direction * (position_in(size, ends[i], direction) - begin);
    if (length < 1) {
      throw InputError(fmt::format("nothing of axis {}, of size {}, lies from {} to {}", axes[i],
                                   size, begins[i], ends[i]));
    }
    begin_[axes[i]] = begin;
    step_[axes[i]] = std::clamp(steps[i], -length, length);
    size = divide_rounding_up(length, direction * steps[i]);
  }
  add_output(shape);
}

Record Slice::attributes() const {
  Shape axes;
  Shape begins;
  Shape ends;
  Shape steps;
  for (std::size_t axis = 0; axis < begin_.size(); ++axis) {
    if (output().shape[axis] == input().shape[axis] && step_[axis] > 0) continue;
    axes.push_back(static_cast<std::int64_t>(axis));
    begins.push_back(begin_[axis]);
    const std::int64_t last = begin_[axis] + ((output().shape[axis] - 1) * step_[axis]);
    ends.push_back(step_[axis] > 0 ? last + 1 : last - 1 - input().shape[axis]);
    steps.push_back(step_[axis]);
  }
  return {{"axis", axes}, {"begin", begins}, {"end", ends}, {"step", steps}};
}

Expected Slice::reference(const InputValues& values, std::size_t /*output*/,
                          const Index& index) const {
  Index source = begin_;
  for (std::size_t axis = 0; axis < index.size(); ++axis) source[axis] += index[axis] * step_[axis];
  return {.value = values.at(0, offset_of(source, input().shape))};
}

Concat::Concat(const std::vector<Operand>& data, const Attributes& given)
    : CopyingOp(data), axis_(given.axis("axis", input().shape.size(), 1)) {
  Shape joined = input().shape;
  joined[axis_] = 0;
  for (const Operand& part : data) {
    Shape rest = part.shape;
    if (rest.size() == joined.size()) rest[axis_] = joined[axis_];
    if (rest != joined) {
      throw InputError(fmt::format("the shapes {} and {} may differ only along axis {}",
                                   shape_text(input().shape), shape_text(part.shape), axis_));
    }
    joined[axis_] = checked_add(joined[axis_], part.shape[axis_]);
  }
  add_output(joined);
}

Expected Concat::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  Index source = index;
  std::size_t part = 0;
  while (source[axis_] >= inputs()[part].shape[axis_]) {
    source[axis_] -= inputs()[part++].shape[axis_];
  }
  return {.value = values.at(part, offset_of(source, inputs()[part].shape))};
}

Split::Split(const TensorSpec& data, const Attributes& given)
    : CopyingOp(data), axis_(given.axis("axis", data.shape.size(), 1)) {
  Shape shape = data.shape;
  for (const std::int64_t size : read_parts(given, data.shape[axis_])) {
    shape[axis_] = size;
    add_output(shape);
  }
}

Record Split::attributes() const {
  Shape parts;
  for (const TensorSpec& part : outputs()) parts.push_back(part.shape[axis_]);
  return {{"axis", axis_}, {"parts", parts}};
}

Expected Split::reference(const InputValues& values, std::size_t output, const Index& index) const {
  Index source = index;
  for (std::size_t part = 0; part < output; ++part) source[axis_] += outputs()[part].shape[axis_];
  return {.value = values.at(0, offset_of(source, input().shape))};
}

Upsample::Upsample(const TensorSpec& data, const Attributes& given)
    : CopyingOp(data), scale_(given.per_dimension("scale", Window::dimensions_of(data.shape))) {
  scale_.insert(scale_.begin(), 2, 1);
  Shape shape = data.shape;
  std::ranges::transform(shape, scale_, shape.begin(), checked_multiply);
  add_output(shape);
}

Expected Upsample::reference(const InputValues& values, std::size_t /*output*/,
                             const Index& index) const {
  Index source = index;
  std::ranges::transform(index, scale_, source.begin(), std::divides());
  return {.value = values.at(0, offset_of(source, input().shape))};
}

Expand::Expand(const TensorSpec& data, const Attributes& given) : CopyingOp(data) {
  add_output(broadcast_shape(data.shape, given.shape("shape")));
}

Expected Expand::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  return {.value = values.at(0, broadcast_offset(index, input().shape))};
}

Gather::Gather(const std::vector<Operand>& data, const Attributes& given)
    : CopyingOp(gather_operands(data, given)), axis_(given.axis("axis", input().shape.size(), 0)) {
  Shape shape = input().shape;
  const Shape& indices = inputs()[1].shape;
  shape.insert(shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis_)), indices.begin(),
               indices.end());
  if (shape.size() > kMaxRank) {
    throw InputError(fmt::format("the output {} has over {} sizes", shape_text(shape), kMaxRank));
  }
  add_output(shape);
}

// A slice that is picked again comes from a cache, and random indices miss some altogether.
Cost Gather::cost() const {
  Cost cost = cost_of_reading(std::min(input().bytes(), output().bytes()) + inputs()[1].bytes());
  const auto all = static_cast<double>(choices());
  const std::int64_t distinct = std::llround(all * (1 - std::pow(1 - (1 / all), picks())));
  cost.needed_bytes -= input().bytes() / choices() * (std::min(choices(), picks()) - distinct);
  return cost;
}

Expected Gather::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  const Shape view{output().elements() / picks() / width(), picks(), width()};
  Index place = index_at(offset_of(index, output().shape), view);
  place[1] = (static_cast<std::int64_t>(values.at(1, place[1])) + choices()) % choices();
  return {.value = values.at(0, offset_of(place, {view[0], choices(), width()}))};
}

Transpose::Transpose(const TensorSpec& data, const Attributes& given)
    : CopyingOp(data), axes_(given.integers("axes")) {
  std::vector<std::int64_t> every_axis(data.shape.size());
  std::iota(every_axis.begin(), every_axis.end(), 0);
  if (!std::ranges::is_permutation(axes_, every_axis)) {
    throw AttributeError("axes", fmt::format("must hold each of 0 to {} once for the input {}",
                                             every_axis.back(), shape_text(data.shape)));
  }
  add_output(permuted(data.shape));
}

Shape Transpose::permuted(const Shape& per_input_axis) const {
  Shape result;
  for (const std::int64_t axis : axes_) result.push_back(per_input_axis[axis]);
  return result;
}

Expected Transpose::reference(const InputValues& values, std::size_t /*output*/,
                              const Index& index) const {
  Index source(index.size());
  for (std::size_t i = 0; i < index.size(); ++i) source[axes_[i]] = index[i];
  return {.value = values.at(0, offset_of(source, input().shape))};
}

Reshape::Reshape(const TensorSpec& data, const Attributes& given) : CopyingOp(data) {
  const Shape asked = given.integers("shape");
  if (asked.size() > kMaxRank) {
    throw AttributeError("shape", fmt::format("has at most {} sizes", kMaxRank));
  }
  Shape shape = asked;
  const auto inferred = std::ranges::find(shape, -1);
  if (inferred != shape.end()) *inferred = 1;
  if (std::ranges::min(shape) < 1) {
    throw AttributeError("shape", "takes sizes of 1 or more, and at most one -1");
  }
  if (inferred != shape.end()) *inferred = data.elements() / product(shape);
  if (product(shape) != data.elements()) {
    throw AttributeError(
        "shape", fmt::format("{} does not fit the {} elements of the input {}", Value(asked).text(),
                             data.elements(), shape_text(data.shape)));
  }
  add_output(shape);
}

Pad::Pad(const TensorSpec& data, const Attributes& given)
    : CopyingOp(data),
      before_(data.shape.size(), 0),
      border_(given.choice<Border>("mode", Border::kConstant)),
      value_(given.number("value", 0)) {
  if (!fits(dtype(), value_)) {
    throw AttributeError("value", "is out of the range of " + name_of(dtype()));
  }
  const std::vector<std::size_t> axes = given.axes("axis", data.shape.size());
  const Shape before = given.per_dimension("before", axes.size(), Shape(axes.size()), kAnyNumber);
  const Shape after = given.per_dimension("after", axes.size(), Shape(axes.size()), kAnyNumber);
  Shape shape = data.shape;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    std::int64_t& size = shape[axes[i]];
    if (std::min(before[i], after[i]) < 0 && border_ != Border::kConstant) {
      throw AttributeError("mode", "must be constant to crop");
    }
    if (std::max(before[i], after[i]) >= size && border_ == Border::kReflect) {
      throw AttributeError("mode", "can reflect only fewer elements than an axis has");
    }
    before_[axes[i]] = before[i];
    size = checked_add(checked_add(size, before[i]), after[i]);
    if (size < 1) throw InputError("the padding crops the whole input away");
  }
  add_output(shape);
}

Record Pad::attributes() const {
  Shape after;
  for (std::size_t axis = 0; axis < before_.size(); ++axis) {
    after.push_back(output().shape[axis] - input().shape[axis] - before_[axis]);
  }
  return {{"before", before_}, {"after", after}, {"mode", name_of(border_)}, {"value", value_}};
}

Cost Pad::cost() const {
  Shape kept;
  for (std::size_t axis = 0; axis < before_.size(); ++axis) {
    const std::int64_t end = std::min(input().shape[axis], output().shape[axis] - before_[axis]);
    kept.push_back(std::max<std::int64_t>(0, end + std::min<std::int64_t>(0, before_[axis])));
  }
  return cost_of_reading(TensorSpec{.shape = kept, .dtype = dtype()}.bytes());
}

Expected Pad::reference(const InputValues& values, std::size_t /*output*/,
                        const Index& index) const {
  Index source;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    const std::int64_t size = input().shape[axis];
    const std::int64_t place = index[axis] - before_[axis];
    const std::int64_t nearest = std::clamp<std::int64_t>(place, 0, size - 1);
    if (place == nearest || border_ == Border::kEdge) {
      source.push_back(nearest);
    } else if (border_ == Border::kConstant) {
      return {.value = round_to(dtype(), value_)};
    } else {
      source.push_back(border_ == Border::kReflect ? (2 * nearest) - place
                                                   : ((place % size) + size) % size);
    }
  }
  return {.value = values.at(0, offset_of(source, input().shape))};
}

}  // namespace layer_bench
