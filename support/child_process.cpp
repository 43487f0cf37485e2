#include "support/child_process.h"

#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>
#include <thread>

#include "support/wall_clock.h"

namespace layer_bench {
namespace {

// Under OMP_PROC_BIND, OpenMP has bound this thread to one place, which a child would inherit.
cpu_set_t cores_of_every_place() {
  cpu_set_t cores{};
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> numbers(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, numbers.data());
    for (const int number : numbers) CPU_SET(number, &cores);
  }
  return cores;
}

}  // namespace

ChildProcess::ChildProcess(const std::string& program, std::vector<std::string> words,
                           bool has_our_input, std::vector<std::string> added) {
  constexpr int kCouldNotRun = 127;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  std::vector<char*> variables;
  for (std::string& variable : added) variables.push_back(variable.data());
  for (char* const* ours = environ; *ours != nullptr; ++ours) variables.push_back(*ours);
  variables.push_back(nullptr);
  const cpu_set_t cores = cores_of_every_place();
  const pid_t parent = getpid();

  id_ = fork();
  if (id_ == 0) {  // only system calls are safe here
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (CPU_COUNT(&cores) > 0) sched_setaffinity(0, sizeof cores, &cores);
    if (!has_our_input) dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    if (getppid() == parent) execve(program.c_str(), arguments.data(), variables.data());
    _exit(kCouldNotRun);
  }
  const int error = errno;
  close(ends[1]);
  socket_ = ends[0];
  if (id_ > 0) return;
  close(socket_);
  throw std::system_error(error, std::generic_category(), "cannot start " + program);
}

std::string ChildProcess::finish() {
  constexpr int kShellsSignalBase = 128;
  reap();
  const int signal =
      WIFSIGNALED(status_) ? WTERMSIG(status_) : WEXITSTATUS(status_) - kShellsSignalBase;
  if (signal > 0 && signal < SIGRTMIN) {
    return fmt::format("was ended by signal {} ({}){}", signal, strsignal(signal),
                       signal == SIGKILL ? ", as happens when memory runs out" : "");
  }
  return fmt::format("exited with status {}", WEXITSTATUS(status_));
}

void ChildProcess::kill_now() const { kill(id_, SIGKILL); }

// A process that is stuck in a driver cannot even be killed, and is left behind.
void ChildProcess::reap() noexcept {
  constexpr double kPatienceSeconds = 10;
  if (socket_ < 0) return;
  close(socket_);
  socket_ = -1;
  for (const WallClock clock;
       waitpid(id_, &status_, WNOHANG) == 0 && clock.seconds() < 3 * kPatienceSeconds;) {
    if (clock.seconds() > kPatienceSeconds) kill_now();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace layer_bench
