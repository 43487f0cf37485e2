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

template <class Real>
LB_PORTABLE Real reduce_identity(ReduceFunction function) {
  if (function == ReduceFunction::kMax) return -INFINITY;
  return function == ReduceFunction::kMin ? INFINITY : 0;
}

template <class Real>
LB_PORTABLE Real reduce_step(ReduceFunction function, Real so_far, Real value) {
  if (function == ReduceFunction::kMax) return value > so_far ? value : so_far;
  if (function == ReduceFunction::kMin) return value < so_far ? value : so_far;
  return so_far + value;
}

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
