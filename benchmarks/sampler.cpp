#include "benchmarks/sampler.h"

#include <limits>

#include "benchmarks/crowding.h"
#include "layers/statistics.h"

namespace layer_bench {
namespace {

SampledKernel sampled(Device& device, const Kernel& kernel) {
  // A GPU's queue must hold a whole batch before any of it starts.
  const bool queues_launches = device.description().kind == DeviceKind::kCuda;
  return {.stopwatch = device.stopwatch(kernel), .largest_batch = queues_launches ? 32 : 4096};
}

SampledKernel sampled(Device& device, const BoundLayer& layer, CacheMode cache) {
  SampledKernel kernel = sampled(device, layer.kernel());
  if (cache == CacheMode::kCold) kernel.evict = [&layer] { layer.evict(); };
  return kernel;
}

// Null if none ran. Another engine must beat the favourite by more than samples usually vary.
const Trial* winner_of(const std::vector<Trial>& trials) {
  constexpr double kFavouritesHandicap = 0.98;
  const Trial* winner = nullptr;
  double to_beat = std::numeric_limits<double>::infinity();
  for (const Trial& trial : trials) {
    if (!trial.seconds || *trial.seconds >= to_beat) continue;
    to_beat = *trial.seconds * (winner == nullptr ? kFavouritesHandicap : 1);
    winner = &trial;
  }
  return winner;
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
      breakdown_ = std::string(kNotRun) + "the device has been unusable since " +
                   cases_[request.case_index].name + " failed";
    }
    return {.outcome = Outcome::kFailed, .message = error.what()};
  }
}

Answer Sampler::measure(const Request& request) {
  const Case& wanted = cases_[request.case_index];
  const Device::Annotation annotation = device_->annotate(wanted.name);
  std::vector<Trial> trials;
  if (wanted.variant->algo == Algo::kBest) trials = trials_for(wanted, request.rule);
  const Trial* winner = winner_of(trials);
  const BoundLayer& layer =
      layers_.layer_for(wanted, winner == nullptr ? wanted.engine : winner->engine);
  const SampledKernel kernel = sampled(*device_, layer, wanted.variant->cache);

  const Candidate& candidate = layer.candidate();
  if (request.wants_probes && probes_ == nullptr) {
    probes_ = std::make_unique<MachineProbes>(*device_);
  }
  const CrowdingWatch watch;
  Answer answer{
      .kernels = candidate.kernels,
      .layout = candidate.outputs.front().name,
      .workspace_bytes = candidate.workspace_bytes,
      .build_seconds = winner == nullptr ? candidate.build_seconds : winner->build_seconds,
      .trials = trials,
      .is_reference = candidate.is_reference,
      .is_transform = candidate.is_transform,
      .samples = take_samples(kernel, request.rule)};
  answer.was_crowded = device_->description().threads > 0 && watch.was_crowded();
  if (request.wants_probes) {
    answer.visits.push_back({.seconds = median(answer.samples.device_seconds),
                             .probes = probes_->take(),
                             .was_crowded = answer.was_crowded});
  }
  if (!request.wants_counters) return answer;
  const auto prepare = [&] {
    if (kernel.evict) kernel.evict();
    device_->synchronize();
  };
  answer.readings = plugins_->collect(wanted.op(), {.case_name = wanted.name,
                                                    .prepare = prepare,
                                                    .launch = layer.kernel(),
                                                    .wait = [&] { device_->synchronize(); }});
  return answer;
}

// The winner is then timed afresh, so that its luck here is not reported as its time.
const std::vector<Trial>& Sampler::trials_for(const Case& wanted, const StoppingRule& rule) {
  const auto [trials, is_new] = trials_.try_emplace(wanted.work_key());
  if (!is_new) return trials->second;
  const StoppingRule brief =
      rule.launches == 1 ? rule : StoppingRule{.slice_seconds = rule.slice_seconds / 2};
  for (const std::string& engine : layers_.engines_for(wanted)) {
    trials->second.push_back(try_engine(wanted, engine, brief));
  }
  return trials->second;
}

Trial Sampler::try_engine(const Case& wanted, const std::string& engine, const StoppingRule& rule) {
  try {
    const BoundLayer& layer = layers_.layer_for(wanted, engine);
    const Samples samples = take_samples(sampled(*device_, layer, wanted.variant->cache), rule);
    return {.engine = engine,
            .seconds = median(samples.device_seconds),
            .workspace_bytes = layer.candidate().workspace_bytes,
            .build_seconds = layer.candidate().build_seconds};
  } catch (const Unsupported& reason) {
    return {.engine = engine, .message = reason.what()};
  } catch (const std::runtime_error& error) {
    device_->synchronize();  // throws if the engine broke the device
    return {.engine = engine, .message = error.what(), .was_wrong = true};
  }
}

double measure_launch_seconds(Device& device) {
  const Kernel nothing = device.empty_kernel();
  nothing();
  device.synchronize();
  return median(take_samples(sampled(device, nothing), {}).device_seconds);
}

}  // namespace layer_bench
