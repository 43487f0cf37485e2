#include "support/input_files.h"

#include <mutex>
#include <set>

namespace layer_bench {
namespace {

std::mutex inputs_mutex;

std::set<std::string>& noted_inputs() {
  static std::set<std::string> paths;
  return paths;
}

}  // namespace

void note_input_file(const std::filesystem::path& path) {
  std::error_code ignored;
  const std::scoped_lock lock(inputs_mutex);
  noted_inputs().insert(std::filesystem::absolute(path, ignored));
}

std::vector<std::string> input_files() {
  const std::scoped_lock lock(inputs_mutex);
  return {noted_inputs().begin(), noted_inputs().end()};
}

}  // namespace layer_bench
