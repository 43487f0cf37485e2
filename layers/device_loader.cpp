#include "layers/device_loader.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <charconv>
#include <filesystem>

namespace layer_bench {
namespace {

// The driver's files on Linux, in a container, and on WSL2. The launcher looks for the same ones.
bool has_nvidia_driver() {
  std::error_code ignored;
  return std::ranges::any_of(
      std::array{"/proc/driver/nvidia/version", "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"},
      [&](const char* path) { return std::filesystem::exists(path, ignored); });
}

// Backends sit beside this library, wherever it has been moved.
std::filesystem::path module_path(DeviceKind kind) {
  Dl_info library{};
  dladdr(reinterpret_cast<const void*>(&open_device), &library);
  return std::filesystem::path(library.dli_fname)
      .replace_filename(fmt::format("liblayer_bench_{}.so", name_of(kind)));
}

std::unique_ptr<Device> open_backend(DeviceKind kind, const DeviceOptions& options) {
  const std::filesystem::path path = module_path(kind);
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error(fmt::format("this build has no {} backend", name_of(kind)));
  }
  // Never closed: kernels and exceptions point into the module's code.
  void* module = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = module == nullptr ? nullptr : dlsym(module, "layer_bench_open_device");
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return std::unique_ptr<Device>(
      reinterpret_cast<decltype(&layer_bench_open_device)>(entry)(options));
}

std::unique_ptr<Device> open_cpu(int threads) {
  try {
    return open_backend(DeviceKind::kCpu, {.threads = threads});
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot use the CPU: {}", error.what()));
  }
}

// Null if the driver works but shows no GPU.
std::unique_ptr<Device> open_gpu(int ordinal) {
  try {
    return open_backend(DeviceKind::kCuda, {.ordinal = ordinal});
  } catch (const std::runtime_error& error) {
    throw InputError(
        fmt::format("cannot use the GPU: {}; --device cpu runs without it", error.what()));
  }
}

int gpu_ordinal(std::string_view name) {
  constexpr std::string_view kPrefix = "cuda:";
  if (name == "cuda") return 0;
  if (name.starts_with(kPrefix)) {
    int ordinal = -1;
    const auto parsed = std::from_chars(name.begin() + kPrefix.size(), name.end(), ordinal);
    if (parsed.ptr == name.end() && ordinal >= 0) return ordinal;
  }
  throw InputError(fmt::format("--device must be auto, cpu, cuda or cuda:N, not '{}'", name));
}

}  // namespace

std::unique_ptr<Device> open_device(const std::string& name, int threads) {
  if (name == "cpu" || (name == "auto" && !has_nvidia_driver())) return open_cpu(threads);
  std::unique_ptr<Device> gpu = open_gpu(name == "auto" ? 0 : gpu_ordinal(name));
  if (gpu == nullptr && name == "auto") return open_cpu(threads);
  if (gpu == nullptr) throw InputError("cannot use the GPU: the NVIDIA driver shows none");
  if (threads != 0) throw InputError("--threads is for the CPU; add --device cpu");
  return gpu;
}

}  // namespace layer_bench
