#include "layers/ops/grouped_dense.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "layers/ops/packed_dense.h"
#include "layers/ops/weighted.h"

namespace layer_bench {
namespace {

// The standard fixes this generator's numbers, but not those of its distributions.
Shape rows_of_experts(std::int64_t tokens, std::int64_t experts, std::int64_t top_k) {
  std::mt19937_64 random(1);  // NOLINT(bugprone-random-generator-seed): every run routes alike
  Shape order(experts);
  std::iota(order.begin(), order.end(), 0);
  Shape rows(experts);
  for (std::int64_t token = 0; token < tokens; ++token) {
    for (std::int64_t i = 0; i < top_k; ++i) {
      std::swap(order[i], order[i + static_cast<std::int64_t>(random() % (experts - i))]);
      ++rows[order[i]];
    }
  }
  return rows;
}

// The inputs of one expert, for one row of the data.
struct ExpertValues final : InputValues {
  ExpertValues(const InputValues& of_all, const Op& its_op, std::int64_t its_row,
               std::int64_t its_number)
      : all(of_all), op(its_op), row(its_row), expert(its_number) {}

  double at(std::size_t input, std::int64_t offset) const override {
    return all.at(input, ((input == 0 ? row : expert) * op.inputs()[input].elements()) + offset);
  }

  const InputValues& all;
  const Op& op;
  std::int64_t row;
  std::int64_t expert;
};

}  // namespace

GroupedDense::GroupedDense(const TensorSpec& data, const Attributes& given)
    : Op(data), experts_(given.count("experts")), top_k_(given.count("top_k", 1)) {
  constexpr std::int64_t kMostExperts = 1 << 20;
  constexpr std::int64_t kMostRows = 1 << 26;
  const std::int64_t rows = data.elements() / data.shape.back();
  if (experts_ > kMostExperts) throw AttributeError("experts", "must be at most 1,048,576");
  if (rows > kMostRows) throw InputError("it takes at most 67,108,864 rows");
  if (top_k_ > experts_ || rows % top_k_ != 0) {
    throw AttributeError(
        "top_k",
        fmt::format("must be at most the {} experts, and divide the {} rows", experts_, rows));
  }
  for (const char* key : {"channels", "bias", "output_dtype", "weights", "group_size"}) {
    if (const Value* value = given.find(key)) of_an_expert_.emplace_back(key, *value);
  }
  one_row_ = expert_on(1);
  for (const std::int64_t count : rows_of_experts(rows / top_k_, experts_, top_k_)) {
    if (count > 0) starts_.push_back(starts_.back() + count);
  }
  for (Operand stacked : std::span(one_row_->inputs()).subspan(1)) {
    stacked.shape.insert(stacked.shape.begin(), used_experts());
    add_input(std::move(stacked));
  }
  Operand first_rows{{{used_experts()}, DType::kInt32}};
  first_rows.generate = [starts = starts_](std::int64_t expert, const Random& /*random*/) {
    return static_cast<double>(starts[expert]);
  };
  add_input(first_rows);
  Shape shape = data.shape;
  shape.back() = one_row_->output().shape.back();
  add_output(shape, one_row_->output().dtype);
}

std::shared_ptr<const Op> GroupedDense::expert_on(std::int64_t rows) const {
  return make_dense({{{{rows, input().shape.back()}, dtype()}}}, Attributes(of_an_expert_));
}

std::size_t GroupedDense::bias_input() const {
  if (!Attributes(of_an_expert_).flag("bias")) return 0;
  return packing() == nullptr ? std::size_t{WeightedOp::kBias} : std::size_t{PackedDense::kBias};
}

Record GroupedDense::attributes() const {
  Record attributes = one_row_->attributes();
  append(attributes, {{"experts", experts_}, {"top_k", top_k_}, {"used_experts", used_experts()}});
  return attributes;
}

Cost GroupedDense::cost() const {
  const Cost of_a_row = one_row_->cost();
  Cost cost = cost_with_flops(checked_multiply(starts_.back(), of_a_row.flops));
  cost.macs = starts_.back() * of_a_row.macs;
  cost.params = checked_multiply(experts_, of_a_row.params);
  cost.weight_bytes = checked_multiply(experts_, of_a_row.weight_bytes);
  return cost;
}

Expected GroupedDense::reference(const InputValues& values, std::size_t /*output*/,
                                 const Index& index) const {
  const std::int64_t row = offset_of(index, output().shape) / output().shape.back();
  const std::int64_t expert = std::ranges::upper_bound(starts_, row) - starts_.begin() - 1;
  return one_row_->reference(ExpertValues(values, *one_row_, row, expert), 0, {0, index.back()});
}

}  // namespace layer_bench
