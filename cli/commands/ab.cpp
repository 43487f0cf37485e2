#include "analysis/regressions/ab.h"

#include <algorithm>
#include <iostream>

#include "benchmarks/runner/options.h"
#include "cli/commands.h"
#include "cli/commands/gate.h"
#include "support/input_files.h"
#include "support/terminal.h"

namespace layer_bench {

ExitStatus ab_command(const AbOptions& options) {
  Gate gate(options.gate);
  // A side of the first release does not name its inputs, so its words must.
  std::string words = options.old_command + " " + options.new_command;
  std::ranges::replace_if(
      words, [](char c) { return c == '=' || c == ',' || c == '"' || c == '\''; }, ' ');
  std::ranges::for_each(parts_of(words, ' '), note_input_file);
  const AbRequest request{.old_command = options.old_command,
                          .new_command = options.new_command,
                          .rules = gate.rules(),
                          .filter = gate.filter(),
                          .max_seconds = max_seconds_of(options.max_time)};
  AbSides sides = AbSides::started(request);
  gate.claim_reports(sides.inputs());
  return gate.report(run_ab(request, sides));
}

}  // namespace layer_bench
