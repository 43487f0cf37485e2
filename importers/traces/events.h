#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

// The trace that PyTorch's profiler writes for Chrome, cut down to a few words for each event.
namespace layer_bench::traces {

// Keeps each distinct text once.
class Texts {
 public:
  std::uint32_t id_of(const std::string& text);
  const std::string& operator[](std::uint32_t id) const { return *texts_.at(id); }

 private:
  std::unordered_map<std::string, std::uint32_t> ids_;
  std::vector<const std::string*> texts_;
};

// A stretch of time on one of the host's threads, in nanoseconds.
struct Span {
  std::uint32_t thread = 0;
  std::int64_t start = 0;
  std::int64_t end = 0;
};

struct OperatorEvent : Span {
  std::uint32_t name = 0;
  std::uint32_t arguments = 0;  // as JSON
  // Autograd gives a backward function the number of the forward operator that it is for.
  std::int64_t sequence_number = -1;
};

// The call of an nn.Module, or a label of record_function's.
struct ScopeEvent : Span {
  std::uint32_t name = 0;
  bool is_module = false;
};

struct LaunchEvent : Span {
  bool is_of_graph = false;
};

// A kernel, a copy or a fill on the GPU.
struct DeviceEvent {
  std::uint32_t name = 0;
  bool is_kernel = true;
  std::int64_t correlation = 0;
  std::int64_t nanoseconds = 0;
};

struct Events {
  Texts texts;
  std::vector<OperatorEvent> operators;
  std::vector<ScopeEvent> scopes;
  std::vector<Span> steps;                                 // the profiler's
  std::unordered_map<std::int64_t, LaunchEvent> launches;  // by correlation
  std::vector<DeviceEvent> on_device;
  std::string gpu;
  bool was_cut_off = false;
  bool is_for_shapes = false;  // the Python package made it, and its times mean nothing
};

// The operators in which others are called, but do not really run, have this name: a compilation,
// which calls them on fake tensors and to time its choices, and the capture of a CUDA graph.
constexpr auto kDryRun = "dry run";

// Holds one event's JSON at a time. Throws InputError.
Events read_events(const std::string& path);

}  // namespace layer_bench::traces
