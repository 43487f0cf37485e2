#pragma once

#include <string>

#include "support/value.h"

// The libraries that are really loaded. None of this needs a GPU.
namespace layer_bench::cuda {

Record library_versions();
std::string cudnn_library();

// "13.0", from CUDA's 13000.
std::string cuda_version_text(int version);

}  // namespace layer_bench::cuda
