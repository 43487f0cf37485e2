#include "layers/cpu/cache_evictor.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <algorithm>

#include "layers/cpu/host_buffer.h"
#include "support/machine.h"

namespace layer_bench::cpu {
namespace {

// Gives each thread of the enclosing team its share of the buffer's cache lines.
void for_each_line(const Buffer& buffer, const auto& action) {
  const auto* start = static_cast<const char*>(buffer.data());
  const std::int64_t bytes = buffer.bytes();
#pragma omp for schedule(static) nowait
  for (std::int64_t offset = 0; offset < bytes; offset += kCacheLine) action(start + offset);
}

#ifdef __x86_64__
bool can_flush_lines() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  return __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ebx & bit_CLFLUSHOPT) != 0;
}

void flush_lines(const Buffer& buffer) {
  for_each_line(buffer, [](const char* line) { asm volatile("clflushopt %0" : : "m"(*line)); });
  asm volatile("mfence" ::: "memory");  // nothing else waits for the flushes to end
}
#else
bool can_flush_lines() { return false; }
void flush_lines(const Buffer& /*buffer*/) {}
#endif

}  // namespace

CacheEvictor::Method CacheEvictor::best_method() {
  return can_flush_lines() ? Method::kFlushLines : Method::kSweep;
}

CacheEvictor::CacheEvictor(Method method, std::int64_t last_level_cache_bytes) {
  constexpr std::int64_t kSmallestSweep = std::int64_t{128} << 20U;  // the size may be unknown
  if (method == Method::kSweep) {
    sweep_ = std::make_unique<HostBuffer>(std::max(kSmallestSweep, 2 * last_level_cache_bytes));
  }
}

void CacheEvictor::evict(std::span<const Buffer* const> buffers) const {
#pragma omp parallel
  if (sweep_ != nullptr) {
    for_each_line(*sweep_,
                  [](const volatile char* line) { [[maybe_unused]] const char read = *line; });
  } else {
    for (const Buffer* buffer : buffers) flush_lines(*buffer);
  }
}

}  // namespace layer_bench::cpu
