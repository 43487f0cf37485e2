#include <csignal>
#include <iostream>

#include "cli/commands.h"
#include "support/errors.h"

int main(int argc, char** argv) {
  using namespace layer_bench;
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on the size of files is then an error like a full disk
  try {
    const ExitStatus status = run_command_line({argv, argv + argc});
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
