#include "layers/ops/indexing.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace layer_bench {
namespace {

Addressing addressing_of(const std::vector<Operand>& data, const Attributes& given,
                         Addressing::Kind kind, std::size_t tensors) {
  expect_tensors(data, tensors);
  return {kind, data[0].shape, data[1].shape, given};
}

std::vector<Operand> with_random_indices(std::vector<Operand> data, const Addressing& addressing) {
  data[1].dtype = DType::kInt64;
  data[1].generate = [addressing](std::int64_t offset, const Random& random) {
    const auto choices = static_cast<double>(addressing.choices_of_index(offset));
    return std::floor(choices * ((2 * random(offset)) - 1));
  };
  return data;
}

// Updates that overwrite each other are equal, so that their order does not matter.
std::vector<Operand> scatter_operands(std::vector<Operand> data, const Addressing& addressing,
                                      Scatter::Mode mode) {
  if (product(data[2].shape) != product(addressing.picked_shape())) {
    throw InputError(fmt::format("the indices {} need updates of {}, not {}",
                                 shape_text(data[1].shape), shape_text(addressing.picked_shape()),
                                 shape_text(data[2].shape)));
  }
  const auto index_at_offset = std::bind_front(&Addressing::distinct_index, addressing);
  data[1].dtype = DType::kInt64;
  data[1].generate = [=](std::int64_t offset, const Random& /*random*/) {
    return index_at_offset(offset);
  };
  if (mode == Scatter::Mode::kMul) {
    data[2].generate = [](std::int64_t offset, const Random& random) {
      return random(offset) < 0.5 ? -1.0 : 1.0;
    };
  }
  if (mode != Scatter::Mode::kNone || data[2].elements() < 2) return data;
  data[2].generate = [addressing, width = addressing.width(), unit = unit_of(data[2].dtype)](
                         std::int64_t offset, const Random& random) {
    const std::int64_t start = addressing.start_of(
        offset / width, [&](std::int64_t index) { return addressing.distinct_index(index); });
    return unit * ((2 * random(start + (offset % width))) - 1);
  };
  return data;
}

// False if two updates overwrite each other, and the result is not defined.
bool apply_update(Scatter::Mode mode, double update, bool is_first, Expected& element) {
  using enum Scatter::Mode;
  if (mode == kNone) return std::exchange(element.value, update) == update || is_first;
  if (mode == kMax) element.value = std::max(element.value, update);
  if (mode == kMin) element.value = std::min(element.value, update);
  if (mode == kMul) element = {element.value * update, element.terms + 1, 0};
  if (mode == kAdd && is_first) element.sum_of_squares = element.value * element.value;
  if (mode == kAdd) element.add(update);
  return true;
}

std::vector<Operand> sparse_operand(const TensorSpec& data, const Attributes& given) {
  const double share = static_cast<double>(given.count("count", data.elements())) /
                       static_cast<double>(data.elements());
  if (share > 1) {
    throw AttributeError("count", fmt::format("must be at most {}", data.elements()));
  }
  Operand operand{data};
  operand.generate = [share](std::int64_t offset, const Random& random) {
    return random(offset) < share ? 1.0 : 0.0;
  };
  return {operand};
}

}  // namespace

Addressing::Addressing(Kind kind, Shape data, Shape indices, const Attributes& given)
    : kind_(kind), data_(std::move(data)), indices_(std::move(indices)) {
  bool fit = indices_.size() == data_.size();
  if (kind == Kind::kElements) {
    first_axis_ = given.axis("axis", data_.size(), 0);
    for (std::size_t axis = 0; fit && axis < data_.size(); ++axis) {
      fit = axis == first_axis_ || indices_[axis] <= data_[axis];
    }
  } else {
    const std::int64_t batch_dims = given.per_dimension("batch_dims", 1, Shape{0}, 0).front();
    first_axis_ = batch_dims;
    fit = batch_dims < std::ssize(indices_) && depth() <= std::ssize(data_) - batch_dims &&
          std::equal(data_.begin(), data_.begin() + batch_dims, indices_.begin());
  }
  if (!fit || picked_shape().size() > kMaxRank) {
    throw InputError(fmt::format("the indices {} do not fit the data {}", shape_text(indices_),
                                 shape_text(data_)));
  }
  places_ = product(std::span(data_).subspan(first_axis_, depth()));
  stride_ = std::llround(static_cast<double>(places_) / std::numbers::phi);
  while (std::gcd(stride_, places_) != 1) ++stride_;
}

Record Addressing::attributes() const {
  return {{kind_ == Kind::kElements ? "axis" : "batch_dims", first_axis_}};
}

Shape Addressing::picked_shape() const {
  if (kind_ == Kind::kElements) return indices_;
  Shape shape(indices_.begin(), indices_.end() - 1);
  std::ranges::copy(std::span(data_).subspan(first_axis_ + depth()), std::back_inserter(shape));
  return shape.empty() ? Shape{1} : shape;
}

std::int64_t Addressing::width() const {
  return kind_ == Kind::kElements ? 1 : product(std::span(data_).subspan(first_axis_ + depth()));
}

std::int64_t Addressing::start_of(
    std::int64_t pick, const std::function<double(std::int64_t)>& index_at_offset) const {
  Index place = index_at(pick * depth(), indices_);
  if (kind_ == Kind::kSlices) {
    place.resize(first_axis_);
    place.resize(data_.size(), 0);
  }
  for (std::int64_t i = 0; i < depth(); ++i) {
    const auto index = static_cast<std::int64_t>(index_at_offset((pick * depth()) + i));
    place[first_axis_ + i] = index < 0 ? index + data_[first_axis_ + i] : index;
  }
  return offset_of(place, data_);
}

