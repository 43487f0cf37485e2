#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "importers/traces/operators.h"
#include "importers/traces/scopes.h"

namespace layer_bench::traces {

// Over all the calls of one layer.
struct DeviceWork {
  std::string name;
  std::string launcher;  // the innermost operator
  bool is_kernel = true;
  std::int64_t launches = 0;
  std::int64_t nanoseconds = 0;
};

// The calls of one operator, in one scope, that make the same layers.
struct Calls {
  // Of a call: on the GPU in a trace that has one, and else on the host.
  double mean_seconds(bool is_on_gpu) const;

  std::string name;
  Scope scope;
  CallLayers layers;
  std::int64_t in_a_step = 0;        // how many of them totals count
  std::vector<double> host_seconds;  // of each, in every step
  std::vector<DeviceWork> on_device;
};

struct Trace {
  std::string path;
  std::string gpu;
  // In the order of their first calls. None lies inside another, and together they have all of the
  // GPU's time.
  std::vector<Calls> operators;
  double overhead_seconds = 0;  // of a step, on the host: in views, and around the layers
  bool has_device_work = false;
  bool has_shapes = false;
  bool is_for_shapes = false;  // see Events
  std::vector<std::string> notes;
};

// Throws InputError.
Trace read_trace(const std::string& path);

}  // namespace layer_bench::traces
