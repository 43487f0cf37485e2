#include "support/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>

#include "support/text.h"

namespace layer_bench {
namespace {

constexpr auto kEraseLine = "\r\033[K";
constexpr auto kWidthVariable = "LAYER_BENCH_COLUMNS";

int columns_of(int descriptor) {
  constexpr int kUsualColumns = 80;
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualColumns;
}

int width_slot() {
  static const int slot = std::ios::xalloc();
  return slot;
}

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

std::size_t terminal_width() {
  constexpr std::size_t kNarrowest = 80;
  const char* given = std::getenv(kWidthVariable);
  const std::size_t own = isatty(STDOUT_FILENO) == 0 ? 0 : columns_of(STDOUT_FILENO);
  const std::size_t width = given == nullptr ? own : number_in<std::size_t>(given).value_or(own);
  return width == 0 ? 0 : std::max(width, kNarrowest);
}

void pass_on_terminal_width() {
  setenv(kWidthVariable, std::to_string(terminal_width()).c_str(), 1);
}

std::size_t width_of(std::ostream& out) { return out.iword(width_slot()); }

void set_width(std::ostream& out, std::size_t width) {
  out.iword(width_slot()) = static_cast<std::int64_t>(width);
}

void print_wrapped(std::ostream& out, const std::string& text) {
  std::vector<std::string> lines = parts_of(text, '\n');
  for (std::string& line : lines) {
    if (width_of(out) > 0) line = join(wrap(line, width_of(out)), "\n");
  }
  out << join(lines, "\n") << '\n';
}

ProgressBar progress_on_stderr() {
  return {is_capable_terminal(STDERR_FILENO) ? &std::cerr : nullptr, columns_of(STDERR_FILENO)};
}

}  // namespace layer_bench
