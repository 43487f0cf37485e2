#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/measure/graph/stored_values.h"
#include "layers/device.h"
#include "layers/element_at.h"

namespace layer_bench {

// A tensor's values on the host, in row-major order and in its own dtype.
class HostTensor {
 public:
  // Several threads call `value_at` at once.
  HostTensor(TensorSpec tensor, const ValueAt& value_at);
  HostTensor(TensorSpec tensor, const Buffer& row_major);

  const TensorSpec& spec() const { return tensor_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  double at(std::int64_t offset) const { return element_at(tensor_.dtype, bytes_.data(), offset); }

  // The root of the mean square, from some thousand elements.
  double rms() const;
  std::optional<std::int64_t> first_not_finite() const;
  // The length of the difference, over this one's length. The sizes must be equal.
  double relative_error_of(const HostTensor& other) const;

  // As a file of NumPy's, in fp64.
  std::string npy(const Shape& shape) const;

 private:
  TensorSpec tensor_;
  std::vector<std::byte> bytes_;
};

}  // namespace layer_bench
