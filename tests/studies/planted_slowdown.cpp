// Preloaded, it makes oneDNN's kernels take longer: those whose outputs have one of the shapes in
// SLOW_OUTPUTS ("1x64x56x56,1x1000"), by the fraction SLOW_BY. The kernels still run.
// With SLOW_SIGNAL, a number, they raise that signal instead; or, with SLOW_HARMS_OTHERS, every
// other kernel does that runs after them.
#include <dlfcn.h>
#include <dnnl.h>

#include <csignal>
#include <cstdlib>
#include <span>
#include <string>

#include "support/wall_clock.h"

namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_chosen(const_dnnl_primitive_t primitive) {
  static const std::string chosen = "," + variable("SLOW_OUTPUTS") + ",";

  const_dnnl_primitive_desc_t descriptor = nullptr;
  dnnl_primitive_get_primitive_desc(primitive, &descriptor);
  const const_dnnl_memory_desc_t output =
      dnnl_primitive_desc_query_md(descriptor, dnnl_query_dst_md, 0);
  int rank = 0;
  const dnnl_dims_t* sizes = nullptr;
  dnnl_memory_desc_query(output, dnnl_query_ndims_s32, &rank);
  dnnl_memory_desc_query(output, dnnl_query_dims, static_cast<void*>(&sizes));
  std::string shape;
  for (const dnnl_dim_t size : std::span(*sizes).first(rank)) {
    shape += (shape.empty() ? "" : "x") + std::to_string(size);
  }
  return chosen.find("," + shape + ",") != std::string::npos;
}

}  // namespace

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
dnnl_status_t dnnl_primitive_execute(const_dnnl_primitive_t primitive, dnnl_stream_t stream,
                                     int count, const dnnl_exec_arg_t* arguments) {
  static auto* const execute = reinterpret_cast<decltype(dnnl_primitive_execute)*>(
      dlsym(RTLD_NEXT, "dnnl_primitive_execute"));
  static const double slowdown = std::strtod(variable("SLOW_BY").c_str(), nullptr);
  const bool is_slow = is_chosen(primitive);
  static const std::string signal = variable("SLOW_SIGNAL");
  static const bool harms_others = !variable("SLOW_HARMS_OTHERS").empty();
  static bool has_run = false;
  has_run |= is_slow;
  if (has_run && is_slow != harms_others && !signal.empty()) std::raise(std::stoi(signal));
  const layer_bench::WallClock clock;
  const dnnl_status_t status = execute(primitive, stream, count, arguments);
  for (const double end = clock.seconds() * (1 + slowdown); is_slow && clock.seconds() < end;) {
  }
  return status;
}
