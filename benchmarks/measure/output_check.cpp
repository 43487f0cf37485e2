#include "benchmarks/measure/output_check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "layers/ops/packing.h"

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
    case DType::kInt8:
    case DType::kInt32:
    case DType::kInt64:
      return 0;  // int8 is allowed one step instead
    case DType::kFp8:
      return 8e-2;
    case DType::kBf16:
      break;
  }
  return 2e-2;
}

// The dtype whose rounding errors the output shows. Products of 8-bit numbers are exact, but tensor
// cores add those of fp8 with fewer digits than fp32 has.
DType coarsest_dtype(const Op& op, const TensorSpec& output, const Candidate& candidate) {
  if (candidate.activations != WeightFormat::kNone) return DType::kBf16;
  if (!is_8_bit(op.dtype()) || is_8_bit(output.dtype)) return op.dtype();
  return op.dtype() == DType::kFp8 ? DType::kBf16 : output.dtype;
}

double relative_tolerance(DType dtype, std::int64_t terms, const Candidate& candidate) {
  if (terms == 0) return 0;
  const double rounding = rounding_tolerance(dtype) *
                          std::max(1.0, std::sqrt(static_cast<double>(candidate.roundings)) / 2);
  const double epsilon = accumulator_of(dtype) == DType::kFp64 ? 0x1p-53 : 0x1p-24;
  const double summing = 16 * epsilon * std::sqrt(static_cast<double>(terms));
  return (candidate.is_transform ? std::min(100 * rounding, 0.1) : rounding) + summing;
}

// The gap between the dtype's smallest values, where that is wide enough to matter.
double smallest_step(DType dtype) {
  if (dtype == DType::kInt8) return 1;
  if (dtype == DType::kFp8) return 0x1p-9;
  return dtype == DType::kFp16 ? 0x1p-24 : 0;
}

std::string place_of(std::int64_t offset, const Shape& shape) {
  return Value(index_at(offset, shape)).text();
}

// A sum, unlike a search, takes several values at a time.
bool are_finite(const std::vector<double>& values) {
  const auto zero_or_nan = [](double value) { return 0 * value; };
  return std::transform_reduce(values.begin(), values.end(), 0.0, std::plus(), zero_or_nan) == 0;
}

// Reads the whole tensor, to see that no poison is left, and fills in the values of `elements`.
// int8's poison can be a right answer too, so its first few places join those to be checked.
void read_elements(const TensorSpec& tensor, const Buffer& buffer,
                   std::map<std::int64_t, double>& elements) {
  constexpr std::int64_t kChunk = 1 << 18;
  constexpr double kInt8Poison = -128;
  const std::int64_t width = bytes_per_element(tensor.dtype);
  int suspects_left = tensor.dtype == DType::kInt8 ? 512 : 0;
  std::vector<std::byte> bytes;
  std::vector<double> values;
  for (std::int64_t start = 0; start < tensor.elements(); start += kChunk) {
    values.resize(std::min(kChunk, tensor.elements() - start));
    bytes.resize(values.size() * width);
    buffer.read(start * width, bytes);
    decode(tensor.dtype, bytes.data(), values);
    if (!are_finite(values)) {
      const auto bad = std::ranges::find_if_not(values, [](double v) { return std::isfinite(v); });
      throw WrongOutput(fmt::format("wrong output at {}: never written, or not finite",
                                    place_of(start + (bad - values.begin()), tensor.shape)));
    }
    for (std::int64_t i = 0; i < std::ssize(values) && suspects_left > 0; ++i) {
      if (values[i] == kInt8Poison && elements.emplace(start + i, 0).second) --suspects_left;
    }
    for (auto it = elements.lower_bound(start); it != elements.lower_bound(start + kChunk); ++it) {
      it->second = values[it->first - start];
    }
  }
}

// As many as keep the reference to some milliseconds.
std::int64_t affordable_samples(const Op& op, std::size_t output, const InputValues& inputs) {
  constexpr std::int64_t kTermsToSpend = 1 << 20;
  constexpr std::int64_t kMost = 2048;
  if (dynamic_cast<const WholeOp*>(&op) != nullptr) return kMost;
  const TensorSpec& tensor = op.outputs().at(output);
  const std::int64_t terms_each =
      std::max(1 + (op.cost().macs / tensor.elements()),
               op.reference(inputs, output, Index(tensor.shape.size(), 0)).terms);
  return std::clamp<std::int64_t>(kTermsToSpend / terms_each, 32, kMost);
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

void check_output(const Op& op, std::size_t output, const InputValues& given, const Buffer& actual,
                  const Candidate& candidate, double least_tolerance) {
  std::optional<QuantizedActivations> rounded;
  if (candidate.activations != WeightFormat::kNone) rounded.emplace(given, *op.packing());
  const InputValues& inputs = rounded ? *rounded : given;
  const TensorSpec& tensor = op.outputs().at(output);
  ExpectedElements expected = op.references(
      inputs, output, offsets_to_check(tensor.shape, affordable_samples(op, output, inputs)));
  std::map<std::int64_t, double> elements;
  for (const auto& [offset, right] : expected) elements.emplace(offset, 0);
  read_elements(tensor, actual, elements);
  std::vector<std::int64_t> suspects;
  for (const auto& [offset, value] : elements) {
    if (!expected.contains(offset)) suspects.push_back(offset);
  }
  if (!suspects.empty()) expected.merge(op.references(inputs, output, suspects));

  double mean_square = 0;
  for (const auto& [offset, right] : expected) {
    mean_square += right.sum_of_squares / static_cast<double>(expected.size());
  }
  for (const auto& [offset, value] : elements) {
    if (!expected.contains(offset)) continue;
    Expected right = expected[offset];
    // Errors follow the size of the terms, which a sum that cancels would hide.
    const double scale =
        std::max(std::sqrt(std::max(right.sum_of_squares, mean_square)), std::abs(right.value));
    double allowed =
        scale * std::max(least_tolerance, relative_tolerance(coarsest_dtype(op, tensor, candidate),
                                                             right.terms, candidate));
    if (tensor.dtype == DType::kInt8) right.value = std::clamp(right.value, -128.0, 127.0);
    if (is_index_type(tensor.dtype)) right.value = std::trunc(right.value);
    if (tensor.dtype == DType::kFp8) right.value = std::clamp(right.value, -448.0, 448.0);
    if (right.terms > 0) allowed += smallest_step(tensor.dtype);
    if (std::abs(value - right.value) <= allowed) continue;
    throw WrongOutput(
        fmt::format("wrong output at {}: {:.9g}, but the reference is {:.9g} +- {:.2g}",
                    place_of(offset, tensor.shape), value, right.value, allowed));
  }
}

}  // namespace layer_bench
