#include "importers/piped_inputs.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>

#include "benchmarks/cases/lists.h"
#include "layers/yaml/limits.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench {
namespace {

std::optional<int> descriptor_behind(std::string_view path) {
  if (path == "/dev/stdin") return STDIN_FILENO;
  if (!path.starts_with("/dev/fd/") && !path.starts_with("/proc/self/fd/")) return std::nullopt;
  return number_in<int>(path.substr(path.rfind('/') + 1));
}

}  // namespace

void keep_piped_input(const std::string& path) {
  std::error_code ignored;
  const std::optional<int> descriptor = descriptor_behind(path);
  if (!descriptor || !std::filesystem::is_other(path, ignored)) return;
  const auto failure = [&] {
    return std::system_error(errno, std::generic_category(), "cannot keep " + path);
  };
  const int copy = memfd_create("input", MFD_CLOEXEC);
  if (copy < 0) throw failure();
  std::string piece(std::size_t{1} << 16U, '\0');
  std::size_t total = 0;
  for (ssize_t count = 0; (count = read(*descriptor, piece.data(), piece.size())) != 0;) {
    if (count < 0 || write(copy, piece.data(), count) != count) throw failure();
    total += count;
    if (total > yaml::kMaxTextBytes) {
      throw InputError(fmt::format("{}: larger than {} MiB", path, yaml::kMaxTextBytes >> 20U));
    }
  }
  if (dup2(copy, *descriptor) < 0) throw failure();
  close(copy);
}

void keep_piped_inputs(const SweepOptions& options) {
  std::vector<std::string> paths = split_lists("--network", options.networks);
  paths.push_back(options.sweep);
  for (const std::string& path : paths) {
    if (std::error_code ignored;
        !descriptor_behind(path) && std::filesystem::is_fifo(path, ignored)) {
      throw InputError(fmt::format(
          "{0} is a named pipe, which only one worker could read; give <(cat {0}) in its place",
          path));
    }
    keep_piped_input(path);
  }
}

}  // namespace layer_bench
