#include "layers/ops/patterns.h"

#include <algorithm>

namespace layer_bench {

Cyclic::Cyclic(const TensorSpec& data, const Attributes& given, Kind kind)
    : CopyingOp(data), kind_(kind), shift_(data.shape.size(), 0) {
  Shape shape = data.shape;
  if (kind == Kind::kTile) {
    const Shape repeats = given.per_dimension("repeats", shape.size());
    std::ranges::transform(shape, repeats, shape.begin(), checked_multiply);
  } else {
    const std::vector<std::size_t> axes = given.axes("axis", shape.size());
    const Shape shifts = given.per_dimension("shift", axes.size(), {}, kAnyNumber);
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const std::int64_t size = shape[axes[i]];
      shift_[axes[i]] = ((shifts[i] % size) + size) % size;
    }
  }
  add_output(shape);
}

Record Cyclic::attributes() const {
  if (kind_ == Kind::kRoll) return {{"shift", shift_}};
  Shape repeats = output().shape;
  std::ranges::transform(repeats, input().shape, repeats.begin(), std::divides());
  return {{"repeats", repeats}};
}

Expected Cyclic::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  const Shape& shape = input().shape;
  Index source = index;
  for (std::size_t axis = 0; axis < index.size(); ++axis) {
    source[axis] = (index[axis] + shape[axis] - shift_[axis]) % shape[axis];
  }
  return {.value = values.at(0, offset_of(source, shape))};
}

Triangle::Triangle(const TensorSpec& data, const Attributes& given, Side side)
    : CopyingOp(data), side_(side) {
  const Shape& shape = data.shape;
  if (shape.size() < 2) {
    throw InputError("the input needs at least 2 dimensions, but is " + shape_text(shape));
  }
  diagonal_ = std::clamp(given.per_dimension("diagonal", 1, Shape{0}, kAnyNumber).front(),
                         -shape.rbegin()[1], shape.back());
  add_output(shape);
}

// Only the side that is kept must be read, which is about half.
Cost Triangle::cost() const {
  const auto rows = static_cast<double>(input().shape.rbegin()[1]);
  const auto columns = static_cast<double>(input().shape.back());
  const auto diagonal = static_cast<double>(diagonal_);
  const auto corner = [](double side) { return side > 0 ? side * (side + 1) / 2 : 0; };
  const double side = is_upper() ? columns - diagonal : rows + diagonal;
  const double kept =
      corner(side) - corner(side - rows) - corner(side - columns) + corner(side - rows - columns);
  Cost cost = cost_with_flops(0);
  cost.needed_bytes -=
      std::llround(static_cast<double>(input().bytes()) * (1 - (kept / rows / columns)));
  return cost;
}

Expected Triangle::reference(const InputValues& values, std::size_t /*output*/,
                             const Index& index) const {
  const std::int64_t diagonal = index.back() - index.rbegin()[1];
  const bool is_kept = is_upper() ? diagonal >= diagonal_ : diagonal <= diagonal_;
  return {.value = is_kept ? values.at(0, offset_of(index, input().shape)) : 0};
}

Arange::Arange(const TensorSpec& data, const Attributes& given)
    : Op(data), start_(given.number("start", 0)), step_(given.number("step", 1)) {
  add_output(data.shape);
}

bool Arange::stays_in_range() const {
  return fits(dtype(), start_) &&
         fits(dtype(), start_ + (step_ * static_cast<double>(output().elements() - 1)));
}

Expected Arange::reference(const InputValues& /*values*/, std::size_t /*output*/,
                           const Index& index) const {
  Expected sum;
  sum.add(start_);
  sum.add(step_ * static_cast<double>(offset_of(index, output().shape)));
  return sum;
}

}  // namespace layer_bench
