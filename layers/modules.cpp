#include "layers/modules.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "support/errors.h"
#include "support/input_files.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

void* load(const fs::path& library) {
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw std::runtime_error(dlerror());
  note_input_file(library);
  return handle;
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path find_cudnn(const fs::path& folder) {
  for (const char* below : {"", "lib", "lib64"}) {
    if (is_file(folder / below / "libcudnn.so.9")) return fs::absolute(folder / below);
  }
  throw std::runtime_error("there is no libcudnn.so.9 in it, or in its lib or lib64");
}

}  // namespace

// Modules sit beside this library, wherever it has been moved.
fs::path module_path(std::string_view name) {
  return library_holding(reinterpret_cast<const void*>(&module_path))
      .replace_filename(fmt::format("liblayer_bench_{}.so", name));
}

fs::path shipped_folder() {
  return fs::weakly_canonical(module_path("").parent_path().parent_path() / "share/layer_bench");
}

void* load_symbol(const fs::path& library, const char* symbol) {
  void* address = dlsym(load(library), symbol);
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

fs::path library_holding(const void* address) {
  Dl_info library{};
  return dladdr(address, &library) == 0 ? "" : fs::path(library.dli_fname).lexically_normal();
}

// cuDNN opens its parts by name when it first needs them, and might then find another version's.
void preload_cudnn(const fs::path& folder) {
  constexpr std::array kPartsInOrderOfNeed{"_graph",
                                           "_engines_precompiled",
                                           "_engines_runtime_compiled",
                                           "_engines_tensor_ir",
                                           "_heuristic",
                                           "_ext",
                                           "_ops",
                                           "_adv",
                                           ""};
  try {
    const fs::path found = find_cudnn(folder);
    for (const char* part : kPartsInOrderOfNeed) {
      const fs::path library = found / fmt::format("libcudnn{}.so.9", part);
      if (is_file(library)) load(library);  // versions differ in their parts
    }
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("--cudnn {}: {}", folder.string(), error.what()));
  }
}

}  // namespace layer_bench
