#pragma once

#include <deque>

#include "layers/device.h"
#include "layers/user_kernel.h"

namespace layer_bench {

// An op as a user's kernel sees it: an LbCall, and all that it points to.
class KernelCall {
 public:
  KernelCall(const Op& op, const Device& device, bool channels_last, void* context);
  KernelCall(const KernelCall&) = delete;
  KernelCall& operator=(const KernelCall&) = delete;

  void bind(const Binding& binding);
  LbCall* get() { return &call_; }

 private:
  const char* keep(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }

  std::deque<std::string> texts_;
  std::deque<std::vector<double>> numbers_;
  std::deque<Shape> sizes_;
  std::vector<LbAttribute> attributes_;
  std::vector<DLTensor> inputs_;
  std::vector<DLTensor> outputs_;
  LbCall call_;
};

// The layout in which a user's kernel gets that tensor of the op.
Layout user_layout(const Op& op, const TensorSpec& tensor, bool channels_last);

}  // namespace layer_bench
