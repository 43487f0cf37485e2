#pragma once

#include <string>
#include <vector>

#include "benchmarks/measure/verification.h"

// ONNX's own tests: folders with a model.onnx, and inputs and outputs in test_data_set_N.
namespace layer_bench::onnx {

// That folder, or all the tests below it, by name. Throws InputError if there is none.
std::vector<std::string> find_tests(const std::string& folder);

// Its folder's own name.
std::string name_of_test(const std::string& folder);

// Runs the model's layers on the device, one after another.
Verification run_test(const std::string& folder, Device& device, LayoutChoice layout);

}  // namespace layer_bench::onnx
