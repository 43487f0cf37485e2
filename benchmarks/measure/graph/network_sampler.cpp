#include "benchmarks/measure/graph/network_sampler.h"

#include <algorithm>
#include <cmath>

#include "benchmarks/measure/machine_probes.h"
#include "results/totals.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

struct NetworkSamples {
  Samples end_to_end;
  Samples as_graph;
  std::vector<Samples> layers;  // of each step
};

// A layer's time is known well enough only long after the network's is.
StoppingRule rule_for(const BoundNetwork& network, StoppingRule rule) {
  constexpr double kSlicesOfANetwork = 20;
  constexpr double kFewestRounds = 9;
  constexpr double kEnoughRounds = 300;
  if (rule.launches > 0 || rule.slice_seconds == 0) return rule;
  rule.slice_seconds *= kSlicesOfANetwork;
  const double seconds = network.device().time_to_finish(network.whole()).device_seconds;
  rule.fewest_samples =
      std::llround(std::clamp(rule.slice_seconds / seconds, kFewestRounds, kEnoughRounds));
  return rule;
}

// One layer's laps, of `calls` launches each, in samples of as many as the clock's tick calls for.
Samples samples_of_laps(std::span<const Timing> laps, std::int64_t calls, double tick_seconds) {
  const double lap_tick = tick_seconds * static_cast<double>(calls);
  const auto readings = static_cast<std::size_t>(
      readings_per_sample(std::ranges::min(laps, {}, &Timing::device_seconds), lap_tick,
                          std::ssize(laps) / StoppingRule().fewest_samples));
  Samples samples;
  for (std::size_t first = 0; first < laps.size(); first += readings) {
    const auto some = laps.subspan(first, std::min(readings, laps.size() - first));
    samples.add(some, calls * std::ssize(some), lap_tick);
  }
  return samples;
}

// Each round times the network in each way, so that a change in the machine's speed hits all alike.
NetworkSamples take_rounds(const BoundNetwork& network, const Kernel& graph, bool is_cold,
                           const StoppingRule& rule) {
  const auto prepare = [&] {
    if (is_cold) network.evict();
  };
  const auto time_whole = [&](const Kernel& kernel) {
    prepare();
    return network.device().time_to_finish(kernel);
  };
  std::vector<std::vector<Timing>> laps;
  std::vector<Timing> as_graph;
  const auto round = [&](std::int64_t /*launches*/, double phase) {
    prepare();
    laps.push_back(network.time_each(phase));
    if (graph) as_graph.push_back(time_whole(graph));
    return time_whole(network.whole());
  };
  NetworkSamples samples{.end_to_end = take_samples({.stopwatch = round}, rule_for(network, rule)),
                         .layers = std::vector<Samples>(network.schedule().steps.size())};
  // The rounds before these were to warm up.
  const std::size_t first_round = laps.size() - samples.end_to_end.device_seconds.size();
  for (std::size_t i = first_round; i < as_graph.size(); ++i) {
    samples.as_graph.add({&as_graph[i], 1}, 1);
  }
  for (std::size_t place = 0; const std::size_t step : network.running_steps()) {
    std::vector<Timing> own;
    for (std::size_t i = first_round; i < laps.size(); ++i) own.push_back(laps[i][place]);
    samples.layers[step] =
        samples_of_laps(own, network.schedule().layer(step).calls, network.device().tick_seconds());
    ++place;
  }
  return samples;
}

MemoryUse memory_at(std::size_t step, const BoundNetwork& network) {
  const Schedule& schedule = network.schedule();
  MemoryUse memory{.bytes_in_use = network.memory().bytes_in_use[step]};
  for (const std::size_t slot : schedule.steps[step].outputs) {
    memory.output_bytes += schedule.slots[slot].layout.bytes;
  }
  for (const std::size_t slot : schedule.steps[step].inputs) {
    const Schedule::Slot& input = schedule.slots[slot];
    if (input.tensor.role != Role::kData) memory.weight_bytes += input.layout.bytes;
  }
  return memory;
}

