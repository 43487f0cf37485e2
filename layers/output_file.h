#pragma once

#include <filesystem>
#include <string_view>

namespace layer_bench {

// A file that is replaced whole or not at all. A pipe or a device is simply written to.
class OutputFile {
 public:
  // Throws InputError now if the file could not be written later. Changes nothing.
  explicit OutputFile(std::filesystem::path path);

  bool is_same_as(const OutputFile& other) const {
    return !target_.empty() && target_ == other.target_;
  }

  void write(std::string_view contents) const;

 private:
  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with links followed; empty if it cannot be replaced
};

}  // namespace layer_bench
