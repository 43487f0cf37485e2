#pragma once

#include <bit>
#include <limits>

#include "layers/cuda/kernels/common.cuh"

// From a place in a dense output to one in a strided input. A GPU has no instruction that divides.
namespace layer_bench::cuda {

struct Division {
  std::int64_t quotient;
  std::int64_t remainder;
};

// Divides by multiplying where the numbers fit 31 bits (Granlund and Montgomery, 1994).
class Divisor {
 public:
  Divisor() = default;
  explicit Divisor(std::int64_t value)
      : value_(value), shift_(std::bit_width(static_cast<std::uint64_t>(value - 1))) {
    if (shift_ < 32) {
      multiplier_ =
          static_cast<std::uint32_t>(((((std::int64_t{1} << shift_) - value) << 32) / value) + 1);
    }
  }

  __host__ __device__ Division divide(std::int64_t number) const {
    if ((number | value_) >> 31 != 0) return {number / value_, number % value_};
    const auto small = static_cast<std::uint32_t>(number);
    const auto high = static_cast<std::uint32_t>(std::uint64_t{small} * multiplier_ >> 32);
    const std::uint32_t quotient = (high + small) >> shift_;
    return {quotient, small - (quotient * static_cast<std::uint32_t>(value_))};
  }

 private:
  std::int64_t value_ = 1;
  int shift_ = 0;
  std::uint32_t multiplier_ = 1;
};

// Where the element at a row-major offset of a copy's sizes lies, less the copy's own offset.
class StridedIndex {
 public:
  StridedIndex() = default;
  explicit StridedIndex(const StridedCopy& copy) : rank_(copy.rank) {
    for (int axis = 0; axis < rank_; ++axis) {
      sizes_[axis] = Divisor(copy.sizes[axis]);
      strides_[axis] = copy.strides[axis];
    }
  }

  __host__ __device__ std::int64_t operator()(std::int64_t offset) const {
    std::int64_t result = 0;
#pragma unroll 1
    for (int axis = rank_ - 1; axis > 0; --axis) {
      const auto [outer, place] = sizes_[axis].divide(offset);
      result += place * strides_[axis];
      offset = outer;
    }
    return result + (offset * strides_[0]);
  }

 private:
  int rank_ = 0;
  Divisor sizes_[kMaxRank];
  std::int64_t strides_[kMaxRank] = {};
};

// Reads the inputs of neighbours in a copy's output.
template <class T>
class PackReader {
 public:
  PackReader() = default;
  PackReader(const void* data, const StridedCopy& copy)
      : data_(static_cast<const T*>(data) + copy.offset),
        index_(copy),
        reads_whole_packs_(packs_are_alike(copy)),
        is_vector_(copy.offset % kLanes<T> == 0 && copy.strides[copy.rank - 1] == 1 &&
                   (copy.rank == 1 || copy.sizes[copy.rank - 1] % kLanes<T> == 0)) {
    for (int axis = 0; axis < copy.rank - 1; ++axis) {
      is_vector_ &= copy.strides[axis] % kLanes<T> == 0;
    }
    for (int lane = 0; lane < kLanes<T>; ++lane) {
      const std::int64_t offset = index_(lane);
      reads_whole_packs_ &= std::abs(offset) <= std::numeric_limits<int>::max();
      lane_offsets_[lane] = static_cast<int>(offset);
    }
  }

  __host__ __device__ bool has_data() const { return data_ != nullptr; }
  // If not, `kCount` must be 1.
  bool reads_whole_packs() const { return reads_whole_packs_; }

  template <int kCount>
  __device__ Pack<T, kCount> read(std::int64_t first) const {
    const T* start = data_ + index_(first);
    if (kCount == 1 || is_vector_) return load<kCount>(start);
    Pack<T, kCount> pack{};
    for (int lane = 0; lane < kCount; ++lane) pack.lanes[lane] = start[lane_offsets_[lane]];
    return pack;
  }

 private:
  // Whether each pack's elements lie as far apart as the first pack's do.
  static bool packs_are_alike(const StridedCopy& copy) {
    std::int64_t lanes = kLanes<T>;
    for (int axis = copy.rank - 1; axis > 0 && copy.sizes[axis] % lanes != 0; --axis) {
      if (lanes % copy.sizes[axis] != 0) return false;
      lanes /= copy.sizes[axis];
    }
    return true;
  }

  const T* data_ = nullptr;
  StridedIndex index_;
  bool reads_whole_packs_ = true;
  bool is_vector_ = false;
  int lane_offsets_[kLanes<T>] = {};
};

}  // namespace layer_bench::cuda
