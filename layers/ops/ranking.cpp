#include "layers/ops/ranking.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace layer_bench {

Rank::Rank(const TensorSpec& data, const Attributes& given, Kind kind)
    : WholeOp(data),
      kind_(kind),
      axis_(given.axis("axis", data.shape.size(), -1)),
      is_descending_(kind == Kind::kTopK ? given.flag("largest", true)
                                         : given.flag("descending", kind == Kind::kArgMax)),
      prefers_last_(given.flag("last")) {
  if (length() > std::numeric_limits<std::int32_t>::max()) {
    throw AttributeError("axis", "must have under 2^31 elements");
  }
  if (kind == Kind::kTopK) count_ = given.count("k");
  if (kind == Kind::kSort) count_ = length();
  if (count_ > length()) {
    throw AttributeError("k", fmt::format("is {}, but its axis has {}", count_, length()));
  }
  Shape shape = data.shape;
  shape[axis_] = count_;
  if (!given.flag("keep", true) && shape.size() > 1) {
    shape.erase(shape.begin() + static_cast<std::ptrdiff_t>(axis_));
  }
  if (kind == Kind::kTopK || kind == Kind::kSort) add_output(shape);
  add_output(shape, DType::kInt64);
}

std::string Rank::name() const {
  return std::array{"topk", "sort", "argmax", "argmin"}.at(static_cast<std::size_t>(kind_));
}

Record Rank::attributes() const {
  if (kind_ == Kind::kTopK) return {{"axis", axis_}, {"k", count_}, {"largest", is_descending_}};
  if (kind_ == Kind::kSort) return {{"axis", axis_}, {"descending", is_descending_}};
  return {{"axis", axis_},
          {"keep", output().shape.size() == input().shape.size()},
          {"last", prefers_last_}};
}

std::vector<std::int64_t> Rank::order_of(const std::vector<double>& line) const {
  const auto is_less = [](double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; };
  std::vector<std::int64_t> order(line.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + count_, [&](std::int64_t a, std::int64_t b) {
    if (is_less(line[a], line[b])) return !is_descending_;
    if (is_less(line[b], line[a])) return is_descending_;
    return prefers_last_ ? a > b : a < b;
  });
  order.resize(count_);
  return order;
}

// Each line that is sampled must be read whole, so of long lines only some are checked.
ExpectedElements Rank::references(const InputValues& values, std::size_t output,
                                  std::span<const std::int64_t> sampled) const {
  constexpr std::int64_t kElementsToSpend = 1 << 21;
  const std::int64_t side_by_side = inner();
  std::map<std::int64_t, std::vector<std::int64_t>> lines;  // by their starts in the input
  for (const std::int64_t offset : sampled) {
    const std::int64_t outer = offset / side_by_side / count_;
    lines[(outer * length() * side_by_side) + (offset % side_by_side)].push_back(offset);
  }
  const std::int64_t every = divide_rounding_up(std::ssize(lines) * length(), kElementsToSpend);
  ExpectedElements elements;
  std::vector<double> line(length());
  for (std::int64_t left = std::ssize(lines); const auto& [start, offsets] : lines) {
    if (--left % every != 0 && start != lines.begin()->first) continue;
    for (std::int64_t i = 0; i < length(); ++i) line[i] = values.at(0, start + (i * side_by_side));
    const std::vector<std::int64_t> order = order_of(line);
    for (const std::int64_t offset : offsets) {
      const std::int64_t place = order[offset / side_by_side % count_];
      const bool is_value = gives_values() && output == 0;
      elements[offset].value = is_value ? line[place] : static_cast<double>(place);
    }
  }
  return elements;
}

}  // namespace layer_bench
