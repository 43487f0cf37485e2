#pragma once

#include <cudnn.h>

#include <cstring>
#include <vector>

#include "layers/dtype.h"

struct cudnnContext {
  cudaStream_t stream = nullptr;
};

namespace layer_bench::gpu_double {

// What the program set in one of cuDNN's descriptors.
class Recorded {
 public:
  using Attribute = cudnnBackendAttributeName_t;

  explicit Recorded(cudnnBackendDescriptor_t handle) : handle_(handle) {}

  cudnnBackendDescriptorType_t type() const;

  template <class T>
  std::vector<T> values(Attribute attribute) const {
    const std::vector<std::byte>& raw = bytes(attribute);
    std::vector<T> values(raw.size() / sizeof(T));
    std::memcpy(static_cast<void*>(values.data()), raw.data(), raw.size());
    return values;
  }
  template <class T>
  T value(Attribute attribute) const {
    return values<T>(attribute).at(0);
  }
  Recorded part(Attribute attribute) const {
    return Recorded(value<cudnnBackendDescriptor_t>(attribute));
  }
  bool has(Attribute attribute) const;
  const std::vector<std::byte>& bytes(Attribute attribute) const;

 private:
  cudnnBackendDescriptor_t handle_;
};

DType dtype_of(cudnnDataType_t type);

// Computes what the graph's descriptors say, on the memory that the variant pack names.
void compute(const Recorded& graph, const Recorded& variant_pack);

}  // namespace layer_bench::gpu_double
