#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "layers/user_kernel.h"

// A worker that has Python kernels runs inside the user's Python, which loads the program as a
// library. Embedding would need a libpython, which many Pythons lack. python/layer_bench_host is
// the other side.
namespace layer_bench {

// What a function that returns its result needs beyond LbUserKernel.
struct PythonHost {
  // Returns null, or why it cannot load that --kernel.
  const char* (*open)(const char* source, LbUserKernel* kernel);
  // Copies the latest results to the outputs.
  LbStatus (*deliver)(LbCall* call);
  // The address of one of the latest results or of an array that the function keeps. The indices
  // count up from 0, and null follows the last.
  void* (*own_memory)(LbCall* call, std::size_t index, std::int64_t* bytes);
  // A launch that calls an empty function with the same arguments.
  LbStatus (*launch_nothing)(LbCall* call);
};

// It must outlive every kernel.
void set_python_host(const PythonHost* host);
// Throws InputError if this process is not in Python.
const PythonHost& python_host();

// Starts that command line again inside Python. It returns if it already is there, or cannot be.
void restart_in_python(const std::vector<std::string>& command);

}  // namespace layer_bench
