#pragma once

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/checks.h"

// The events of a made-up PyTorch trace, as JSON. Times are in microseconds.
namespace layer_bench::testing {

constexpr auto kConv =
    R"("Input Dims": [[2,8,9,9],[4,8,3,3],[],[],[],[],[],[],[]], "Input type": ["float","float",""],
    "Input Strides": [[648,1,72,8],[72,1,24,8]],
    "Concrete Inputs": ["","","","[2, 2]","[1, 1]","[1, 1]","False","[0, 0]","1"])";
constexpr auto kTensor =
    R"("Input Dims": [[2,4]], "Input type": ["float"], "Input Strides": [[4,1]], "Concrete Inputs": [""])";

inline std::string event(const char* category, const std::string& name, int start, int duration,
                         const std::string& arguments = "") {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": {}, "dur": {}, "args": {{{}}}}})",
      category, name, start, duration, arguments);
}

inline std::string call(const char* name, int start, int duration, const std::string& arguments) {
  return event("cpu_op", name, start, duration, arguments);
}

inline std::string launch(const char* kernel, int start, int duration) {
  const std::string link = fmt::format(R"("correlation": {})", start);
  return event("kernel", kernel, 9000, duration, link) + "," +
         event("cuda_driver", "cuLaunchKernel", start, 1, link);
}

inline std::string trace_of(const Strings& events) {
  return R"({"traceEvents": [)" + join(events, ",\n") +
         R"(], "deviceProperties": [{"name": "Some GPU"}]})";
}

// The arguments of aten::linear, from 8 features to that many.
inline std::string linear_to(int channels) {
  return fmt::format(R"("Input Dims": [[2,8],[{},8],[]], "Input type": ["float","float",""])",
                     channels);
}

}  // namespace layer_bench::testing
