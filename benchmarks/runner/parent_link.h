#pragma once

#include <optional>
#include <string>

#include "support/line_channel.h"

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

}  // namespace layer_bench
