#include "benchmarks/kernels/python_host.h"
#include "cli/commands.h"

extern "C" int layer_bench_main(int argc, char** argv, const layer_bench::PythonHost* host) {
  layer_bench::set_python_host(host);
  return layer_bench::run_program({argv, argv + argc});
}
