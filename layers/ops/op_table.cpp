#include "layers/ops/op_table.h"

#include "layers/ops/activation.h"
#include "layers/ops/channelwise.h"
#include "layers/ops/conv.h"
#include "layers/ops/dense.h"
#include "layers/ops/pool.h"
#include "layers/ops/rearrange.h"

namespace layer_bench {
namespace {

// The maker of an op that reads one tensor. `extra` goes to its constructor last.
template <class ConcreteOp>
auto unary(auto... extra) {
  return [=](const std::vector<TensorSpec>& data, const Attributes& given) {
    if (data.size() != 1) {
      throw InputError("it reads one tensor, but is given " + std::to_string(data.size()) +
                       "; choose with 'from'");
    }
    if constexpr (std::constructible_from<ConcreteOp, TensorSpec>) {
      return std::make_shared<const ConcreteOp>(data.front());
    } else {
      return std::make_shared<const ConcreteOp>(data.front(), given, extra...);
    }
  };
}

const std::vector<OpKind>& op_table() {
  static const std::vector<std::string> pooling{"kernel", "stride", "pad", "ceil", "global"};
  static const std::vector<OpKind> table{
      {"conv",
       {"channels", "kernel", "stride", "pad", "dilation", "groups", "bias"},
       unary<Conv>()},
      {"dense", {"channels", "bias"}, unary<Dense>()},
      {"max_pool", pooling, unary<Pool>(Pool::Kind::kMax)},
      {"avg_pool", pooling, unary<Pool>(Pool::Kind::kAverage)},
      {"batchnorm", {"epsilon"}, unary<BatchNorm>()},
      {"bias", {}, unary<Bias>()},
      {"relu", {}, unary<Relu>()},
      {"transpose", {"axes"}, unary<Transpose>()},
      {"reshape", {"shape"}, unary<Reshape>()},
  };
  return table;
}

}  // namespace

const OpKind& find_op_kind(const std::string& name) {
  std::vector<std::string> names;
  for (const OpKind& kind : op_table()) {
    if (kind.name == name) return kind;
    names.push_back(kind.name);
  }
  throw InputError(unknown_word("op", name, names));
}

}  // namespace layer_bench
