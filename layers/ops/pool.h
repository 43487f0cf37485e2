#pragma once

#include "layers/ops/op.h"
#include "layers/ops/window.h"

namespace layer_bench {

// The maximum or the average of each window. Padding takes no part in either.
class Pool final : public Op {
 public:
  enum class Kind : std::uint8_t { kMax, kAverage };

  Pool(const TensorSpec& data, const Attributes& given, Kind kind);

  std::string name() const override { return is_max() ? "max_pool" : "avg_pool"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Window& window() const { return window_; }
  bool is_max() const { return kind_ == Kind::kMax; }

 private:
  Kind kind_;
  Window window_;
  bool ceil_;
};

}  // namespace layer_bench
