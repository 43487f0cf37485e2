#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "benchmarks/runner/parent_link.h"
#include "support/errors.h"
#include "support/terminal.h"
#include "support/value.h"

// Whatever calls a backend runs in a worker. A crash there becomes a message, and what a library
// logs to stdout goes to stderr.
namespace layer_bench {

using RequestHandler = std::function<Value(const std::string& what, const Value& details)>;

// The worker's side of Worker::ask. `start` gets ready, and the handler then answers each request.
ExitStatus serve(bool is_own_worker, const std::function<RequestHandler(ParentLink&)>& start);

// For a command that needs only one answer. The first process starts a worker with the same words,
// and prints what `command` writes there.
ExitStatus run_in_worker(const std::vector<std::string>& words, bool is_worker,
                         const std::function<ExitStatus(std::ostream&)>& command);

}  // namespace layer_bench
