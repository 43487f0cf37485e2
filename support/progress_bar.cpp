#include "support/progress_bar.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace layer_bench {
namespace {

constexpr auto kEraseLine = "\r\033[K";

}  // namespace

void ProgressBar::show(double fraction_done, const std::string& activity) {
  if (terminal_ == nullptr) return;
  const std::string line = progress_text(fraction_done, clock_.seconds()) + "  " + activity;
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

}  // namespace layer_bench
