#include "benchmarks/runner/serving.h"

#include <fcntl.h>
#include <omp.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <latch>
#include <sstream>
#include <system_error>
#include <thread>

#include "benchmarks/runner/worker.h"
#include "support/json.h"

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

ExitStatus serve(bool is_own_worker, const std::function<RequestHandler(ParentLink&)>& start) {
  ParentLink parent(is_own_worker);
  try {
    const RequestHandler answer = start(parent);
    std::string reply = to_json(Record{{kWorkerGreeting, kWorkerProtocol}});
    while (const std::optional<std::string> line = parent.exchange(reply)) {
      const Value request = read_json(*line, "a worker's request").value;
      reply = to_json(answer(request["ask"].text(), request["about"]));
    }
    return kFine;
  } catch (const std::exception& error) {
    if (!is_own_worker) throw;
    const bool is_bad_input = dynamic_cast<const InputError*>(&error) != nullptr;
    parent.tell(to_json(Record{{"error", error.what()}, {"is_bad_input", is_bad_input}}));
    return kFailure;
  }
}

ExitStatus run_in_worker(const std::vector<std::string>& words, bool is_worker,
                         const std::function<ExitStatus(std::ostream&)>& command) {
  if (is_worker) {
    return serve(true, [&](ParentLink& /*parent*/) {
      return [&](const std::string& /*what*/, const Value& /*details*/) -> Value {
        std::ostringstream out;
        set_width(out, terminal_width());
        const int status = command(out);
        return Record{{"status", status}, {"out", out.str()}};
      };
    });
  }
  pass_on_terminal_width();
  const Value reply = Worker(WorkerCommand::of_self(words, "as_given", 0)).must_answer("run", {});
  std::cout << reply["out"].text();
  return static_cast<ExitStatus>(reply["status"].as_number().value_or(kFailure));
}

}  // namespace layer_bench
