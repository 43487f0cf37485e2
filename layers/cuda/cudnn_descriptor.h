#pragma once

#include <cudnn.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace layer_bench::cuda {

// Throws Unsupported for the statuses that say so, and std::runtime_error for any other failure.
void check(cudnnStatus_t status, const char* call);

// The tag under which cuDNN passes each C++ type.
constexpr auto tag_of(bool /*type*/) { return CUDNN_TYPE_BOOLEAN; }
constexpr auto tag_of(char /*type*/) { return CUDNN_TYPE_CHAR; }
constexpr auto tag_of(std::int32_t /*type*/) { return CUDNN_TYPE_INT32; }
constexpr auto tag_of(std::int64_t /*type*/) { return CUDNN_TYPE_INT64; }
constexpr auto tag_of(float /*type*/) { return CUDNN_TYPE_FLOAT; }
constexpr auto tag_of(double /*type*/) { return CUDNN_TYPE_DOUBLE; }
constexpr auto tag_of(void* /*type*/) { return CUDNN_TYPE_VOID_PTR; }
constexpr auto tag_of(cudnnHandle_t /*type*/) { return CUDNN_TYPE_HANDLE; }
constexpr auto tag_of(cudnnDataType_t /*type*/) { return CUDNN_TYPE_DATA_TYPE; }
constexpr auto tag_of(cudnnFraction_t /*type*/) { return CUDNN_TYPE_FRACTION; }
constexpr auto tag_of(cudnnConvolutionMode_t /*type*/) { return CUDNN_TYPE_CONVOLUTION_MODE; }
constexpr auto tag_of(cudnnPointwiseMode_t /*type*/) { return CUDNN_TYPE_POINTWISE_MODE; }
constexpr auto tag_of(cudnnReduceTensorOp_t /*type*/) { return CUDNN_TYPE_REDUCTION_OPERATOR_TYPE; }
constexpr auto tag_of(cudnnResampleMode_t /*type*/) { return CUDNN_TYPE_RESAMPLE_MODE; }
constexpr auto tag_of(cudnnPaddingMode_t /*type*/) { return CUDNN_TYPE_PADDING_MODE; }
constexpr auto tag_of(cudnnBackendHeurMode_t /*type*/) { return CUDNN_TYPE_HEUR_MODE; }
constexpr auto tag_of(cudnnBackendKnobType_t /*type*/) { return CUDNN_TYPE_KNOB_TYPE; }
constexpr auto tag_of(cudnnBackendNumericalNote_t /*type*/) { return CUDNN_TYPE_NUMERICAL_NOTE; }
constexpr auto tag_of(cudnnBackendNormMode_t /*type*/) { return CUDNN_TYPE_NORM_MODE; }
constexpr auto tag_of(cudnnBackendNormFwdPhase_t /*type*/) { return CUDNN_TYPE_NORM_FWD_PHASE; }
#if CUDNN_VERSION >= 91800
constexpr auto tag_of(cudnnMoeGroupedMatmulMode_t /*type*/) {
  return CUDNN_TYPE_MOE_GROUPED_MATMUL_MODE;
}
#endif
void tag_of(auto /*type*/) = delete;  // no silent conversion to one of the above

// A descriptor of cuDNN's backend API. Copies share it, and it keeps alive the descriptors that it
// was built from or read out of.
class Descriptor {
 public:
  using Attribute = cudnnBackendAttributeName_t;

  explicit Descriptor(cudnnBackendDescriptorType_t type);

  cudnnBackendDescriptor_t get() const;

  template <class T>
  Descriptor& set(Attribute attribute, const std::vector<T>& values) {
    return set_raw(attribute, tag_of(T{}), std::ssize(values),
                   static_cast<const void*>(values.data()));
  }
  template <class T>
  Descriptor& set(Attribute attribute, const T& value) {
    return set_raw(attribute, tag_of(T{}), 1, static_cast<const void*>(&value));
  }
  Descriptor& set(Attribute attribute, const std::vector<Descriptor>& parts);
  Descriptor& set(Attribute attribute, const Descriptor& part) {
    return set(attribute, std::vector{part});
  }
  Descriptor& finalize();

  // At most `capacity` values.
  template <class T>
  std::vector<T> values(Attribute attribute, std::int64_t capacity) const {
    std::vector<T> values(capacity);
    values.resize(get_raw(attribute, tag_of(T{}), capacity, values.data()));
    return values;
  }
  template <class T>
  T value(Attribute attribute) const {
    return values<T>(attribute, 1).at(0);
  }
  std::int64_t count_parts(Attribute attribute) const;
  std::vector<Descriptor> parts(Attribute attribute, cudnnBackendDescriptorType_t type,
                                std::int64_t capacity) const;

 private:
  struct State;

  Descriptor& set_raw(Attribute attribute, cudnnBackendAttributeType_t type, std::int64_t count,
                      const void* values);
  std::int64_t get_raw(Attribute attribute, cudnnBackendAttributeType_t type, std::int64_t capacity,
                       void* values) const;

  std::shared_ptr<State> state_;
};

}  // namespace layer_bench::cuda
