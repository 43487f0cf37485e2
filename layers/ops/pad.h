#pragma once

#include <array>
#include <cstdint>

#include "layers/ops/attributes.h"
#include "layers/ops/op.h"
#include "support/named_enum.h"

namespace layer_bench {

// What lies past the end of an axis.
enum class Border : std::uint8_t { kConstant, kEdge, kReflect, kWrap };

template <>
struct EnumNames<Border> {
  static constexpr auto kKind = "mode";
  static constexpr std::array kNames{"constant", "edge", "reflect", "wrap"};
};

// Adds elements at the ends of axes. A negative amount crops.
class Pad final : public CopyingOp {
 public:
  Pad(const TensorSpec& data, const Attributes& given);

  std::string name() const override { return "pad"; }
  Record attributes() const override;
  Cost cost() const override;
  Expected reference(const InputValues& values, std::size_t output,
                     const Index& index) const override;

  const Shape& before() const { return before_; }  // of every dimension
  Border border() const { return border_; }
  double value() const { return value_; }

 private:
  Shape before_;
  Border border_;
  double value_;
};

}  // namespace layer_bench
