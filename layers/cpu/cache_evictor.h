#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "layers/device.h"

namespace layer_bench::cpu {

// Takes buffers out of every core's caches. The whole team does the work, which also keeps its
// threads awake for the kernel that follows.
class CacheEvictor {
 public:
  enum class Method : std::uint8_t {
    kFlushLines,  // clflushopt over the buffers
    kSweep,       // reads twice the caches' size of other memory; works on any processor
  };

  static Method best_method();

  CacheEvictor(Method method, std::int64_t last_level_cache_bytes);

  void evict(std::span<const Buffer* const> buffers) const;

 private:
  std::unique_ptr<Buffer> sweep_;  // null when lines are flushed
};

}  // namespace layer_bench::cpu
