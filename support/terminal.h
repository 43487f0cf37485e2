#pragma once

#include <ostream>
#include <string>

#include "support/wall_clock.h"

namespace layer_bench {

// One line of a terminal, redrawn in place.
class ProgressBar {
 public:
  // With no terminal it draws nothing.
  ProgressBar(std::ostream* terminal, int columns) : terminal_(terminal), columns_(columns) {}

  void show(double fraction_done, const std::string& activity);
  // For work whose length is unknown.
  void show(const std::string& line);
  // Makes way for other output, until the next `show`.
  void clear();

 private:
  std::ostream* terminal_;
  int columns_;
  bool is_drawn_ = false;
  WallClock clock_;
};

// "[#####---------------]  25%  0:30 left"
std::string progress_text(double fraction_done, double elapsed_seconds);

// A line on stderr, after the program's name.
void say(const std::string& message);

bool is_capable_terminal(int descriptor);

// It draws nothing unless stderr is a terminal.
ProgressBar progress_on_stderr();

}  // namespace layer_bench
