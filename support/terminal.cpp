#include "support/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>

namespace layer_bench {
namespace {

constexpr auto kEraseLine = "\r\033[K";

}  // namespace

void ProgressBar::show(double fraction_done, const std::string& activity) {
  if (terminal_ != nullptr) show(progress_text(fraction_done, clock_.seconds()) + "  " + activity);
}

void ProgressBar::show(const std::string& line) {
  if (terminal_ == nullptr) return;
  // A line that wrapped could not be erased.
  *terminal_ << kEraseLine << line.substr(0, std::max(1, columns_ - 1)) << std::flush;
  is_drawn_ = true;
}

void ProgressBar::clear() {
  if (is_drawn_) *terminal_ << kEraseLine << std::flush;
  is_drawn_ = false;
}

std::string progress_text(double fraction_done, double elapsed_seconds) {
  constexpr int kBarWidth = 20;
  const std::string filled(static_cast<std::size_t>(fraction_done * kBarWidth), '#');
  std::string text = fmt::format("[{:-<{}}] {:3.0f}%", filled, kBarWidth, 100 * fraction_done);
  if (fraction_done <= 0) return text;
  const auto left = std::llround(std::ceil(elapsed_seconds * (1 - fraction_done) / fraction_done));
  return fmt::format("{}  {}:{:02} left", text, left / 60, left % 60);
}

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
