#include "support/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace layer_bench {

void say(const std::string& message) { std::cerr << "layer_bench: " << message << '\n'; }

bool is_capable_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

ProgressBar progress_on_stderr() {
  constexpr int kUsualColumns = 80;
  winsize size{};
  const bool has_size = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
  return {is_capable_terminal(STDERR_FILENO) ? &std::cerr : nullptr,
          has_size ? size.ws_col : kUsualColumns};
}

}  // namespace layer_bench
