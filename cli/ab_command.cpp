#include <charconv>
#include <cmath>
#include <iostream>

#include "analysis/regressions/ab.h"
#include "cli/commands.h"
#include "cli/gate.h"
#include "cli/terminal.h"

namespace layer_bench {
namespace {

std::optional<double> seconds_of(std::string_view text) {
  if (text.empty()) return std::nullopt;
  double number = 0;
  const std::string_view unit(std::from_chars(text.begin(), text.end(), number).ptr, text.end());
  if (std::isfinite(number) && number > 0) {
    if (unit.empty() || unit == "s") return number;
    if (unit == "m") return 60 * number;
    if (unit == "h") return 3600 * number;
  }
  throw InputError("--max-time takes a time such as 90, 90s, 10m or 1h, and not '" +
                   std::string(text) + "'");
}

void show_differences(const std::vector<std::string>& lines) {
  if (lines.empty()) {
    std::cerr << "Nothing differs between the sides: the same program, libraries and settings.\n";
  } else {
    std::cerr << "The sides differ in:\n  " << join(lines, "\n  ") << '\n';
  }
}

}  // namespace

ExitStatus ab_command(const AbOptions& options) {
  const Gate gate(options.gate, {});
  ProgressBar progress = progress_on_stderr();
  const Comparison comparison =
      run_ab({.old_command = options.old_command,
              .new_command = options.new_command,
              .rules = gate.rules(),
              .filter = gate.filter(),
              .max_seconds = seconds_of(options.max_time),
              .show_differences = show_differences,
              .show_progress = std::bind_front(&ProgressBar::show, &progress)});
  progress.clear();
  return gate.report(comparison);
}

}  // namespace layer_bench
