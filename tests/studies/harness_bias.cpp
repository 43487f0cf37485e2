// Sets the time of a warm row beside that of a bare loop over the same oneDNN call. The two take
// turns, so that they meet the same noise. It prints a table and asserts nothing: see
// docs/speed.md.
#include <fmt/format.h>

#include <cmath>
#include <iostream>
#include <numeric>

#include "benchmarks/cases/sweep.h"
#include "benchmarks/measure/sampler.h"
#include "layers/cpu/primitives.h"
#include "layers/device_loader.h"
#include "support/statistics.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

constexpr auto kLayers = R"(
layers:
  - {name: relu_tiny, op: relu, input: [1, 16]}
  - {name: bias_1000, op: bias, input: [1, 1000]}
  - {name: batchnorm_14, op: batchnorm, input: [1, 256, 14, 14]}
  - {name: depthwise_14, op: conv, input: [1, 256, 14, 14], channels: 256, groups: 256, kernel: 3, pad: 1}
  - {name: pointwise_14, op: conv, input: [1, 256, 14, 14], channels: 256, kernel: 1}
  - {name: max_pool_56, op: max_pool, input: [1, 256, 56, 56], kernel: 2}
  - {name: conv3x3_14, op: conv, input: [1, 512, 14, 14], channels: 512, kernel: 3, pad: 1}
)";

// Calls oneDNN directly, with a primitive of its own. It borrows operands, since where they lie in
// memory changes a kernel's time by more than the harness could.
class BareLoop {
 public:
  BareLoop(const Op& op, const Binding& binding) {
    const auto found = cpu::describe_primitive(engine_, op, LayoutChoice::kAuto);
    if (!found) throw Unsupported("oneDNN does not run " + op.name());
    const cpu::Primitive& described = *found;
    primitive_ = dnnl::primitive(described.descriptor.get());
    const auto add = [&](int which, const void* data) {
      memories_.emplace_back(described.descriptor.query_md(dnnl::query::exec_arg_md, which),
                             engine_, const_cast<void*>(data));
      arguments_.push_back({which, memories_.back().get()});
    };
    for (std::size_t i = 0; i < binding.inputs.size(); ++i) {
      add(described.inputs[i], binding.inputs[i]);
    }
    add(DNNL_ARG_DST, binding.outputs[0]);
    if (binding.workspace != nullptr) add(DNNL_ARG_SCRATCHPAD, binding.workspace);
  }

  double seconds_each(std::int64_t calls) const {
    const auto count = static_cast<int>(arguments_.size());
    const WallClock clock;
    for (std::int64_t i = 0; i < calls; ++i) {
      dnnl::error::wrap_c_api(
          dnnl_primitive_execute(primitive_.get(), stream_.get(), count, arguments_.data()),
          "execute");
    }
    return clock.seconds() / static_cast<double>(calls);
  }

 private:
  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  dnnl::primitive primitive_;
  std::vector<dnnl::memory> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

void compare_all() {
  constexpr int kRounds = 151;
  constexpr int kLoops = 11;
  constexpr double kLoopSeconds = 0.0005;
  const std::vector<Case> cases = cases_of(
      variants_of({.networks = {{.root = yaml::parse(kLayers, "study"), .default_name = "study"}},
                   .axes = {{"cache", {"warm"}}}}));
  const auto cpu = open_device("cpu", 0);
  const PluginSet no_plugins;
  Sampler sampler(*cpu, cases, no_plugins);
  fmt::print("{:<14}{:>14}{:>14}{:>14}{:>14}\n", "layer", "bare loop ns", "warm row ns",
             "vs median", "vs mean");
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const BareLoop loop(cases[i].op(), sampler.layer_for(i).binding());
    std::vector<double> bare;
    std::vector<double> rows;
    std::vector<double> over_median;
    std::vector<double> over_mean;  // which, unlike a row, counts every interruption
    for (int round = 0; round < kRounds; ++round) {
      rows.push_back(median(sampler.answer({.case_index = i}).samples.device_seconds));
      std::vector<double> loops(kLoops);
      for (double& seconds : loops) {
        seconds = loop.seconds_each(std::llround(std::ceil(kLoopSeconds / rows.back())));
      }
      bare.push_back(median(loops));
      over_median.push_back(rows.back() / bare.back());
      over_mean.push_back(rows.back() * kLoops / std::reduce(loops.begin(), loops.end()));
    }
    fmt::print("{:<14}{:>14.0f}{:>14.0f}{:>+13.1f}%{:>+13.1f}%\n", cases[i].layer->name,
               median(bare) * 1e9, median(rows) * 1e9, 100 * (median(over_median) - 1),
               100 * (median(over_mean) - 1));
  }
}

}  // namespace
}  // namespace layer_bench

int main() {
  try {
    layer_bench::compare_all();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
