#include "layers/ops/pad.h"

#include <algorithm>

#include "layers/dtype.h"

namespace layer_bench {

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
