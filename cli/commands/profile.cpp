#include "cli/commands.h"
#include "support/errors.h"

namespace layer_bench {

ExitStatus profile_command(RunOptions options) {
  const SweepOptions& sweep = options.sweep;
  if (sweep.networks.empty() && sweep.layers.empty() && sweep.sweep.empty()) {
    throw InputError("profile needs a network's name or file, such as vgg19 or model.onnx");
  }
  options.profile.is_on = true;
  return options.is_worker ? worker_command(options) : run_command(options);
}

}  // namespace layer_bench
