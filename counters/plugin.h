#pragma once

// NOLINTBEGIN(modernize-*, performance-enum-size): this file is C
#include <stddef.h>
#include <stdint.h>

// The interface of a counter plugin, in C. A plugin runs in a pass of its own, apart from timing.
// Structs only ever grow at their ends. Pointers that a call is given last until it returns.

#define LB_PLUGIN_VERSION 1
#define LB_WHOLE_LAYER (-1)

enum LbSource { LB_MEASURED, LB_MODELLED };

struct LbMetric {
  const char* name;
  const char* unit;
};

// The layer to count, with the cost of one run of it.
struct LbLayer {
  const char* name;  // of the case
  const char* op;
  const char* dtype;
  int64_t flops;
  int64_t read_bytes;
  int64_t write_bytes;
  int64_t needed_flops;  // without taps in the padding
  int64_t needed_bytes;  // without elements that no output depends on
};

// One metric's value for one run of the layer, or of one of its kernels.
struct LbRecord {
  const char* metric;
  double value;  // dropped unless it is finite
  enum LbSource source;
  const double* samples;  // what the value was reduced from, if anything
  size_t sample_count;
  int32_t kernel;           // its place in launch order, or LB_WHOLE_LAYER
  const char* kernel_name;  // null for the whole layer
};

// What a plugin may ask of the program. Each function takes `context` first.
struct LbHost {
  uint32_t version;  // the program's LB_PLUGIN_VERSION
  void* context;
  // Puts the caches in the state that the case is timed in. Returns 0 on success.
  int (*prepare)(void* context);
  // Runs the layer once, and waits for it. Returns 0 on success.
  int (*launch)(void* context);
  // Replaces what an earlier plugin recorded for the same metric.
  void (*record)(void* context, const struct LbRecord* record);
  // Puts a warning on the row, such as why a metric is missing.
  void (*warn)(void* context, const char* message);
};

struct LbPlugin {
  uint32_t version;  // the LB_PLUGIN_VERSION that it was compiled with
  const char* name;
  const struct LbMetric* metrics;  // all that it may record
  size_t metric_count;
  void* state;
  // Anything but 0 fails the case, with the warnings as the cause.
  int (*collect)(void* state, const struct LbLayer* layer, const struct LbHost* host);
  void (*close)(void* state);  // may be null
};
// NOLINTEND(modernize-*, performance-enum-size)
