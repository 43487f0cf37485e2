// copy_times BYTES...: the seconds of a cold device-to-device copy of each size, timed as a row is.
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <span>
#include <string>

#include "benchmarks/measure/sampling.h"
#include "layers/cuda/check.h"
#include "layers/device_loader.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

double copy_seconds(Device& gpu, std::int64_t bytes) {
  const auto source = gpu.allocate(bytes);
  const auto target = gpu.allocate(bytes);
  source->fill(std::byte{0x3c});
  const Kernel copy = [&] {
    cuda::check(cudaMemcpyAsync(target->data(), source->data(), bytes, cudaMemcpyDeviceToDevice,
                                static_cast<cudaStream_t>(gpu.stream())),
                "cudaMemcpyAsync");
  };
  copy();
  const SampledKernel cold{.stopwatch = gpu.stopwatch(copy), .evict = [&] { gpu.evict({}); }};
  return median(take_samples(cold, {}).device_seconds);
}

}  // namespace
}  // namespace layer_bench

int main(int argc, char** argv) try {
  const auto gpu = layer_bench::open_device("cuda", 0);
  for (const char* bytes : std::span(argv, argc).subspan(1)) {
    fmt::println("{}", layer_bench::copy_seconds(*gpu, std::stoll(bytes)));
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
