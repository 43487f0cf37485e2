#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "layers/device.h"
#include "layers/ops/op.h"

// Whether a kernel computed its op. docs/method.md gives the tolerances.
namespace layer_bench {

// Fills outputs before a kernel runs. It reads as NaN, or in int8 as -128, or in an index as -1.
constexpr std::byte poison_for(DType dtype) {
  return dtype == DType::kInt8 ? std::byte{0x80} : std::byte{0xff};
}

class WrongOutput : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Row-major offsets in rising order: every corner, some on each border, and `random_count` more.
// All of them if the shape has no more than that.
std::vector<std::int64_t> offsets_to_check(const Shape& shape, std::int64_t random_count);

// Throws WrongOutput unless every element is finite and the sampled ones match the reference.
// `actual` is row-major. A candidate that rounds more, as Winograd does, gets a wider tolerance.
// No relative tolerance is under `least_tolerance`.
void check_output(const Op& op, std::size_t output, const InputValues& given, const Buffer& actual,
                  const Candidate& candidate, double least_tolerance = 0);

}  // namespace layer_bench
