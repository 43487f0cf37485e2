#include <csignal>
#include <iostream>

#include "cli/commands.h"
#include "support/errors.h"

namespace layer_bench {

ExitStatus run_program(const std::vector<std::string>& words) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like a full disk
  set_width(std::cout, terminal_width());
  try {
    const ExitStatus status = run_command_line(words);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to the standard output");
    return status;
  } catch (const InputError& error) {
    say(error.what());
    return kBadInput;
  } catch (const std::exception& error) {
    say(error.what());
    return kFailure;
  }
}

}  // namespace layer_bench
