#include "benchmarks/measure/graph/host_tensor.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace layer_bench {

HostTensor::HostTensor(TensorSpec tensor, const ValueAt& value_at)
    : tensor_(std::move(tensor)), bytes_(tensor_.bytes()) {
  constexpr std::int64_t kBlock = 1 << 10;
  const std::int64_t elements = tensor_.elements();
#pragma omp parallel for if (elements > 64 * kBlock)
  for (std::int64_t first = 0; first < elements; first += kBlock) {
    std::array<double, kBlock> storage{};
    const std::span values(storage.data(), std::min(kBlock, elements - first));
    std::int64_t offset = first;
    for (double& value : values) value = value_at(offset++);
    encode(tensor_.dtype, values, &bytes_[first * bytes_per_element(tensor_.dtype)]);
  }
}

HostTensor::HostTensor(TensorSpec tensor, const Buffer& row_major)
    : tensor_(std::move(tensor)), bytes_(tensor_.bytes()) {
  row_major.read(0, bytes_);
}

// Steps of the golden ratio fall in with no dimension's size.
double HostTensor::rms() const {
  constexpr std::int64_t kSamples = 4096;
  const std::int64_t elements = tensor_.elements();
  const std::int64_t count = std::min(kSamples, elements);
  double squares = 0;
  for (std::int64_t i = 0; i < count; ++i) {
    const double fraction = std::fmod(static_cast<double>(i) * std::numbers::phi, 1);
    squares += std::pow(
        at(count == elements ? i
                             : static_cast<std::int64_t>(fraction * static_cast<double>(elements))),
        2);
  }
  return std::sqrt(squares / static_cast<double>(count));
}

std::optional<std::int64_t> HostTensor::first_not_finite() const {
  for (std::int64_t i = 0, elements = tensor_.elements(); i < elements; ++i) {
    if (!std::isfinite(at(i))) return i;
  }
  return std::nullopt;
}

double HostTensor::relative_error_of(const HostTensor& other) const {
  if (bytes_ == other.bytes_) return 0;
  double errors = 0;
  double squares = 0;
  for (std::int64_t i = 0, elements = tensor_.elements(); i < elements; ++i) {
    const double own = at(i);
    const double others = other.at(i);
    if (!std::isfinite(own) && !std::isfinite(others)) continue;
    errors += std::pow(others - own, 2);
    squares += own * own;
  }
  return errors == 0 ? 0 : std::sqrt(errors / squares);
}

std::string HostTensor::npy(const Shape& shape) const {
  constexpr std::size_t kHeaderBytes = 246;  // with the 10 before them, a multiple of 64
  const std::string header = fmt::format(
      "{{'descr': '<f8', 'fortran_order': False, 'shape': ({},)}}", fmt::join(shape, ", "));
  std::vector<double> values(tensor_.elements());
  decode(tensor_.dtype, bytes_.data(), values);
  return fmt::format("\x93NUMPY\x01{0}{1}{0}{2:<{3}}\n", '\0', static_cast<char>(kHeaderBytes),
                     header, kHeaderBytes - 1)
      .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(double));
}

}  // namespace layer_bench
