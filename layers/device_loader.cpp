#include "layers/device_loader.h"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>

#include "layers/modules.h"
#include "support/text.h"

namespace layer_bench {
namespace {

template <class Function>
Function* backend_function(DeviceKind kind, const char* symbol) {
  const std::filesystem::path path = module_path(name_of(kind));
  if (!std::filesystem::exists(path)) {
    throw std::runtime_error(fmt::format("this build has no {} backend", name_of(kind)));
  }
  try {
    return load_function<Function>(path, symbol);
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{}; put that library's folder on LD_LIBRARY_PATH{}", error.what(),
                    kind == DeviceKind::kCuda ? ", or for cuDNN give --cudnn DIR" : ""));
  }
}

std::unique_ptr<Device> open_backend(DeviceKind kind, const DeviceOptions& options) {
  return std::unique_ptr<Device>(backend_function<decltype(layer_bench_open_device)>(
      kind, "layer_bench_open_device")(options));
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

}  // namespace

std::optional<int> gpu_ordinal(std::string_view name) {
  constexpr std::string_view kPrefix = "cuda:";
  if (name == "cuda") return 0;
  if (!name.starts_with(kPrefix)) return std::nullopt;
  const std::optional<int> ordinal = number_in<int>(name.substr(kPrefix.size()));
  return ordinal >= 0 ? ordinal : std::nullopt;
}

// The driver's files on Linux, in a container, and on WSL2. The launcher tries the same ones. They
// must open, since a libcuda that root loads makes /dev/nvidiactl even where there is no driver.
bool has_nvidia_driver() {
  return std::ranges::any_of(
      std::array{"/proc/driver/nvidia/version", "/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"},
      [](const char* path) { return std::ifstream(path).is_open(); });
}

OfflinePlanner open_offline_planner(const DeviceDescription& target) {
  OfflinePlanner opened;
  try {
    backend_function<decltype(layer_bench_open_planner)>(
        DeviceKind::kCuda, "layer_bench_open_planner")(target, opened);
  } catch (const std::runtime_error& error) {
    opened.shortfall = fmt::format("no engine is given: {}", error.what());
  }
  return opened;
}

std::unique_ptr<Device> open_device(const std::string& name, int threads) {
  if (name == "cpu" || (name == "auto" && !has_nvidia_driver())) return open_cpu(threads);
  const std::optional<int> ordinal = name == "auto" ? 0 : gpu_ordinal(name);
  if (!ordinal) {
    throw InputError(fmt::format("--device must be auto, cpu, cuda or cuda:N, not '{}'", name));
  }
  std::unique_ptr<Device> gpu = open_gpu(*ordinal);
  if (gpu == nullptr && name == "auto") return open_cpu(threads);
  if (gpu == nullptr) throw InputError("cannot use the GPU: the NVIDIA driver shows none");
  if (threads != 0) throw InputError("--threads is for the CPU; add --device cpu");
  return gpu;
}

}  // namespace layer_bench
