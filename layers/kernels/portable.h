#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "layers/kernels/jobs.h"

// The parts of the general kernels that are the same code on a CPU and on a GPU.
namespace layer_bench {

struct alignas(16) Word16 {
  std::uint64_t low;
  std::uint64_t high;
};

// Calls `visitor` with a value of a type of that size.
void visit_word(int bytes, const auto& visitor) {
  // clang-format off
  switch (bytes) {
    case 1: return visitor(std::uint8_t{});
    case 2: return visitor(std::uint16_t{});
    case 4: return visitor(std::uint32_t{});
    case 8: return visitor(std::uint64_t{});
    default: return visitor(Word16{});
  }
  // clang-format on
}

// Of numbers from 0 up. Both a CPU and a GPU divide 32 bits several times faster than 64.
LB_PORTABLE inline std::int64_t quotient(std::int64_t above, std::int64_t below) {
  if (below == 1) return above;
  if ((above | below) >> 32 != 0) return above / below;
  return static_cast<std::uint32_t>(above) / static_cast<std::uint32_t>(below);
}

// The input that a copying Resample takes for that output; -1 for the constant.
LB_PORTABLE inline std::int64_t source_of(const Stretch& axis, Border border, std::int64_t output) {
  const std::int64_t scaled = (output * axis.step) + axis.start;
  const std::int64_t place = scaled < 0 ? scaled : quotient(scaled, axis.denominator);
  const auto inside = clamped<std::int64_t>(place, 0, axis.input - 1);
  if (place == inside || border == Border::kEdge) return inside;
  if (border == Border::kReflect) return inside + inside - place;
  return border == Border::kWrap ? ((place % axis.input) + axis.input) % axis.input : -1;
}

// The two inputs around an output of a linear Resample.
template <class Real>
struct Neighbours {
  std::int64_t below;
  std::int64_t above;
  Real share_of_above;
};

template <class Real>
LB_PORTABLE Neighbours<Real> neighbours_of(const Stretch& axis, std::int64_t output) {
  const auto scaled = clamped<std::int64_t>((output * axis.step) + axis.start, 0,
                                            (axis.input - 1) * axis.denominator);
  const std::int64_t below = quotient(scaled, axis.denominator);
  const std::int64_t rest = scaled - (below * axis.denominator);
  return {below, rest > 0 ? below + 1 : below,
          static_cast<Real>(rest) / static_cast<Real>(axis.denominator)};
}

// A reduction turns each input into a term, combines the terms, and then finishes the result. The
// pivot of kLogSumExp is the largest input, which keeps the exponentials in range.
template <class Real>
LB_PORTABLE Real reduce_term(ReduceFunction function, Real value, Real pivot) {
  using enum ReduceFunction;
  if (function == kL1) return std::abs(value);
  if (function == kLogSumExp) return value == pivot ? 1 : std::exp(value - pivot);
  return function == kL2 || function == kSumSquare ? value * value : value;
}

template <class Real>
LB_PORTABLE Real reduce_identity(ReduceFunction function) {
  if (function == ReduceFunction::kMax) return -INFINITY;
  if (function == ReduceFunction::kProduct) return 1;
  return function == ReduceFunction::kMin ? INFINITY : 0;
}

template <class Real>
LB_PORTABLE Real reduce_step(ReduceFunction function, Real so_far, Real value) {
  if (function == ReduceFunction::kMax) return value > so_far ? value : so_far;
  if (function == ReduceFunction::kMin) return value < so_far ? value : so_far;
  return function == ReduceFunction::kProduct ? so_far * value : so_far + value;
}

template <class Real>
LB_PORTABLE Real reduce_finish(ReduceFunction function, Real total, Real pivot) {
  using enum ReduceFunction;
  if (function == kL2) return std::sqrt(total);
  return function == kLogSum || function == kLogSumExp ? pivot + std::log(total) : total;
}

// Where that line starts, if each has `length` elements.
LB_PORTABLE inline std::int64_t start_of(const AxisLines& lines, std::int64_t line,
                                         std::int64_t length) {
  const std::int64_t outer = quotient(line, lines.inner);
  return (outer * (length - 1) * lines.inner) + line;
}

// How far a pick's indices take it from its base.
LB_PORTABLE inline std::int64_t reach_of(const IndexedCopy& job, const std::int64_t* indices,
                                         std::int64_t pick) {
  std::int64_t reach = 0;
  for (int i = 0; i < job.depth; ++i) {
    const std::int64_t index = indices[(pick * job.depth) + i];
    reach += (index < 0 ? index + job.choices[i] : index) * job.strides[i];
  }
  return reach;
}

// Writes that element's coordinates to one column of a Compaction's output.
LB_PORTABLE inline void put_coordinates(const Compaction& job, std::int64_t element,
                                        std::int64_t* column) {
  for (int axis = job.rank - 1; axis >= 0; --axis) {
    const std::int64_t outer = quotient(element, job.sizes[axis]);
    column[axis * job.count] = element - (outer * job.sizes[axis]);
    element = outer;
  }
}

// An element's value above its place, as one number that is larger for the element that ranks
// first. No key is 0.
template <class T>
using RankKey = std::conditional_t<sizeof(T) == 8, __uint128_t, std::uint64_t>;

template <class T>
LB_PORTABLE RankKey<T> key_of(const Ranking& job, T element, std::int64_t place) {
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  constexpr Bits kSign = Bits{1} << ((8 * sizeof(Bits)) - 1);
  Bits bits = 0;
  if constexpr (std::is_integral_v<T>) {
    bits = static_cast<Bits>(static_cast<std::make_signed_t<Bits>>(element)) ^ kSign;
  } else {
    // Adding 0 makes -0 equal to it.
    const auto value = static_cast<std::conditional_t<sizeof(T) == 8, double, float>>(element) + 0;
    memcpy(&bits, &value, sizeof bits);
    bits = (bits & kSign) != 0 ? ~bits : bits | kSign;
    if (std::isnan(value)) bits = ~Bits{0};
  }
  const auto own = static_cast<std::uint32_t>(place);
  return (RankKey<T>{job.is_descending ? bits : static_cast<Bits>(~bits)} << (8 * sizeof(Bits))) |
         (job.prefers_last ? own | 0x80000000U : ~own);
}

LB_PORTABLE std::int64_t place_of(const Ranking& job, auto key) {
  const auto low = static_cast<std::uint32_t>(key);
  return job.prefers_last ? low & 0x7fffffffU : ~low;
}

// One box of a BoxSelecting, in fp64, so that a pair right on the limit falls the same way
// everywhere.
class Rectangle {
 public:
  template <class Real, class T>
  LB_PORTABLE static Rectangle of(const BoxSelecting& job, const T* boxes, std::int64_t line,
                                  std::int64_t box) {
    const T* own = boxes + (((quotient(line, job.classes) * job.boxes) + box) * 4);
    Rectangle made{};
    for (int axis = 0; axis < 2; ++axis) {
      const auto first = static_cast<double>(static_cast<Real>(own[axis]));
      const auto second = static_cast<double>(static_cast<Real>(own[axis + 2]));
      made.low_[axis] = job.is_centred ? first - (std::abs(second) / 2) : fmin(first, second);
      made.high_[axis] = job.is_centred ? first + (std::abs(second) / 2) : fmax(first, second);
    }
    return made;
  }

