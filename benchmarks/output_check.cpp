#include "benchmarks/output_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>
#include <set>

namespace layer_bench {
namespace {

// A few roundings of the dtype, relative to the size of an element's terms.
double rounding_tolerance(DType dtype) {
  switch (dtype) {
    case DType::kFp64:
      return 1e-12;
    case DType::kFp32:
      return 1e-5;
    case DType::kTf32:
    case DType::kFp16:
      return 4e-3;
    case DType::kBf16:
      break;
  }
  return 2e-2;
}

double relative_tolerance(DType dtype, std::int64_t terms, bool is_transform) {
  if (terms == 0) return 0;
  const double rounding = rounding_tolerance(dtype);
  const double epsilon = accumulator_of(dtype) == DType::kFp64 ? 0x1p-53 : 0x1p-24;
  const double summing = 16 * epsilon * std::sqrt(static_cast<double>(terms));
  return (is_transform ? std::min(100 * rounding, 0.1) : rounding) + summing;
}

std::string place_of(std::int64_t offset, const Shape& shape) {
  return Value(index_at(offset, shape)).text();
}

// Reads the whole tensor, to see that no poison is left, and keeps the elements at `offsets`.
std::vector<double> read_elements(const TensorSpec& tensor, const Buffer& buffer,
                                  const std::vector<std::int64_t>& offsets) {
  constexpr std::int64_t kChunk = 1 << 18;
  const std::int64_t width = bytes_per_element(tensor.dtype);
  std::vector<double> kept;
  std::vector<std::byte> bytes;
  std::vector<double> values;
  for (std::int64_t start = 0; start < tensor.elements(); start += kChunk) {
    values.resize(std::min(kChunk, tensor.elements() - start));
    bytes.resize(values.size() * width);
    buffer.read(start * width, bytes);
    decode(tensor.dtype, bytes.data(), values);
    const auto bad = std::ranges::find_if_not(values, [](double v) { return std::isfinite(v); });
    if (bad != values.end()) {
      throw WrongOutput(fmt::format("wrong output at {}: never written, or not finite",
                                    place_of(start + (bad - values.begin()), tensor.shape)));
    }
    while (kept.size() < offsets.size() && offsets[kept.size()] < start + kChunk) {
      kept.push_back(values[offsets[kept.size()] - start]);
    }
  }
  return kept;
}

// As many as keep the reference to some milliseconds.
std::int64_t affordable_samples(const Op& op, const TensorSpec& tensor) {
  constexpr std::int64_t kFlopsToSpend = 1 << 21;
  const std::int64_t flops_each = 1 + (op.cost().flops / tensor.elements());
  return std::clamp<std::int64_t>(kFlopsToSpend / flops_each, 32, 2048);
}

}  // namespace

std::vector<std::int64_t> offsets_to_check(const Shape& shape, std::int64_t random_count) {
  constexpr int kPerBorder = 4;
  const std::int64_t elements = product(shape);
  if (elements <= random_count) {
    std::vector<std::int64_t> all(elements);
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::set<std::int64_t> offsets{0};
  const Shape strides = row_major_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (const std::int64_t corner : std::set(offsets)) {
      offsets.insert(corner + ((shape[axis] - 1) * strides[axis]));
    }
  }
  std::mt19937_64 random(elements);
  const auto anywhere = [&] { return static_cast<std::int64_t>(random() % elements); };
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (int i = 0; i < 2 * kPerBorder; ++i) {
      Index index = index_at(anywhere(), shape);
      index[axis] = i < kPerBorder ? 0 : shape[axis] - 1;
      offsets.insert(offset_of(index, shape));
    }
  }
  for (std::int64_t i = 0; i < random_count; ++i) offsets.insert(anywhere());
  return {offsets.begin(), offsets.end()};
}

void check_output(const Op& op, std::size_t output, const InputValues& inputs, const Buffer& actual,
                  bool is_transform) {
  const TensorSpec& tensor = op.outputs().at(output);
  const auto offsets = offsets_to_check(tensor.shape, affordable_samples(op, tensor));
  const std::vector<double> values = read_elements(tensor, actual, offsets);

  std::vector<Expected> expected;
  double mean_square = 0;
  for (const std::int64_t offset : offsets) {
    expected.push_back(op.reference(inputs, output, index_at(offset, tensor.shape)));
    mean_square += expected.back().sum_of_squares / static_cast<double>(offsets.size());
  }
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    const Expected& right = expected[i];
    // Errors follow the size of the terms, which a sum that cancels would hide.
    const double scale =
        std::max(std::sqrt(std::max(right.sum_of_squares, mean_square)), std::abs(right.value));
    const double allowed = scale * relative_tolerance(op.dtype(), right.terms, is_transform);
    if (std::abs(values[i] - right.value) <= allowed) continue;
    throw WrongOutput(
        fmt::format("wrong output at {}: {:.9g}, but the reference is {:.9g} +- {:.2g}",
                    place_of(offsets[i], tensor.shape), values[i], right.value, allowed));
  }
}

}  // namespace layer_bench