EndToEnd end_to_end_of(const LoadedVariant& loaded, const BoundNetwork& network,
                       const NetworkSamples& samples, const std::vector<Answer>& answers) {
  const Variant variant = loaded.stored({});
  const auto sum = [&](const auto& seconds_of) -> std::optional<double> {
    const Total total = total_of(variant, [&](const Member& member) -> LayerTime {
      const std::size_t step = &member - variant.layers.data();
      const auto& context = answers[step].in_context;
      return {.seconds = context ? seconds_of(step, *context) : std::nullopt};
    });
    return total.layers == 0 ? std::nullopt : std::optional(total.seconds);
  };
  const std::vector<double>& as_graph = samples.as_graph.device_seconds;
  return {.variant = variant.name,
          .seconds = median(samples.end_to_end.device_seconds),
          .noise = median_noise(samples.end_to_end.device_seconds),
          .host_seconds = median(samples.end_to_end.host_seconds),
          .graph_seconds = as_graph.empty() ? std::nullopt : std::optional(median(as_graph)),
          .layers_seconds = sum([&](std::size_t step, const InContext& /*context*/) {
            return std::optional(median(samples.layers[step].device_seconds));
          }),
          .alone_seconds = sum(
              [](std::size_t /*step*/, const InContext& context) { return context.alone_seconds; }),
          .memory_bytes = network.memory().placement.bytes + network.bytes_of_further_copies(),
          .weight_bytes = network.memory().given_bytes + network.bytes_of_further_copies(),
          .left_out = std::ranges::count(answers, Outcome::kSkipped, &Answer::outcome)};
}

}  // namespace

NetworkSampler::Bound::Bound(Device& device, const LoadedVariant& of,
                             const std::shared_ptr<const Schedule>& schedule)
    : variant(&of), network(device, schedule) {
  GivenValues values(of.read_values ? of.read_values() : StoredValues());
  check = check_network(network, values);
  has_stored_weights = values.were_weights_stored();
  check_results(network, check, network.whole());
  try {
    graph = device.capture(network.whole());
  } catch (const std::runtime_error& error) {
    device.synchronize();  // throws if that broke the device
    why_no_graph = std::string("it cannot run as a CUDA graph: ") + error.what();
  }
  if (graph) check_results(network, check, graph);
}

Answer NetworkSampler::Bound::answer_for(std::size_t step) const {
  const Schedule::Step& planned = network.schedule().steps[step];
  if (planned.candidate) return answer_about(*planned.candidate);
  return {.outcome = planned.refusal.empty() ? Outcome::kMeasured : Outcome::kSkipped};
}

Answer NetworkSampler::answer(const Case& wanted, const Request& request, MachineProbes* probes) {
  const Schedule& schedule = *wanted.variant->schedule;
  const std::size_t step = wanted.index();
  if (!schedule.steps[step].candidate) throw Unsupported(schedule.steps[step].refusal);

  Progress& progress = progress_[wanted.variant.get()];
  progress.layers.resize(schedule.steps.size());
  std::size_t& given = progress.layers[step].answers_given;
  if (given == progress.measurements.size() && !progress.failure) {
    try {
      progress.measurements.push_back(measure(wanted, request, probes, progress));
    } catch (const std::exception&) {
      progress.failure = std::current_exception();
    }
  }
  if (given == progress.measurements.size()) std::rethrow_exception(progress.failure);
  return std::move(progress.measurements[given++][step]);
}

void NetworkSampler::choose_engines(const Case& wanted, const StoppingRule& rule,
                                    Progress& progress) {
  progress.engines = wanted.variant->engines;
  progress.schedule = wanted.variant->schedule;
  if (wanted.variant->settings.algo != Algo::kBest) return;
  for (std::size_t step = 0; step < progress.layers.size(); ++step) {
    const Layer& layer = progress.schedule->layer(step);
    if (progress.engines.contains(layer.name) || layer.op->is_view()) continue;
    const std::vector<Trial>& trials = progress.layers[step].trials =
        trials_->of({wanted.variant, layer}, rule);
    const Trial* winner = winner_of(trials);
    if (winner != nullptr && winner != trials.data()) progress.engines[layer.name] = winner->engine;
  }
  reschedule(*wanted.variant, progress);
}

// The engines on trial need the same conversions, so the steps stay the same.
void NetworkSampler::reschedule(const LoadedVariant& variant, Progress& progress) {
  trials_->release();
  LoadedVariant tuned = variant;
  tuned.network = progress.schedule->source;
  tuned.engines = progress.engines;
  progress.schedule = schedule_of(tuned, device_->planner());
}

