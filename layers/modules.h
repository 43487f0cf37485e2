#pragma once

#include <filesystem>
#include <string_view>

// Shared libraries that are loaded at run time. None is ever closed, since kernels and exceptions
// point into their code. Failures are std::runtime_error.
namespace layer_bench {

// Where the program's module of that name would be: "cpu", "cuda", "cupti" or "onnx".
std::filesystem::path module_path(std::string_view name);

// Where configs/ is installed.
std::filesystem::path shipped_folder();

void* load_symbol(const std::filesystem::path& library, const char* symbol);

template <class Function>
Function* load_function(const std::filesystem::path& library, const char* symbol) {
  return reinterpret_cast<Function*>(load_symbol(library, symbol));
}

// The loaded library that holds an address.
std::filesystem::path library_holding(const void* address);

// Loads the cuDNN in a folder, or in its lib/, so that the CUDA module binds to it and not to the
// one that it was built with. Throws InputError.
void preload_cudnn(const std::filesystem::path& folder);

}  // namespace layer_bench
