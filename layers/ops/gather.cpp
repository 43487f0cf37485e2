#include "layers/ops/gather.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace layer_bench {
namespace {

std::vector<Operand> gather_operands(std::vector<Operand> data, const Attributes& given) {
  expect_tensors(data, 2);
  const auto choices =
      static_cast<double>(data[0].shape[given.axis("axis", data[0].shape.size(), 0)]);
  data[1].dtype = DType::kInt64;
  data[1].generate = [choices](std::int64_t offset, const Random& random) {
    return std::floor(choices * ((2 * random(offset)) - 1));
  };
  return data;
}

}  // namespace

Gather::Gather(const std::vector<Operand>& data, const Attributes& given)
    : CopyingOp(gather_operands(data, given)), axis_(given.axis("axis", input().shape.size(), 0)) {
  Shape shape = input().shape;
  const Shape& indices = inputs()[1].shape;
  shape.insert(shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis_)), indices.begin(),
               indices.end());
  if (shape.size() > kMaxRank) {
    throw InputError(fmt::format("the output {} has over {} sizes", shape_text(shape), kMaxRank));
  }
  add_output(shape);
}

// A slice that is picked again comes from a cache, and random indices miss some altogether.
Cost Gather::cost() const {
  Cost cost = cost_of_reading(std::min(input().bytes(), output().bytes()) + inputs()[1].bytes());
  const auto all = static_cast<double>(choices());
  const std::int64_t distinct = std::llround(all * (1 - std::pow(1 - (1 / all), picks())));
  cost.needed_bytes -= input().bytes() / choices() * (std::min(choices(), picks()) - distinct);
  return cost;
}

Expected Gather::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  const Shape view{output().elements() / picks() / width(), picks(), width()};
  Index place = index_at(offset_of(index, output().shape), view);
  place[1] = (static_cast<std::int64_t>(values.at(1, place[1])) + choices()) % choices();
  return {.value = values.at(0, offset_of(place, {view[0], choices(), width()}))};
}

}  // namespace layer_bench
