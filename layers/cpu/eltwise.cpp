#include "layers/cpu/eltwise.h"

#include <map>

#include "layers/ops/visit.h"

namespace layer_bench::cpu {
namespace {

using enum dnnl::algorithm;
using enum MapFunction;

struct EltwiseMapping {
  std::optional<Eltwise> operator()(const Relu& /*relu*/) const { return Eltwise{eltwise_relu}; }

  std::optional<Eltwise> operator()(const Elementwise& op) const {
    if (op.function() == kExp) return Eltwise{eltwise_exp};
    if (op.function() == kSigmoid) return Eltwise{eltwise_logistic};
    if (op.function() != kPow || op.inputs().size() > 1) return {};
    return Eltwise{eltwise_pow, 1, static_cast<float>(op.scalar())};
  }

  std::optional<Eltwise> operator()(const Activation& op) const {
    // oneDNN has more general forms of these two.
    if (op.function() == kSilu) return Eltwise{eltwise_swish, 1};
    if (op.function() == kHardSwish) return Eltwise{eltwise_hardswish, 1.0F / 6, 0.5F};
    static const std::map<MapFunction, dnnl::algorithm> algorithms{
        {kGelu, eltwise_gelu_erf},
        {kGeluTanh, eltwise_gelu_tanh},
        {kHardSigmoid, eltwise_hardsigmoid},
        {kLeakyRelu, eltwise_relu},
        {kClip, eltwise_clip},
        {kTanh, eltwise_tanh},
        {kSqrt, eltwise_sqrt},
        {kAbs, eltwise_abs},
        {kLog, eltwise_log}};
    if (!algorithms.contains(op.function())) return {};
    const auto [alpha, beta] = op.constants();
    return Eltwise{algorithms.at(op.function()), static_cast<float>(alpha),
                   static_cast<float>(beta)};
  }

  std::optional<Eltwise> operator()(const Op& /*op*/) const { return {}; }
};

}  // namespace

std::optional<Eltwise> eltwise_of(const Op& op) { return visit_op(op, EltwiseMapping{}); }

}  // namespace layer_bench::cpu
