#include "importers/shipped_files.h"

#include <algorithm>

#include "importers/foreign_files.h"
#include "layers/gpu_file.h"
#include "layers/modules.h"
#include "support/text.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

fs::path folder_of(const std::string& kind) { return shipped_folder() / (kind + "s"); }

}  // namespace

std::vector<std::string> shipped_names(const std::string& kind) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder_of(kind))) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

fs::path find_file(const std::string& kind, const std::string& word, const fs::path& folder) {
  const std::vector<std::string> names = shipped_names(kind);
  if (std::ranges::count(names, word) != 0) return folder_of(kind) / (word + ".yaml");
  std::error_code ignored;
  if (!fs::exists(folder / word, ignored) && !fs::path(word).has_parent_path() &&
      !word.ends_with("ml") && !word.ends_with(".onnx")) {
    throw InputError(unknown_word(kind + " or file", word, names));
  }
  return folder / word;
}

DeviceDescription load_gpu(const std::string& word) {
  const std::string path = find_file("device", word, "");
  return explaining_yaml_file(path, "a GPU's description",
                              [&] { return read_gpu(yaml::parse_file(path)); });
}

}  // namespace layer_bench
