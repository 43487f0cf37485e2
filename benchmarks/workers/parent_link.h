#pragma once

#include <optional>
#include <string>

#include "benchmarks/workers/line_channel.h"

namespace layer_bench {

// A worker's side of the conversation. It takes the standard input and output for itself, and sends
// whatever else is printed to the standard error. The process ends soon after its parent hangs up,
// even from within a kernel that never returns.
class ParentLink {
 public:
  ParentLink();

  // Says that, and waits for the next request; none if the parent has hung up.
  std::optional<std::string> exchange(const std::string& reply);

 private:
  LineReader requests_;
  int replies_;
};

}  // namespace layer_bench
