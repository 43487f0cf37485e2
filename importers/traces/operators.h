#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "importers/traces/arguments.h"

// What PyTorch's operators are, as layers.
namespace layer_bench::traces {

// As far as its name tells. CallTree judges the last three by what their calls do.
enum class OperatorKind : std::uint8_t {
  kKnown,     // it has a rule
  kPassive,   // a view, an allocation, a wrapper or a part of autograd
  kCompiled,  // a region of torch.compile's
  kDryRun,
  kAten,
  kCustom,    // an operator of another library, or a generated kernel
  kFunction,  // any other name, such as an autograd.Function's
};

OperatorKind kind_of_operator(const std::string& name);
// Whether it allocates or fills a tensor, as a kernel does first with its output.
bool prepares_output(const std::string& name);
bool is_backward_function(const std::string& name);
// Whether a trace shows its sizes or types only in the calls inside it.
bool needs_inner_calls(const std::string& name);

// In place of an operator's name.
constexpr auto kCudaGraph = "cuda_graph";
constexpr auto kOutsideOperators = "outside_operators";

// What one call of an operator does.
struct CallLayers {
  std::vector<Record> entries;  // of a network file, without their names
  bool is_supported = true;
  double macs = 0;  // of those that are
};

// None for a call on empty tensors. What we lack, or what the trace does not tell, is an entry of
// `unsupported`.
CallLayers layers_of(const std::string& name, const Arguments& call);
CallLayers unsupported_call(const std::string& name, const Arguments& call,
                            const std::string& reason);
// For the work of a call that lies outside the layers in it.
CallLayers remainder_of(const std::string& name, const Arguments& call);

// The same call, once its kernels show what it really did.
CallLayers in_tf32(CallLayers layers);
CallLayers as_transfer(const std::string& name, const CallLayers& layers);

// What an unsupported layer is named after: "roi_align", from "torchvision::roi_align".
std::string short_name_of(const std::string& name);

}  // namespace layer_bench::traces
