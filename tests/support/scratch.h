#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace layer_bench::testing {

// What stands in an output file that a command may replace.
constexpr auto kEarlierRun = R"({"context": {"format_version": 1}})";

struct Finished {
  int status = -1;
  std::string out;
  std::string err;
};

// A temporary folder in which to write files and run commands.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }

  // Makes the folders on the way, and the file executable if it starts with "#!".
  std::filesystem::path write(const std::string& name, const std::string& contents) const;
  std::string read(const std::string& name) const;

  // Runs a bash script here, in which `layer_bench` is the program that was built.
  Finished run(const std::string& script) const;

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);
std::filesystem::path source_file(const std::string& path);
std::filesystem::path built_file(const std::string& path);
std::filesystem::path cmake_program();
std::filesystem::path fixture(const std::string& name);

// A separator at the very end adds no empty part.
std::vector<std::string> split(const std::string& text, char separator = '\n');

}  // namespace layer_bench::testing
