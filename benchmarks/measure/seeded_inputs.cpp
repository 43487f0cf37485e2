#include "benchmarks/measure/seeded_inputs.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace layer_bench {
namespace {

// The SplitMix64 generator's output at that step.
std::uint64_t random_bits(std::uint64_t step) {
  std::uint64_t bits = (step + 1) * 0x9e3779b97f4a7c15U;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// From 0 up to 1.
double random_fraction(std::uint64_t step) {
  return static_cast<double>(static_cast<std::int64_t>(random_bits(step) >> 11U)) * 0x1p-53;
}

}  // namespace

SeededInputs::SeededInputs(const Operand& operand, const std::string& name) : operands_{operand} {
  for (const unsigned char letter : name) seed_ = random_bits(seed_ + letter);
}

// Inlined, since the reference draws one value at a time.
[[gnu::always_inline]] inline void SeededInputs::draw(std::size_t input, std::int64_t offset,
                                                      std::span<double> values) const {
  const Operand& operand = operands_[input];
  const std::uint64_t start =
      seed_ + (input << 44U) + (operand.role == Role::kData && draw_ > 0 ? random_bits(draw_) : 0);
  const auto random = [start](std::int64_t key) { return random_fraction(start + key); };
  if (operand.generate) {
    const Random wrapped_once = random;
    for (double& value : values) value = operand.generate(offset++, wrapped_once);
    return;
  }
  // Copies, which no store can change: a run draws billions of values.
  const double unit = unit_of(operand.dtype);
  const double low = operand.low;
  const double width = operand.high - operand.low;
  for (double& value : values) value = unit * (low + (random(offset++) * width));
  if (operand.step == 0) return;
  for (double& value : values) value = operand.step * std::rint(value / operand.step);
}

double SeededInputs::at(std::size_t input, std::int64_t offset) const {
  double value = 0;
  draw(input, offset, {&value, 1});
  const DType dtype = operands_[input].dtype;
  return dtype == DType::kFp32 ? static_cast<float>(value) : round_to(dtype, value);
}

void SeededInputs::write(std::size_t input, Buffer& buffer) const {
  constexpr std::int64_t kChunk = 1 << 20;  // goes to the device in one copy
  constexpr std::int64_t kBlock = 1 << 10;  // one thread makes at a time
  const DType dtype = operands_[input].dtype;
  const std::int64_t elements = operands_[input].elements();
  const std::int64_t width = bytes_per_element(dtype);
  std::vector<std::byte> chunk;
  for (std::int64_t start = 0; start < elements; start += kChunk) {
    const std::int64_t count = std::min(kChunk, elements - start);
    chunk.resize(count * width);
#pragma omp parallel for if (count > 8 * kBlock)
    for (std::int64_t first = 0; first < count; first += kBlock) {
      std::array<double, kBlock> storage;
      const std::span values(storage.data(), std::min(kBlock, count - first));
      draw(input, start + first, values);
      encode(dtype, values, &chunk[first * width]);
    }
    buffer.write(start * width, chunk);
  }
}

}  // namespace layer_bench