  LB_PORTABLE bool overlaps(const Rectangle& other, double limit) const {
    const double both = shared_area(other);
    return both > limit * (shared_area(*this) + other.shared_area(other) - both);
  }

 private:
  LB_PORTABLE double shared_area(const Rectangle& other) const {
    double area = 1;
    for (int axis = 0; axis < 2; ++axis) {
      const double low = low_[axis] > other.low_[axis] ? low_[axis] : other.low_[axis];
      const double high = high_[axis] < other.high_[axis] ? high_[axis] : other.high_[axis];
      area *= high > low ? high - low : 0;
    }
    return area;
  }

  double low_[2];   // NOLINT(modernize-avoid-c-arrays): a GPU has no std::array
  double high_[2];  // NOLINT(modernize-avoid-c-arrays)
};

// One row of NMS's input.
template <class T>
struct Box {
  T label;
  T score;
  T left;
  T top;
  T right;
  T bottom;
};

// Larger for the better box. A score above the threshold is positive, so its bits are in order.
LB_PORTABLE inline std::uint64_t rank_key(float score, std::int64_t box) {
  std::uint32_t bits = 0;
  memcpy(&bits, &score, sizeof bits);
  return (std::uint64_t{bits} << 32U) | ~static_cast<std::uint32_t>(box);
}

LB_PORTABLE inline std::int64_t box_of(std::uint64_t key) {
  return ~static_cast<std::uint32_t>(key);
}

// In fp64, so that a pair right on the limit falls the same way everywhere.
template <class Real, class T>
LB_PORTABLE bool overlap_too_much(const Box<T>& first, const Box<T>& second, double limit) {
  const auto real = [](T value) -> double { return static_cast<Real>(value); };
  if (real(first.label) != real(second.label)) return false;
  const auto shared_area = [&](const Box<T>& a, const Box<T>& b) {
    const double width = fmin(real(a.right), real(b.right)) - fmax(real(a.left), real(b.left));
    const double height = fmin(real(a.bottom), real(b.bottom)) - fmax(real(a.top), real(b.top));
    return width > 0 && height > 0 ? width * height : 0;
  };
  const double both = shared_area(first, second);
  return both > limit * (shared_area(first, first) + shared_area(second, second) - both);
}

}  // namespace layer_bench
