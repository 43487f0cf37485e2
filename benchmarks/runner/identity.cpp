#include "benchmarks/runner/identity.h"

#include <fmt/format.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <set>

#include "support/compression.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

constexpr std::array kSteeringPrefixes{
    "ONEDNN_",          "DNNL_",          "OMP_",         "GOMP_",
    "CUDNN_",           "CUBLAS_",        "CUBLASLT_",    "NVIDIA_TF32_OVERRIDE",
    "CUDA_LAUNCH_",     "CUDA_FORCE_",    "CUDA_MODULE_", "CUDA_DISABLE_",
    "CUDA_MPS_ACTIVE_", "GLIBC_TUNABLES", "LD_PRELOAD"};

std::set<fs::path> loaded_libraries() {
  std::set<fs::path> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t /*size*/, void* found) {
        const fs::path path = library->dlpi_name;
        if (path.has_parent_path()) static_cast<std::set<fs::path>*>(found)->insert(path);
        return 0;
      },
      &paths);
  return paths;
}

std::string file_text(const Value& file) {
  if (file.is_unknown()) return "not loaded";
  return fmt::format("{} ({})", file["path"].text(), file["checksum"].text());
}

}  // namespace

Record describe_file(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string chunk(std::size_t{1} << 20U, '\0');
  std::uint32_t sum = 0;
  while (file.read(chunk.data(), std::ssize(chunk)).gcount() > 0) {
    sum = checksum(std::string_view(chunk).substr(0, file.gcount()), sum);
  }
  std::error_code ignored;
  return {{"path", fs::weakly_canonical(path, ignored).string()},
          {"checksum", fmt::format("{:08x}", sum)}};
}

Record steering_variables() {
  Record variables;
  for (const char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::string name = text.substr(0, text.find('='));
    const bool steers = std::ranges::any_of(
        kSteeringPrefixes, [&](const char* prefix) { return name.starts_with(prefix); });
    // CUDNN_ROOT only tells the launcher where to look.
    if (steers && name != "CUDNN_ROOT" && name != text) {
      variables.emplace_back(name, text.substr(name.size() + 1));
    }
  }
  std::ranges::sort(variables, {}, &Record::value_type::first);
  return variables;
}

std::string allowed_cores() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "Cpus_allowed_list:") {
  }
  return status >> word ? word : "";
}

Identity own_identity(const std::vector<std::string>& arguments,
                      const std::vector<std::string>& further_variables) {
  Identity identity{.files = {{"program", describe_file("/proc/self/exe")}},
                    .variables = steering_variables(),
                    .arguments = arguments};
  for (const fs::path& library : loaded_libraries()) {
    identity.files.emplace_back(library.filename(), describe_file(library));
  }
  for (const std::string& name : further_variables) {
    const char* value = std::getenv(name.c_str());
    if (value != nullptr && find_field(identity.variables, name) == nullptr) {
      identity.variables.emplace_back(name, value);
    }
  }
  return identity;
}

std::vector<std::string> differences(const Identity& old_side, const Identity& new_side) {
  std::vector<std::string> lines;
  const Value old_files = old_side.files;
  const Value new_files = new_side.files;
  for (const std::string& name : names_in_either(old_side.files, new_side.files)) {
    if (old_files[name]["checksum"] == new_files[name]["checksum"]) continue;
    lines.push_back(
        fmt::format("{}: {} -> {}", name, file_text(old_files[name]), file_text(new_files[name])));
  }
  for (std::string& line : changed_fields(old_side.variables, new_side.variables)) {
    lines.push_back(std::move(line));
  }
  if (old_side.arguments != new_side.arguments) {
    lines.push_back(fmt::format("options: [{}] -> [{}]", shell_command(old_side.arguments),
                                shell_command(new_side.arguments)));
  }
  return lines;
}

}  // namespace layer_bench
