#pragma once

#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "support/child_process.h"
#include "support/errors.h"
#include "support/terminal.h"
#include "support/value.h"

// Whatever calls a backend runs in a worker. A crash there becomes a message, and what a library
// logs to stdout goes to stderr.
namespace layer_bench {

// A worker's side of the conversation. It takes the standard output for itself, and sends whatever
// else is printed to the standard error.
class ParentLink {
 public:
  // An own worker hears its requests on that same socket. Any other takes the standard input too,
  // and ends soon after its parent hangs up, even from within a kernel that never returns.
  explicit ParentLink(bool is_own_worker);

  // Says that, and waits for the next request; none if the parent has hung up.
  std::optional<std::string> exchange(const std::string& reply);
  // Says that in the middle of a request.
  void tell(const std::string& line) const;

 private:
  LineReader requests_;
  int replies_;
};

using RequestHandler = std::function<Value(const std::string& what, const Value& details)>;

// The worker's side of Worker::ask. `start` gets ready, and the handler then answers each request.
ExitStatus serve(bool is_own_worker, const std::function<RequestHandler(ParentLink&)>& start);

// For a command that needs only one answer. The first process starts a worker with the same words,
// and prints what `command` writes there.
ExitStatus run_in_worker(const std::vector<std::string>& words, bool is_worker,
                         const std::function<ExitStatus(std::ostream&)>& command);

}  // namespace layer_bench
