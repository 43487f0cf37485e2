#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/errors.h"

namespace layer_bench {

// Another tool's text, read a line at a time.
class SourceText {
 public:
  SourceText(const std::string& text, std::string origin);

  const std::string& origin() const { return origin_; }
  bool has_ended() const { return next_ == lines_.size(); }
  const std::string& line() const { return lines_.at(next_); }
  std::size_t line_number() const { return next_ + 1; }
  void advance() { ++next_; }
  void go_back_to(std::size_t line_number) { next_ = line_number - 1; }

  // Each names the file and the line.
  InputError error(const std::string& cause) const { return error_at(line_number(), cause); }
  InputError error_at(std::size_t line_number, const std::string& cause) const;

 private:
  std::string origin_;
  std::vector<std::string> lines_;
  std::size_t next_ = 0;
};

// They point into the text.
std::vector<std::string_view> words_of(std::string_view text);

// What a launcher or a logger puts before each line of a table, such as "[rank0]: ".
class LinePrefix {
 public:
  LinePrefix() = default;
  explicit LinePrefix(std::string_view of_header);

  std::string_view removed_from(std::string_view line) const;

 private:
  std::string text_;
};

}  // namespace layer_bench
