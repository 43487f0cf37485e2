#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/value.h"

namespace layer_bench::traces {

// Over all the calls of one layer.
struct DeviceWork {
  std::string name;
  std::string launcher;  // the innermost operator
  bool is_kernel = true;
  std::int64_t launches = 0;
  std::int64_t nanoseconds = 0;
};

// The calls of one operator that make the same layers.
struct Calls {
  std::string name;
  std::vector<Record> layers;        // their keys in a network file
  std::vector<double> host_seconds;  // of each
  std::vector<DeviceWork> on_device;
};

struct Trace {
  std::string path;
  std::string gpu;
  std::vector<Calls> operators;       // in the order of their first calls; none lies inside another
  std::vector<DeviceWork> unclaimed;  // which no operator launched
  bool has_device_work = false;
  bool has_shapes = false;
  std::vector<std::string> notes;
};

// Throws InputError.
Trace read_trace(const std::string& path);

}  // namespace layer_bench::traces
