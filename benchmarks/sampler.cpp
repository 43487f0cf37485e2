#include "benchmarks/sampler.h"

#include "benchmarks/crowding.h"
#include "layers/statistics.h"

namespace layer_bench {
namespace {

SampledKernel sampled(Device& device, const Kernel& kernel) {
  // A GPU's queue must hold a whole batch before any of it starts.
  const bool queues_launches = device.description().kind == DeviceKind::kCuda;
  return {.stopwatch = device.stopwatch(kernel), .largest_batch = queues_launches ? 32 : 4096};
}

// After a fault such as an illegal address, every call to a GPU fails until the process ends.
bool still_works(Device& device) {
  try {
    device.synchronize();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

}  // namespace

Answer Sampler::answer(const Request& request) {
  if (!breakdown_.empty()) return {.outcome = Outcome::kFailed, .message = breakdown_};
  try {
    return measure(request);
  } catch (const Unsupported& reason) {
    return {.outcome = Outcome::kSkipped, .message = reason.what()};
  } catch (const std::exception& error) {
    if (!still_works(*device_)) {
      breakdown_ = "not run: the device has been unusable since " +
                   cases_[request.case_index].name + " failed";
    }
    return {.outcome = Outcome::kFailed, .message = error.what()};
  }
}

Answer Sampler::measure(const Request& request) {
  const Case& wanted = cases_[request.case_index];
  const BoundLayer& layer = layer_for(request.case_index);
  SampledKernel kernel = sampled(*device_, layer.kernel());
  if (wanted.variant->cache == CacheMode::kCold) kernel.evict = [&] { layer.evict(); };

  const Candidate& candidate = layer.candidate();
  const CrowdingWatch watch;
  Answer answer{.kernels = candidate.kernels,
                .layout = candidate.outputs.front().name,
                .workspace_bytes = candidate.workspace_bytes,
                .is_reference = candidate.is_reference,
                .is_transform = candidate.is_transform,
                .samples = take_samples(kernel, request.rule)};
  answer.was_crowded = device_->description().threads > 0 && watch.was_crowded();
  const auto prepare = [&] {
    if (kernel.evict) kernel.evict();
    device_->synchronize();
  };
  const auto launch = [&] {
    layer.kernel()();
    device_->synchronize();
  };
  answer.readings = plugins_->collect(
      wanted.op(), {.case_name = wanted.name, .prepare = prepare, .launch = launch});
  return answer;
}

double measure_launch_seconds(Device& device) {
  const Kernel nothing = device.empty_kernel();
  nothing();
  device.synchronize();
  return median(take_samples(sampled(device, nothing), {}).device_seconds);
}

}  // namespace layer_bench
