#pragma once

// NOLINTBEGIN(modernize-*, performance-enum-size): this file is C
#include <stddef.h>
#include <stdint.h>

// The interface of a counter plugin, in C. A plugin runs in a pass of its own, apart from timing.
// Structs only ever grow at their ends, and LbMetric never does. Pointers that a call is given last
// until it returns. Every call is made on one thread, on which the GPU is current.

#define LB_PLUGIN_VERSION 1
#define LB_WHOLE_LAYER 0

// Neither is 0, so that a source that was forgotten is noticed.
enum LbSource { LB_MEASURED = 1, LB_MODELLED = 2 };

struct LbMetric {
  const char* name;
  const char* unit;
};

// The layer to count, with the cost of one run of it.
struct LbLayer {
  const char* name;  // of the case
  const char* op;
  const char* dtype;  // that it computes in, which for narrow weights may be "fp8" or "fp4"
  int64_t flops;
  int64_t read_bytes;
  int64_t write_bytes;
  int64_t needed_flops;  // without taps in the padding
  int64_t needed_bytes;  // without elements that no output depends on
};

// One of the GPU kernels that a run of the layer launches.
struct LbKernel {
  int32_t number;    // its place in launch order, from 1
  const char* name;  // may be mangled
  int32_t grid[3];
  int32_t block[3];
  int32_t registers;     // of each thread
  int32_t shared_bytes;  // of each block
};

// One metric's value for one run of the layer, or of one of its kernels.
struct LbRecord {
  const char* metric;
  double value;  // dropped unless it is finite
  enum LbSource source;
  const double* samples;  // what the value was reduced from, if anything
  size_t sample_count;
  int32_t kernel;  // LB_WHOLE_LAYER, or the number of one that has been described
};

// What a plugin may ask of the program. Each function takes `context` first. Those that return a
// status give 0 on success. The program keeps the cause of a failure, for the row.
struct LbHost {
  uint32_t version;  // the program's LB_PLUGIN_VERSION
  void* context;
  // Puts the caches in the state that the case is timed in, and waits for that.
  int (*prepare)(void* context);
  // Starts one run of the layer. On a GPU it may end later.
  int (*launch)(void* context);
  // Waits for every run that was started.
  int (*wait)(void* context);
  void (*describe)(void* context, const struct LbKernel* kernel);
  // Replaces what an earlier plugin recorded for the same metric.
  void (*record)(void* context, const struct LbRecord* record);
  // Puts a warning on the row, such as why a metric is missing.
  void (*warn)(void* context, const char* message);
};

// Its strings and metrics must last until it is closed.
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

// What a plugin is opened for.
struct LbSetup {
  uint32_t version;         // the program's LB_PLUGIN_VERSION
  const char* device_kind;  // "cpu" or "cuda"
  const char* device_name;
  int32_t gpu_ordinal;
  const char* pci_bus_id;             // of a GPU, as "0000:3B:00.0"; else empty
  int32_t requires_counters;          // 1 under --counters=require
  const char* const* wanted_metrics;  // the names given with --metric
  size_t wanted_metric_count;
};

// The one function that a plugin's library exports. It fills in `plugin` and returns null, or else
// returns why it cannot work, in a string that lasts until the next call.
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default")))
    const char* layer_bench_open_plugin(const struct LbSetup* setup, struct LbPlugin* plugin);
// NOLINTEND(modernize-*, performance-enum-size)
