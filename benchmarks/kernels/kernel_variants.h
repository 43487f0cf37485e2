#pragma once

#include "benchmarks/cases/sweep.h"
#include "benchmarks/kernels/user_kernel.h"

namespace layer_bench {

// Whether any of those values of --kernel is a Python function.
bool needs_python(const std::vector<std::string>& words);

// Follows each variant with one for each of those values of --kernel that accepts a selected layer
// of it. Throws InputError for a kernel that cannot be loaded, or that accepts none.
std::vector<LoadedVariant> with_user_kernels(const std::vector<LoadedVariant>& variants,
                                             const std::vector<std::string>& words,
                                             const Selection& selection,
                                             const std::function<Device&(int threads)>& device_for);

}  // namespace layer_bench
