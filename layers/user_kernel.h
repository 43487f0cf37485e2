#pragma once

// NOLINTBEGIN(modernize-*, performance-enum-size): this file is C
#include <dlpack/dlpack.h>
#include <stddef.h>
#include <stdint.h>

// The interface of a kernel of your own, in C. LbCall and LbUserKernel only ever grow at their
// ends, and LbAttribute never does. Every call is made on one thread, on which the GPU is current.

#define LB_KERNEL_VERSION 1

enum LbStatus { LB_OK = 0, LB_DECLINED = 1, LB_FAILED = 2 };

// As `layer_bench describe` lists it.
struct LbAttribute {
  const char* name;
  const char* json;       // its value: 3, true, "silu" or [1,[0,1]]
  const double* numbers;  // those in it, in order, with a flag as 0 or 1
  size_t number_count;
};

// One layer. It stays at one address from `set_up` until `tear_down`.
struct LbCall {
  uint32_t version;  // the program's LB_KERNEL_VERSION
  void* context;     // LbUserKernel's
  const char* op;
  const char* dtype;  // "fp32", "bf16"...; tensors in "tf32" hold fp32
  const struct LbAttribute* attributes;
  size_t attribute_count;
  // The data comes first, and then the weights. Each has strides, and is aligned to 256 bytes.
  const DLTensor* inputs;
  size_t input_count;
  const DLTensor* outputs;
  size_t output_count;
  int32_t threads;  // that a CPU's kernel may use
  void* stream;     // a GPU's cudaStream_t, which must wait for all the kernel's work
  void* workspace;

  // `accept` may set these.
  int64_t workspace_bytes;
  int32_t channels_last;  // 1 if tensors of the first input's rank are NHWC, and 0 if row-major
  int32_t is_transform;   // 1 for a convolution by Winograd or FFT, which may round more

  void* state;          // for `set_up` to set
  const char* message;  // why a function declined or failed; it must outlast that function
};

struct LbUserKernel {
  uint32_t version;  // the LB_KERNEL_VERSION that it was compiled with
  void* context;
  // Whether it runs this layer. The tensors have no data yet.
  enum LbStatus (*accept)(struct LbCall* call);
  // Not timed, and may be null. The weights have their final values, but the data will change.
  enum LbStatus (*set_up)(struct LbCall* call);
  // Timed. It writes every output, and no input.
  enum LbStatus (*launch)(struct LbCall* call);
  // After a `set_up` that succeeded. It may be null.
  void (*tear_down)(struct LbCall* call);
};

// The one function that a kernel's library exports. It fills in `kernel` and returns null, or else
// returns why it cannot work.
#ifdef __cplusplus
extern "C"
#endif
    __attribute__((visibility("default")))
    const char* layer_bench_open_kernel(struct LbUserKernel* kernel);
// NOLINTEND(modernize-*, performance-enum-size)
