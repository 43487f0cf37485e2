#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace layer_bench {

class Draft;
class Sink;

// A file that is replaced whole or not at all. A pipe or a device is simply written to. A name that
// ends in .gz gets gzip. Commands get theirs from Outputs, which decides what may be replaced.
class OutputFile {
 public:
  // Throws InputError now if the file could not be written later. Changes nothing.
  explicit OutputFile(std::filesystem::path path);

  bool is_same_as(const OutputFile& other) const {
    return !target_.empty() && target_ == other.target_;
  }

  // Empty for a pipe or a device.
  const std::filesystem::path& target() const { return target_; }

  bool has_contents() const;

  void write(std::string_view contents) const;

 private:
  friend class GrowingFile;
  std::filesystem::path path_;    // as the user gave it
  std::filesystem::path target_;  // with links followed
};

// An output file whose contents come bit by bit, and are too many to keep in memory. They go to a
// draft of a fixed name, so only one process at a time may write the file this way.
class GrowingFile {
 public:
  explicit GrowingFile(OutputFile file);
  ~GrowingFile();

  // Empty for a pipe or a device.
  std::filesystem::path draft_path() const;
  void append(std::string_view text);
  // Without this, the file stays as it was.
  void finish();

 private:
  OutputFile file_;
  std::unique_ptr<Draft> draft_;
  std::string held_back_;  // for a pipe or a device
};

}  // namespace layer_bench
