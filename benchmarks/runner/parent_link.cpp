#include "benchmarks/runner/parent_link.h"

#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <latch>
#include <system_error>
#include <thread>

namespace layer_bench {
namespace {

int private_copy(int descriptor) { return fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1); }

void exit_after_hang_up(int descriptor) {
  pollfd hang_up{.fd = descriptor};
  while (poll(&hang_up, 1, -1) <= 0) {
  }
  std::this_thread::sleep_for(std::chrono::seconds(3));  // for an orderly end, if there can be one
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

ParentLink::ParentLink(bool is_own_worker)
    : requests_(private_copy(is_own_worker ? STDOUT_FILENO : STDIN_FILENO)),
      replies_(private_copy(STDOUT_FILENO)) {
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // when memory runs out, this one goes first
  if (is_own_worker) return;
  const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
  if (nothing < 0) throw std::system_error(errno, std::generic_category(), "/dev/null");
  dup2(nothing, STDIN_FILENO);
  close(nothing);
  std::thread(exit_after_hang_up, replies_).detach();
}

void ParentLink::tell(const std::string& line) const { write_line(replies_, line); }

// OpenMP's idle threads would spin, and so take the cores from the worker whose turn it is. Here
// they sleep, with no setting that would change how the kernels run.
std::optional<std::string> ParentLink::exchange(const std::string& reply) {
  std::optional<std::string> request;
  std::latch has_request(1);
#pragma omp parallel
  if (omp_get_thread_num() == 0) {
    if (write_line(replies_, reply)) request = requests_.next();
    has_request.count_down();
  } else {
    has_request.wait();
  }
  return request;
}

}  // namespace layer_bench
