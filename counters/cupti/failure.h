#pragma once

#include <cupti_result.h>

#include <stdexcept>

namespace layer_bench::cupti {

// CUPTI cannot do its part, though the layer and its time may be fine. The message completes
// "because ...", and says how to mend the cause where that is known.
class Failure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

void check(CUptiResult status, const char* call);

}  // namespace layer_bench::cupti
