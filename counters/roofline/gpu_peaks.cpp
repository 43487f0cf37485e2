#include "counters/roofline/gpu_peaks.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace layer_bench {
namespace {

// Dense flops in one cycle of one multiprocessor, on tensor cores where they serve the dtype, with
// fp16 summed in fp32. 0 is unknown or unsupported.
struct Rates {
  int compute_capability;
  std::string_view word_in_name;  // cards of one architecture differ in their tensor cores
  int fp64;
  int fp32;
  int tf32;
  int fp16;
};

// The first match counts.
// clang-format off
constexpr std::array kRates{
    //    sm   name       fp64  fp32  tf32  fp16
    Rates{ 70, "",          64,  128,    0, 1024},
    Rates{ 75, "GTX",        4,  128,    0,    0},
    Rates{ 75, "T400",       4,  128,    0,    0},
    Rates{ 75, "T600",       4,  128,    0,    0},
    Rates{ 75, "T1000",      4,  128,    0,    0},
    Rates{ 75, "GeForce",    4,  128,    0,  512},
    Rates{ 75, "",           4,  128,    0, 1024},
    Rates{ 80, "",         128,  128, 1024, 2048},
    Rates{ 86, "GeForce",    4,  256,  256,  512},
    Rates{ 86, "A10G",       4,  256,  256,  512},
    Rates{ 86, "",           4,  256,  512, 1024},
    Rates{ 89, "GeForce",    4,  256,  256,  512},
    Rates{ 89, "L20",        4,  256,  256,  512},
    Rates{ 89, "L40",        4,  256,  256,  512},
    Rates{ 89, "",           4,  256,  512, 1024},
    Rates{ 90, "H20",        0,  256,    0,    0},
    Rates{ 90, "",         256,  256, 2048, 4096},
    Rates{100, "",         128,  256, 4096, 8192},
    Rates{120, "GeForce",    4,  256,  256,  512},
    Rates{120, "",           4,  256,  512, 1024},
};
// clang-format on

bool has_word(std::string name, std::string_view word) {
  std::ranges::replace(name, '-', ' ');
  return word.empty() ||
         (" " + name + " ").find(" " + std::string(word) + " ") != std::string::npos;
}

}  // namespace

Peaks gpu_peaks(const DeviceDescription& device) {
  const GpuDescription& gpu = device.gpu;
  Peaks peaks{.source = Source::kModelled};
  // The bus moves data on both edges of the clock.
  const double bytes_per_second = 2 * gpu.memory_clock_hz * gpu.memory_bus_bits / 8;
  if (bytes_per_second > 0) peaks.bytes_per_second = bytes_per_second;

  const auto* rates = std::ranges::find_if(kRates, [&](const Rates& row) {
    return row.compute_capability == gpu.compute_capability &&
           has_word(device.name, row.word_in_name);
  });
  if (rates == kRates.end()) return peaks;
  const auto add = [&](DType dtype, int per_cycle) {
    const double per_second = gpu.clock_hz * gpu.multiprocessors * per_cycle;
    if (per_second > 0) peaks.flops_per_second[dtype] = per_second;
  };
  add(DType::kFp64, rates->fp64);
  add(DType::kFp32, rates->fp32);
  add(DType::kTf32, rates->tf32);
  add(DType::kFp16, rates->fp16);
  if (rates->tf32 > 0) add(DType::kBf16, rates->fp16);  // bf16 and tf32 arrived together
  // GeForce cards halve the rate of fp16 and fp8 when they sum in fp32, but not that of int8.
  if (gpu.compute_capability >= 75) {
    add(DType::kInt8, rates->fp16 * (rates->word_in_name == "GeForce" ? 4 : 2));
  }
  if (gpu.compute_capability >= 89) add(DType::kFp8, 2 * rates->fp16);
  return peaks;
}

}  // namespace layer_bench
