#pragma once

#include <optional>
#include <string>

namespace layer_bench {

// Reads lines from a pipe or a socket that it does not own.
class LineReader {
 public:
  explicit LineReader(int descriptor) : descriptor_(descriptor) {}

  // None at the end of the stream, or if nothing comes for that long. 0 waits for ever.
  std::optional<std::string> next(double patience_seconds = 0);
  bool has_timed_out() const { return has_timed_out_; }

 private:
  int descriptor_;
  std::string unread_;
  bool has_timed_out_ = false;
};

// False if the reader has gone.
bool write_line(int descriptor, const std::string& line);

}  // namespace layer_bench
