#include "support/child_process.h"

#include <fmt/format.h>
#include <omp.h>
#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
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

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

// A second at a time, so that a job does not run out of patience while it is suspended.
bool becomes_readable(int descriptor, double patience_seconds) {
  pollfd wanted{.fd = descriptor, .events = POLLIN};
  while (patience_seconds > 0) {
    const double seconds = std::min(patience_seconds, 1.0);
    if (poll(&wanted, 1, static_cast<int>(1e3 * seconds)) > 0) return true;
    patience_seconds -= seconds;
  }
  return false;
}

}  // namespace

ChildProcess::ChildProcess(const std::string& program, std::vector<std::string> words,
                           bool has_our_input, std::vector<std::string> added) {
  constexpr int kCouldNotRun = 127;
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot make a socket");
  }
  const std::vector<char*> arguments = pointers_to(words);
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

std::string become(std::vector<std::string> words) {
  const cpu_set_t cores = cores_of_every_place();
  if (CPU_COUNT(&cores) > 0) sched_setaffinity(0, sizeof cores, &cores);
  execvp(words.front().c_str(), pointers_to(words).data());
  return std::strerror(errno);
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

std::optional<std::string> LineReader::next(double patience_seconds) {
  std::size_t end = unread_.find('\n');
  while (end == std::string::npos) {
    has_timed_out_ = patience_seconds > 0 && !becomes_readable(descriptor_, patience_seconds);
    if (has_timed_out_) return std::nullopt;
    std::array<char, 16384> chunk{};
    const ssize_t count = read(descriptor_, chunk.data(), chunk.size());
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return std::nullopt;
    unread_.append(chunk.data(), count);
    end = unread_.find('\n', unread_.size() - count);
  }
  std::string line = unread_.substr(0, end);
  unread_.erase(0, end + 1);
  return line;
}

bool write_line(int descriptor, const std::string& line) {
  const std::string whole = line + '\n';
  for (std::string_view rest = whole; !rest.empty();) {
    // Unlike write, send can report a reader that has gone without a signal that ends the process.
    ssize_t count = send(descriptor, rest.data(), rest.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == ENOTSOCK) count = write(descriptor, rest.data(), rest.size());
    if (count < 0 && errno != EINTR) return false;
    rest.remove_prefix(std::max<ssize_t>(count, 0));
  }
  return true;
}

}  // namespace layer_bench
