#pragma once

#include "counters/cupti/failure.h"

// Calls a function of CUPTI's profiler with the given fields of its one argument, checks its
// status, and gives that argument back with the outputs filled in. The argument's size ends at
// `last`, its last field in CUDA 12.8. Later headers add fields, and an earlier library of the same
// CUDA refuses a size that includes them.
#define LB_CUPTI_CALL(function, Params, last, ...)                                          \
  [&] {                                                                                     \
    Params params{.structSize =                                                             \
                      CUPTI_PROFILER_STRUCT_SIZE(Params, last) __VA_OPT__(, ) __VA_ARGS__}; \
    ::layer_bench::cupti::check(function(&params), #function);                              \
    return params;                                                                          \
  }()
