#include "benchmarks/runner/worker_pool.h"

#include <fmt/format.h>

#include <set>

#include "benchmarks/cases/lists.h"
#include "benchmarks/runner/options.h"
#include "benchmarks/runner/run_context.h"
#include "layers/device_loader.h"

namespace layer_bench {

std::vector<std::string> devices_of(const RunOptions& options) {
  std::vector<std::string> devices = split_lists("--device", {options.device});
  if (devices.size() == 1) return devices;
  std::set<int> ordinals;
  for (std::string& device : devices) {
    const std::optional<int> ordinal = gpu_ordinal(device);
    if (!ordinal) {
      throw InputError("--device takes a list only of GPUs, such as cuda:0,cuda:1, and not of '" +
                       device + "'");
    }
    device = fmt::format("cuda:{}", *ordinal);
    if (!ordinals.insert(*ordinal).second) throw InputError("--device names " + device + " twice");
  }
  return devices;
}

WorkerPool::WorkerPool(const RunOptions& options)
    : devices_(devices_of(options)),
      words_(options.command),
      patience_seconds_(case_timeout_seconds(options)),
      counts_networks_(options.profile.is_on && options.counters != "off") {
  for (const std::string& device : devices_) {
    workers_.emplace_back(WorkerCommand::of_self(words_, device, patience_seconds_)).device =
        device;
  }
}

// Its later processes must not turn from a GPU that has gone to the CPU, nor find other peaks.
Manifest WorkerPool::manifest_of(Worker& worker) {
  Manifest manifest = worker.manifest();
  const Value device = value_of(manifest.context, "device");
  const std::string name = device["kind"] == "cpu" ? "cpu" : "cuda:" + device["ordinal"].text();

  std::vector<std::string> words = words_;
  std::erase(words, "--probe-peaks");
  WorkerCommand command = WorkerCommand::of_self(words, name, patience_seconds_);
  // CUPTI stays attached to a process, and slows its launches. So each network is timed in a new
  // one.
  command.restarts_always = counts_networks_ && name != "cpu";
  worker.set_command(std::move(command));
  return manifest;
}

Manifest WorkerPool::manifest() {
  Manifest manifest = manifest_of(workers_.front());
  if (workers_.size() == 1) return manifest;
  Record& context = manifest.context;
  List described = pick_fields(context, {"device"});
  for (std::size_t i = 1; i < workers_.size(); ++i) {
    const Record other = manifest_of(workers_[i]).context;
    const std::vector<std::string> changes =
        changed_fields(run_settings_of(context), run_settings_of(other));
    if (!changes.empty()) {
      throw InputError(
          fmt::format("{} and {} are not alike ({}), so their times cannot make one run",
                      devices_.front(), devices_[i], join(changes, "; ")));
    }
    described.push_back(value_of(other, "device"));
  }
  context.emplace_back("devices", described);
  manifest.banner += "They are spread over " + join(devices_, ", ") + "\n";
  return manifest;
}

// The process ends, so that the network's memory is free for measuring.
void WorkerPool::save_tensors() {
  workers_.front().must_answer("tensors", {});
  workers_.front().stop();
}

std::vector<Executor*> WorkerPool::executors() {
  std::vector<Executor*> all;
  for (Worker& worker : workers_) all.push_back(&worker);
  return all;
}

}  // namespace layer_bench
