#pragma once

#include <memory>
#include <type_traits>

namespace layer_bench::cuda {

// Nothing can be done about a failure while letting go, so its status is dropped.
template <auto kDestroy>
struct Destroyer {
  void operator()(auto* handle) const { static_cast<void>(kDestroy(handle)); }
};

// A handle of NVIDIA's that `kDestroy` releases.
template <class Handle, auto kDestroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<kDestroy>>;

// Wraps the handle that `create` writes through the pointer it is given.
template <class OwnedHandle>
OwnedHandle own(const auto& create) {
  typename OwnedHandle::pointer handle = nullptr;
  create(&handle);
  return OwnedHandle(handle);
}

}  // namespace layer_bench::cuda
