#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "layers/device.h"

// A test double of a GPU, which is loaded in front of NVIDIA's libraries. Work runs on the CPU. Its
// times and counters are made up. This is what its parts share. These variables set it up:
//
//   GPU_DOUBLE_SM         75, 80, 90 or 100: a T4, A100, H100 or B200 [90]
//   GPU_DOUBLE_TICK_NS    the step of its events and timer [32 from sm_90 on, else 1024]
//   GPU_DOUBLE_KERNEL_NS  how long each kernel takes [10 for each thread of a block]
//   GPU_DOUBLE_FAULT      what goes wrong; search for has_fault
namespace layer_bench::gpu_double {

// With less memory than the real one, and a small L2.
DeviceDescription description();
const char* chip_name();

// The variable's value, if it is set.
std::optional<std::int64_t> setting(const char* variable);
bool has_fault(std::string_view fault);

// Ends the process if the program has broken a rule of NVIDIA's, or of its own method.
void require(bool holds, const char* rule);

// Something on the stream.
struct Launch {
  enum class Kind : std::uint8_t { kKernel, kMemset, kCopy, kEvent };

  Kind kind = Kind::kKernel;
  const char* name = "";
  unsigned blocks = 1;  // that were asked for
  unsigned threads = 1;
  bool runs_beside = false;  // the one before, as on a stream of a library's own
  std::function<void()> work;

  // These are filled in as it runs.
  bool is_cold = false;
  std::uint64_t start = 0;  // in nanoseconds
  std::uint64_t end = 0;
};

struct State {
  std::optional<std::vector<Launch>> captured;  // while the stream is being captured
  const void* captured_stream = nullptr;
  std::set<const void*> forked_streams;  // that joined the capture by waiting for one of its events
  const void* unjoined_stream =
      nullptr;  // one of those, with work that the first does not wait for
  std::function<void(const Launch&)> tracer;
  std::function<void(const Launch&)> profiler;
  bool has_pending_work = false;  // as far as the host can know
  bool is_cache_empty = false;
  bool has_persisting_lines = false;  // in L2
  bool is_poisoned = false;           // by an illegal address
  bool is_cupti_attached = false;
  std::int64_t bytes_in_vectors = 0;  // that our own kernels have moved 16 at a time
};

State& state();

void* allocate(std::size_t bytes);
void release(void* memory);
// False for host memory, unless a test without the runtime keeps all its tensors there.
bool is_device_memory(const void* address);
// Poisons the device unless all those bytes lie in one allocation.
bool can_touch(const void* first, std::int64_t bytes);

}  // namespace layer_bench::gpu_double
