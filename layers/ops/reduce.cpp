#include "layers/ops/reduce.h"

#include <algorithm>

namespace layer_bench {

Reduce::Reduce(const TensorSpec& data, const Attributes& given, ReduceFunction function)
    : Op(data), function_(function), reduced_(data.shape.size(), 1) {
  const bool reduces_all = given.find("axis") == nullptr;
  const auto axes = reduces_all ? std::vector<std::size_t>() : given.axes("axis", reduced_.size());
  for (std::size_t axis = 0; axis < reduced_.size(); ++axis) {
    const bool is_reduced = reduces_all || std::ranges::count(axes, axis) != 0;
    if (is_reduced) reduced_[axis] = data.shape[axis];
    if (!is_reduced || given.flag("keep", true)) source_axes_.push_back(axis);
  }
  if (source_axes_.empty()) source_axes_ = {0};  // a tensor has at least one dimension
  Shape shape;
  for (const std::size_t axis : source_axes_) shape.push_back(data.shape[axis] / reduced_[axis]);
  add_output(shape);
}

Record Reduce::attributes() const {
  List axes;
  for (std::size_t axis = 0; axis < reduced_.size(); ++axis) {
    if (reduced_[axis] > 1) axes.emplace_back(axis);
  }
  return {{"axis", axes}, {"keep", source_axes_.size() == reduced_.size()}};
}

Expected Reduce::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  const Shape strides = row_major_strides(input().shape);
  std::int64_t first = 0;
  for (std::size_t i = 0; i < index.size(); ++i) first += index[i] * strides[source_axes_[i]];
  const std::int64_t count = product(reduced_);
  Expected sum;
  double least = values.at(0, first);
  double most = least;
  for (std::int64_t i = 0; i < count; ++i) {
    const double value = values.at(0, first + offset_of(index_at(i, reduced_), input().shape));
    sum.add(function_ == ReduceFunction::kMean ? value / static_cast<double>(count) : value);
    least = std::min(least, value);
    most = std::max(most, value);
  }
  if (function_ == ReduceFunction::kMax) return {.value = most};
  return function_ == ReduceFunction::kMin ? Expected{.value = least} : sum;
}

}  // namespace layer_bench