// A layer whose launch fails gets its next engine, unless the user has named that one.
void NetworkSampler::bind(const Case& wanted, Progress& progress) {
  while (bound_ == nullptr) {
    try {
      bound_ = std::make_unique<Bound>(*device_, *wanted.variant, progress.schedule);
    } catch (const LaunchFailure& failure) {
      const Layer& layer = progress.schedule->layer(failure.step());
      const auto& failed = progress.schedule->steps[failure.step()].candidate;
      if (!failed || wanted.variant->engines.contains(layer.name) || !still_works(*device_)) throw;
      LayerProgress& found = progress.layers[failure.step()];
      if (found.fallback.empty()) found.fallback = could_not_run(failed->engine(), failure.what());
      found.failed_engines.push_back(failed->engine());
      const std::string next =
          trials_->first_that_runs({wanted.variant, layer}, found.failed_engines);
      if (next.empty()) throw;
      progress.engines[layer.name] = next;
      reschedule(*wanted.variant, progress);
    }
  }
}

// In order, so that each layer is launched again on its real inputs, before their memory is reused.
void NetworkSampler::look_at_each_layer(const StoppingRule& rule, Progress& progress) const {
  const BoundNetwork& network = bound_->network;
  std::map<std::size_t, std::string> case_names;
  for (const Case& each : cases_) {
    if (each.variant.get() == bound_->variant) case_names[each.index()] = each.name;
  }
  std::map<std::string, double> seconds_of_work;
  for (const std::size_t step : network.running_steps()) {
    const Layer& layer = network.schedule().layer(step);
    const Kernel& kernel = network.kernel(step);
    kernel();
    SampledKernel alone = sampled(*device_, kernel);
    alone.evict = [&] { network.evict(step); };
    const Answer planned = bound_->answer_for(step);
    const auto [seconds, is_new] = seconds_of_work.try_emplace(
        layer.op->signature() + planned.layout + join(planned.kernels, "+"));
    if (is_new) {
      seconds->second =
          median(take_samples(alone, rule.launches == 1 ? rule : StoppingRule()).device_seconds);
    }
    progress.layers[step].alone_seconds = seconds->second;

    if (!case_names.contains(step)) continue;
    const Device::Annotation annotation = device_->annotate(case_names[step]);
    const auto wait = [&] { device_->synchronize(); };
    const auto prepare = [&] {
      alone.evict();
      wait();
    };
    progress.layers[step].readings = plugins_().collect(
        *layer.op,
        {case_names[step], prepare, kernel, wait, math_type_of(*layer.op, planned.activations)});
  }
  progress.has_counters = true;
}

std::vector<Answer> NetworkSampler::measure(const Case& wanted, const Request& request,
                                            MachineProbes* probes, Progress& progress) {
  const LoadedVariant& variant = *wanted.variant;
  const Device::Annotation annotation = device_->annotate(variant.name());
  if (bound_ == nullptr || bound_->variant != &variant) {
    bound_.reset();
    if (progress.schedule == nullptr) choose_engines(wanted, request.rule, progress);
    bind(wanted, progress);
  }
  const BoundNetwork& network = bound_->network;
  const CrowdingWatch watch;
  const NetworkSamples samples =
      take_rounds(network, bound_->graph, variant.settings.cache == CacheMode::kCold, request.rule);
  const bool was_crowded = device_->description().is_host() && watch.was_crowded();
  const std::optional<PerProbe> probed =
      probes == nullptr ? std::nullopt : std::optional(probes->take());
  if (request.wants_counters && !progress.has_counters) look_at_each_layer(request.rule, progress);

  std::vector<Answer> answers(progress.layers.size());
  for (std::size_t step = 0; step < answers.size(); ++step) {
    Answer& answer = answers[step] = bound_->answer_for(step);
    if (!network.schedule().steps[step].candidate) continue;
    const LayerProgress& found = progress.layers[step];
    const LayerCheck& check = bound_->check.layers[step];
    if (!check.error.empty()) answer = {.outcome = Outcome::kFailed, .message = check.error};
    answer.trials = found.trials;
    if (!found.fallback.empty()) answer.fallback = found.fallback;
    answer.samples = samples.layers[step];
    answer.was_crowded = was_crowded;
    if (probed) {
      answer.visits.push_back({median(answer.samples.device_seconds), probed, was_crowded});
    }
    answer.readings = found.readings;
    std::ranges::remove_copy(std::array{check.warning, bound_->why_no_graph},
                             std::back_inserter(answer.readings.warnings), std::string());
    answer.in_context = {memory_at(step, network), found.alone_seconds, check.output_rms};
  }
  EndToEnd end_to_end = end_to_end_of(variant, network, samples, answers);
  end_to_end.weights = bound_->has_stored_weights ? "stored" : "generated";
  end_to_end.verified = bound_->check.error().empty();
  for (Answer& answer : answers) {
    if (answer.in_context) answer.in_context->end_to_end = end_to_end;
  }
  return answers;
}

}  // namespace layer_bench
