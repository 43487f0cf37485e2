#include "benchmarks/measure/sampler.h"

#include "benchmarks/kernels/audit.h"
#include "benchmarks/kernels/speedup.h"
#include "benchmarks/measure/machine_probes.h"
#include "counters/metrics.h"
#include "support/statistics.h"

namespace layer_bench {

Answer Sampler::answer(const Request& request) {
  if (!breakdown_.empty()) {
    return {.outcome = Outcome::kFailed, .message = breakdown_, .was_not_run = true};
  }
  trials_.pass_over(request.faulty_engines);
  const auto break_down = [&] {
    breakdown_ = "not run: the device has been unusable since " + cases_[request.case_index].name +
                 " failed";
  };
  try {
    Answer found = measure(request);
    if (request.wants_probes && device_->description().is_host()) {
      found.conditions = probes_->conditions();
    }
    return found;
  } catch (const FaultyEngine& fault) {
    break_down();
    return {.outcome = Outcome::kFailed,
            .message = breakdown_,
            .was_not_run = true,
            .faulty_engines = {{fault.key(), fault.what()}}};
  } catch (const Unsupported& reason) {
    return {.outcome = Outcome::kSkipped, .message = reason.what()};
  } catch (const std::exception& error) {
    if (!still_works(*device_)) break_down();
    return {.outcome = Outcome::kFailed, .message = error.what()};
  }
}

Answer Sampler::measure(const Request& request) {
  const Case& wanted = cases_[request.case_index];
  if (request.wants_probes && probes_ == nullptr) {
    probes_ = std::make_unique<MachineProbes>(*device_);
  }
  MachineProbes* probes = request.wants_probes ? probes_.get() : nullptr;
  if (wanted.variant->settings.profile) return networks_.answer(wanted, request, probes);

  const Device::Annotation annotation = device_->annotate(wanted.name);
  const std::int64_t earlier_misses = layers_.misses();
  std::vector<Trial> trials;
  if (wanted.variant->settings.algo == Algo::kBest && wanted.user_kernel == nullptr) {
    trials = trials_.of(wanted, request.rule);
  }
  const Trial* winner = winner_of(trials);
  const BoundLayer& layer = layers_.layer_for(
      wanted, winner == nullptr ? wanted.engine : winner->engine, request.stays_bound);
  const SampledKernel kernel = layer.sampled(wanted.variant->settings.cache == CacheMode::kCold);
  Answer answer = answer_about(layer.candidate());
  answer.trials = trials;
  answer.bound_bytes = layer.bytes();
  answer.was_just_bound = layers_.misses() > earlier_misses;
  if (winner != nullptr) answer.build_seconds = winner->build_seconds;

  const CrowdingWatch watch;
  answer.samples = take_samples(kernel, request.rule);
  answer.seconds_of_a_sample =
      watch.seconds() / static_cast<double>(answer.samples.device_seconds.size());
  answer.was_crowded = device_->description().is_host() && watch.was_crowded();
  if (probes != nullptr) {
    answer.visits.push_back({.seconds = median(answer.samples.device_seconds),
                             .probes = probes->recent(),
                             .was_crowded = answer.was_crowded});
  }
  if (!request.wants_counters) return answer;
  const auto prepare = [&] {
    if (kernel.evict) kernel.evict();
    device_->synchronize();
  };
  answer.readings = plugins_().collect(
      wanted.op(), {.case_name = wanted.name,
                    .prepare = prepare,
                    .launch = layer.kernel(),
                    .wait = [&] { device_->synchronize(); },
                    .math_type = math_type_of(wanted.op(), layer.candidate().activations)});
  device_->synchronize();  // a fault that a plugin passed over must not fall on the next case
  if (wanted.user_kernel != nullptr && !request.is_dry_run) {
    add_speedup(wanted, *layers_.latest(), answer.readings);
  }
  return answer;
}

void Sampler::add_speedup(const Case& wanted, const BoundLayer& users, Readings& readings) {
  if (const auto doubt = audit_timed_launches(*device_, wanted.op(), users)) {
    readings.warnings.push_back(*doubt);
  }
  const Kernel& nothing = users.user_launch().launch_nothing;
  if (nothing && device_->description().is_host()) {
    const Samples calls = take_samples(sampled(*device_, nothing), {.warm_up_seconds = 1e-4});
    readings.layer[metrics::kCallSeconds.name] = {median(calls.device_seconds), Source::kMeasured};
  }
  const Case library = wanted.with_library();
  const Settings& settings = wanted.variant->settings;
  const BoundLayer* rival = nullptr;
  try {
    const Trial* best =
        settings.algo == Algo::kHeuristic ? nullptr : winner_of(trials_.of(library, {}));
    rival = &layers_.layer_for(library, best == nullptr ? "" : best->engine);
  } catch (const FaultyEngine&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (!still_works(*device_)) throw;
    readings.warnings.push_back(
        std::string("there is no speedup, since the library cannot run the layer: ") +
        error.what());
    return;
  }
  const bool is_cold = settings.cache == CacheMode::kCold;
  readings.layer.merge(speedup_in_turns(users.sampled(is_cold), rival->sampled(is_cold)));
}

double measure_launch_seconds(Device& device) {
  const Kernel nothing = device.empty_kernel();
  nothing();
  device.synchronize();
  return median(take_samples(sampled(device, nothing), {}).device_seconds);
}

}  // namespace layer_bench
