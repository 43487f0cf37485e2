#include "tests/support/gpu_double.h"

#include "support/text.h"
#include "tests/support/json.h"

namespace layer_bench::testing {

std::string with_driver_double() {
  return shell_command({"env", "LD_LIBRARY_PATH=" + built_file("tests/doubles").string()}) + " ";
}

// LD_PRELOAD splits at spaces, so it gets only the file's name.
std::string with_gpu_double(const std::string& fault) {
  return with_driver_double() + "LD_PRELOAD=libgpu_double.so GPU_DOUBLE_FAULT=" + fault + " ";
}

DoubleRun run_on_double(const std::string& options, const std::string& fault) {
  return time_on_double("--benchmark_dry_run " + options, "GPU_DOUBLE_FAULT=" + fault);
}

DoubleRun time_on_double(const std::string& arguments, const std::string& variables) {
  const bool is_profile = arguments.starts_with("profile ");
  const std::string options = "--device cuda --benchmark_format=json ";
  DoubleRun run{Scratch().run(with_gpu_double() + variables + " layer_bench " +
                              (is_profile ? arguments + " " + options : options + arguments))};
  if (run.status == 0 || run.status == 1) run.file = parse_json(run.out);
  run.row = at(run.file, "benchmarks.0");
  return run;
}

}  // namespace layer_bench::testing