double Addressing::distinct_index(std::int64_t offset) const {
  std::int64_t turn = offset / depth();
  if (kind_ == Kind::kElements) {
    // Each line starts elsewhere.
    const std::int64_t inner = product(std::span(indices_).subspan(first_axis_ + 1));
    turn = (offset / inner) + (offset % inner);
  }
  auto place = static_cast<std::int64_t>(static_cast<__int128_t>(turn + 1) * stride_ % places_);
  for (std::int64_t i = depth() - 1; i > offset % depth(); --i) place /= data_[first_axis_ + i];
  return static_cast<double>(place % choices_of_index(offset));
}

std::int64_t Addressing::picks_of_a_place() const {
  const std::int64_t rivals = kind_ == Kind::kElements
                                  ? indices_[first_axis_]
                                  : picks() / product(std::span(indices_).first(first_axis_));
  return divide_rounding_up(rivals, places_);
}

IndexedGather::IndexedGather(const std::vector<Operand>& data, const Attributes& given,
                             Addressing::Kind kind)
    : CopyingOp(with_random_indices(data, addressing_of(data, given, kind, 2))),
      addressing_(addressing_of(data, given, kind, 2)) {
  add_output(addressing_.picked_shape());
}

std::string IndexedGather::name() const {
  return addressing_.kind() == Addressing::Kind::kElements ? "gather_elements" : "gather_nd";
}

// As for Gather, random indices miss some of the data altogether.
Cost IndexedGather::cost() const {
  const auto all = static_cast<double>(input().bytes());
  const std::int64_t most = std::min(input().bytes(), output().bytes());
  Cost cost = cost_of_reading(most + inputs()[1].bytes());
  cost.needed_bytes -=
      most - std::llround(-all * std::expm1(-static_cast<double>(output().bytes()) / all));
  return cost;
}

Expected IndexedGather::reference(const InputValues& values, std::size_t /*output*/,
                                  const Index& index) const {
  const auto [pick, column] = std::div(offset_of(index, output().shape), addressing_.width());
  const std::int64_t start =
      addressing_.start_of(pick, [&](std::int64_t offset) { return values.at(1, offset); });
  return {.value = values.at(0, start + column)};
}

Scatter::Scatter(const std::vector<Operand>& data, const Attributes& given, Addressing::Kind kind)
    : WholeOp(scatter_operands(data, addressing_of(data, given, kind, 3),
                               given.choice<Mode>("reduction", Mode::kNone))),
      addressing_(addressing_of(data, given, kind, 3)),
      mode_(given.choice<Mode>("reduction", Mode::kNone)) {
  add_output(input().shape);
}

std::string Scatter::name() const {
  return addressing_.kind() == Addressing::Kind::kElements ? "scatter_elements" : "scatter_nd";
}

Record Scatter::attributes() const {
  Record attributes = addressing_.attributes();
  attributes.emplace_back("reduction", name_of(mode_));
  return attributes;
}

std::optional<ReduceFunction> Scatter::reduction() const {
  using enum ReduceFunction;
  constexpr auto kFunctions =
      std::to_array<std::optional<ReduceFunction>>({std::nullopt, kSum, kProduct, kMax, kMin});
  return kFunctions.at(static_cast<std::size_t>(mode_));
}

// A sample could miss every update, so some of their places join it.
ExpectedElements Scatter::references(const InputValues& values, std::size_t /*output*/,
                                     std::span<const std::int64_t> sampled) const {
  constexpr std::int64_t kUpdatesToCheck = 256;
  const std::int64_t width = addressing_.width();
  const std::int64_t picks = addressing_.picks();
  const std::function index_at_offset = [&](std::int64_t offset) { return values.at(1, offset); };
  ExpectedElements elements;
  for (const std::int64_t offset : sampled) elements[offset];
  for (std::int64_t pick = 0; pick < picks; pick += divide_rounding_up(picks, kUpdatesToCheck)) {
    elements[addressing_.start_of(pick, index_at_offset) + (pick % width)];
  }
  for (auto& [offset, element] : elements) element.value = values.at(0, offset);

  std::map<std::int64_t, bool> is_defined;  // of the elements that have had an update
  for (std::int64_t pick = 0; pick < picks; ++pick) {
    const std::int64_t start = addressing_.start_of(pick, index_at_offset);
    for (auto it = elements.lower_bound(start); it != elements.end() && it->first < start + width;
         ++it) {
      const auto [state, is_first] = is_defined.try_emplace(it->first, true);
      const double update = values.at(2, (pick * width) + it->first - start);
      state->second &= apply_update(mode_, update, is_first, it->second);
    }
  }
  for (const auto& [offset, is_known] : is_defined) {
    if (!is_known) elements.erase(offset);
  }
  return elements;
}

Nonzero::Nonzero(const TensorSpec& data, const Attributes& given)
    : WholeOp(sparse_operand(data, given)) {
  add_output({std::ssize(data.shape), given.count("count", data.elements())}, DType::kInt64);
}

ExpectedElements Nonzero::references(const InputValues& values, std::size_t /*output*/,
                                     std::span<const std::int64_t> sampled) const {
  std::vector<std::int64_t> found;
  for (std::int64_t offset = 0; offset < input().elements(); ++offset) {
    if (values.at(0, offset) != 0) found.push_back(offset);
  }
  found.resize(count(), 0);
  ExpectedElements elements;
  for (const std::int64_t offset : sampled) {
    const Index place = index_at(found[offset % count()], input().shape);
    elements[offset].value = static_cast<double>(place[offset / count()]);
  }
  return elements;
}

}  // namespace layer_bench
