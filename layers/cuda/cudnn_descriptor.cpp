#include "layers/cuda/cudnn_descriptor.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "layers/cuda/owned.h"
#include "support/errors.h"

namespace layer_bench::cuda {
namespace {

std::vector<cudnnBackendDescriptor_t> handles_of(const std::vector<Descriptor>& descriptors) {
  std::vector<cudnnBackendDescriptor_t> handles;
  handles.reserve(descriptors.size());
  for (const Descriptor& descriptor : descriptors) handles.push_back(descriptor.get());
  return handles;
}

}  // namespace

void check(cudnnStatus_t status, const char* call) {
  if (status == CUDNN_STATUS_SUCCESS) return;
  std::array<char, 512> detail{};
  cudnnGetLastErrorString(detail.data(), detail.size());
  std::string message = fmt::format("{}: {}", call, cudnnGetErrorString(status));
  // Its further lines are a trace of cuDNN's own code.
  if (detail[0] != '\0') {
    message +=
        fmt::format(" ({})", std::string_view(detail.data(), std::strcspn(detail.data(), "\n")));
  }
  if (CUDNN_STATUS_CATEGORY(status) == CUDNN_STATUS_NOT_SUPPORTED) throw Unsupported(message);
  throw std::runtime_error(message);
}

struct Descriptor::State {
  using Handle = Owned<cudnnBackendDescriptor_t, cudnnBackendDestroyDescriptor>;

  std::vector<Descriptor> kept_alive;  // first, so that they are destroyed last
  Handle handle;
};

Descriptor::Descriptor(cudnnBackendDescriptorType_t type) : state_(std::make_shared<State>()) {
  state_->handle = own<State::Handle>([&](auto* handle) {
    check(cudnnBackendCreateDescriptor(type, handle), "cudnnBackendCreateDescriptor");
  });
}

cudnnBackendDescriptor_t Descriptor::get() const { return state_->handle.get(); }

Descriptor& Descriptor::set(Attribute attribute, const std::vector<Descriptor>& parts) {
  state_->kept_alive.insert(state_->kept_alive.end(), parts.begin(), parts.end());
  return set_raw(attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, std::ssize(parts),
                 static_cast<const void*>(handles_of(parts).data()));
}

Descriptor& Descriptor::finalize() {
  check(cudnnBackendFinalize(get()), "cudnnBackendFinalize");
  return *this;
}

std::int64_t Descriptor::count_parts(Attribute attribute) const {
  std::int64_t count = 0;
  check(
      cudnnBackendGetAttribute(get(), attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, 0, &count, nullptr),
      "cudnnBackendGetAttribute");
  return count;
}

// cuDNN fills in descriptors that the caller has made.
std::vector<Descriptor> Descriptor::parts(Attribute attribute, cudnnBackendDescriptorType_t type,
                                          std::int64_t capacity) const {
  std::vector<Descriptor> parts;
  if (capacity == 0) return parts;
  for (std::int64_t i = 0; i < capacity; ++i) {
    parts.emplace_back(type).state_->kept_alive.push_back(*this);
  }
  const std::int64_t count = get_raw(attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, capacity,
                                     static_cast<void*>(handles_of(parts).data()));
  parts.erase(parts.begin() + count, parts.end());
  return parts;
}

Descriptor& Descriptor::set_raw(Attribute attribute, cudnnBackendAttributeType_t type,
                                std::int64_t count, const void* values) {
  check(cudnnBackendSetAttribute(get(), attribute, type, count, values),
        "cudnnBackendSetAttribute");
  return *this;
}

std::int64_t Descriptor::get_raw(Attribute attribute, cudnnBackendAttributeType_t type,
                                 std::int64_t capacity, void* values) const {
  std::int64_t count = 0;
  check(cudnnBackendGetAttribute(get(), attribute, type, capacity, &count, values),
        "cudnnBackendGetAttribute");
  return std::min(count, capacity);
}

}  // namespace layer_bench::cuda
