#pragma once

#include <cfloat>
#include <numbers>

#include "layers/cuda/kernels/teams.cuh"

// The statistics of a softmax or a norm, in one pass over a line.
namespace layer_bench::cuda {

// For a softmax, the largest element and the sum of the exponentials of all, less that one. For a
// norm, the sums of the elements and of their squares, each less a pivot. The pivot is one of the
// elements, so that a large mean does not swallow the variance.
template <class Real>
struct alignas(2 * sizeof(Real)) Sums {
  Real first;
  Real second;
};

// An element x becomes f(x - centre) * factor + shift, where f is exp for a softmax.
template <class Real>
struct Coefficients {
  Real centre;
  Real factor;
  Real shift;
};

template <class Real>
__device__ Real exponential(Real value) {
  return power_of_two(value * std::numbers::log2e_v<Real>);
}

// What one thread has gathered of each of `kLines` lines.
template <class Real, bool kIsSoftmax, int kLines>
class LineStatistics {
 public:
  // The start is finite, so that an element of minus infinity adds 0 and not NaN.
  __device__ LineStatistics() {
    constexpr auto kLowest = static_cast<Real>(sizeof(Real) == sizeof(float) ? -FLT_MAX : -DBL_MAX);
    for (Real& first : firsts_) first = kIsSoftmax ? kLowest : 0;
  }

  __device__ void include(int line, Real value) {
    merge(line, {value, kIsSoftmax ? 1 : value * value});
  }

  __device__ void merge(int line, const Sums<Real>& other) {
    Real& first = firsts_[line];
    Real& second = seconds_[line];
    if constexpr (kIsSoftmax) {
      const bool is_larger = other.first > first;
      const Real ratio = exponential(is_larger ? first - other.first : other.first - first);
      second = is_larger ? (second * ratio) + other.second : second + (other.second * ratio);
      first = is_larger ? other.first : first;
    } else {
      first += other.first;
      second += other.second;
    }
  }

  // The whole block must call it.
  __device__ void merge_team(int size, int spacing) {
    const auto add = [](Real a, Real b) { return a + b; };
    if constexpr (kIsSoftmax) {
      Real own[kLines];
      for (int i = 0; i < kLines; ++i) own[i] = firsts_[i];
      across_team(firsts_, size, spacing, [](Real a, Real b) { return a > b ? a : b; });
      for (int i = 0; i < kLines; ++i) seconds_[i] *= exponential(own[i] - firsts_[i]);
    } else {
      across_team(firsts_, size, spacing, add);
    }
    across_team(seconds_, size, spacing, add);
  }

  __device__ Sums<Real> of(int line) const { return {firsts_[line], seconds_[line]}; }

 private:
  Real firsts_[kLines];
  Real seconds_[kLines] = {};
};

// From a line's sums to its outputs.
template <class Real, bool kIsSoftmax>
struct Normalizer {
  __device__ Coefficients<Real> coefficients(const Sums<Real>& sums, Real pivot) const {
    if constexpr (kIsSoftmax) {
      return {sums.first, 1 / sums.second, is_logarithm ? -std::log(sums.second) : 0};
    }
    const Real mean = subtracts_mean ? sums.first * share : 0;
    const Real square = (sums.second * share) - (mean * mean);
    return {pivot + mean, reciprocal_root((square < 0 ? 0 : square) + epsilon), 0};
  }

  __device__ Real apply(const Coefficients<Real>& line, Real value) const {
    if constexpr (kIsSoftmax) {
      const Real below = value - line.centre;
      return is_logarithm ? below + line.shift : exponential(below) * line.factor;
    }
    return ((value - line.centre) * line.factor) + line.shift;
  }

  __device__ bool has(AffineStep kind) const { return !kIsSoftmax && affine == kind; }
  __device__ Real shift_at(std::int64_t index) const { return shift == nullptr ? 0 : shift[index]; }

  bool subtracts_mean;
  bool is_logarithm;  // of a softmax
  Real share;         // of each element in the statistic
  Real epsilon;
  AffineStep affine;
  const Real* scale;
  const Real* shift;  // may be null
};

}  // namespace layer_bench::cuda
