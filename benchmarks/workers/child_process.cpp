#include "benchmarks/workers/child_process.h"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "layers/wall_clock.h"

namespace layer_bench {

ChildProcess::ChildProcess(const std::string& program, std::vector<std::string> words) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  const int error =
      posix_spawn(&id_, program.c_str(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (error == 0) return;
  close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot start " + program);
}

std::string ChildProcess::finish() {
  constexpr int kShellsSignalBase = 128;
  reap();
  const int signal =
      WIFSIGNALED(status_) ? WTERMSIG(status_) : WEXITSTATUS(status_) - kShellsSignalBase;
  if (signal > 0 && signal < SIGRTMIN) {
    return fmt::format("was ended by signal {} ({})", signal, strsignal(signal));
  }
  return fmt::format("exited with status {}", WEXITSTATUS(status_));
}

void ChildProcess::reap() noexcept {
  constexpr double kPatienceSeconds = 10;
  if (socket_ < 0) return;
  close(socket_);
  socket_ = -1;
  for (const WallClock clock; waitpid(id_, &status_, WNOHANG) == 0;) {
    if (clock.seconds() > kPatienceSeconds) kill(id_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace layer_bench
