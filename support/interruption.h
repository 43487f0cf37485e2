#pragma once

#include <filesystem>
#include <string>

namespace layer_bench {

// While it lives, a signal that ends the process first prints a line and removes a file. There can
// be only one at a time.
class InterruptionNote {
 public:
  InterruptionNote(const std::string& line, const std::filesystem::path& litter);
  InterruptionNote(const InterruptionNote&) = delete;
  InterruptionNote& operator=(const InterruptionNote&) = delete;
  ~InterruptionNote();

 private:
  static void on_signal(int signal);

  std::string text_;
  std::string litter_;
};

}  // namespace layer_bench
