#pragma once

#include "counters/cupti/failure.h"

// Calls a function of CUPTI's profiler with the given fields of its one argument, checks its
// status, and gives that argument back with the outputs filled in. It is a macro because each
// argument's size is one: the struct's own may end in padding, which CUPTI would take for a newer
// field.
#define LB_CUPTI_CALL(function, Params, ...)                                      \
  [&] {                                                                           \
    Params params{.structSize = Params##_STRUCT_SIZE __VA_OPT__(, ) __VA_ARGS__}; \
    ::layer_bench::cupti::check(function(&params), #function);                    \
    return params;                                                                \
  }()
