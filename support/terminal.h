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

// The columns of the terminal on stdout, or those that LAYER_BENCH_COLUMNS gives. 0 if it is piped.
std::size_t terminal_width();
// For a worker that prints on its parent's behalf.
void pass_on_terminal_width();

// The width that tables and prose on a stream must fit. It is 0, for no limit, unless it was set.
std::size_t width_of(std::ostream& out);
void set_width(std::ostream& out, std::size_t width);
// Each line of the text, wrapped at the stream's width.
void print_wrapped(std::ostream& out, const std::string& text);

// It draws nothing unless stderr is a terminal.
ProgressBar progress_on_stderr();

}  // namespace layer_bench
