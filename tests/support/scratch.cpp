#include "tests/support/scratch.h"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "support/text.h"

namespace layer_bench::testing {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "layer_bench_XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = fs::canonical(name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path Scratch::write(const std::string& name, const std::string& contents) const {
  fs::path file = path_ / name;
  fs::create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << contents;
  if (contents.starts_with("#!")) {
    fs::permissions(file, fs::perms::owner_exec, fs::perm_options::add);
  }
  return file;
}

std::string Scratch::read(const std::string& name) const { return read_file(path_ / name); }

// The tests share a cache of peaks, apart from the user's.
Finished Scratch::run(const std::string& script) const {
  const char* path = std::getenv("PATH");
  const std::string binaries = LAYER_BENCH_BINARY_DIR;
  const std::string command =
      shell_command({"cd", path_}) + " && " +
      shell_command({"env", "XDG_CACHE_HOME=" + binaries + "/tests/cache",
                     "PATH=" + binaries + "/bin:" + (path == nullptr ? "" : path), "bash", "-c",
                     script}) +
      " >.stdout 2>.stderr </dev/null";
  const int status = std::system(command.c_str());  // NOLINT(bugprone-command-processor)
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
          .out = read(".stdout"),
          .err = read(".stderr")};
}

std::string read_file(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  return contents.str();
}

fs::path source_file(const std::string& path) { return fs::path(LAYER_BENCH_SOURCE_DIR) / path; }
fs::path built_file(const std::string& path) { return fs::path(LAYER_BENCH_BINARY_DIR) / path; }
std::filesystem::path cmake_program() { return LAYER_BENCH_CMAKE; }

std::filesystem::path fixture(const std::string& name) {
  return source_file("tests/fixtures") / name;
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

}  // namespace layer_bench::testing
