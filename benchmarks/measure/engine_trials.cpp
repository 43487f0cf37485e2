#include "benchmarks/measure/engine_trials.h"

#include <algorithm>
#include <limits>

#include "support/errors.h"

namespace layer_bench {
namespace {

// With so few samples the noise may be unknown, and sampling then lasts five slices.
StoppingRule brief_visit(const StoppingRule& rule) {
  return {.slice_seconds = rule.slice_seconds / 25, .fewest_samples = 2};
}

}  // namespace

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

const std::vector<Trial>& EngineTrials::of(const Case& wanted, const StoppingRule& rule) {
  const auto [trials, is_new] = trials_.try_emplace(wanted.work_key());
  if (!is_new) return trials->second;
  const StoppingRule brief = rule.launches == 1 ? rule : brief_visit(rule);
  for (const std::string& engine : layers_->engines_for(wanted)) {
    trials->second.push_back(try_engine(wanted, engine, brief));
  }
  if (rule.launches != 1) run_off(wanted, brief, trials->second);
  return trials->second;
}

std::string EngineTrials::first_that_runs(const Case& wanted,
                                          const std::vector<std::string>& except) {
  for (const std::string& engine : layers_->engines_for(wanted)) {
    if (std::ranges::count(except, engine) != 0) continue;
    if (try_engine(wanted, engine, {.launches = 1, .warm_up_seconds = 0}).seconds) return engine;
  }
  return "";
}

void EngineTrials::pass_over(const Record& faulty_engines) {
  for (const auto& [key, cause] : faulty_engines) faults_.emplace(key, cause.text());
}

// A machine's speed changes from one trial to the next by more than good engines differ. So those
// near the lead take further turns, and each keeps its best time.
void EngineTrials::run_off(const Case& wanted, const StoppingRule& rule,
                           std::vector<Trial>& trials) {
  std::vector<Trial*> rivals;
  for (Trial& trial : trials) rivals.push_back(&trial);
  for (const double margin : {1.7, 1.3, 1.15, 1.15}) {
    const Trial* leader = winner_of(trials);
    if (leader == nullptr) return;
    std::erase_if(rivals, [&](const Trial* trial) {
      return !trial->seconds || trial->seconds > margin * leader->seconds.value_or(0);
    });
    if (rivals.size() < 2) return;
    std::ranges::reverse(rivals);  // the latest are still bound
    for (Trial* trial : rivals) {
      const Trial again = try_engine(wanted, trial->engine, rule);
      if (again.was_wrong) *trial = again;
      if (again.seconds) trial->seconds = std::min(trial->seconds, again.seconds);
    }
  }
}

Trial EngineTrials::try_engine(const Case& wanted, const std::string& engine,
                               const StoppingRule& rule) {
  const std::string key = wanted.kernel_key() + " " + engine;
  if (const auto fault = faults_.find(key); fault != faults_.end()) {
    return {.engine = engine, .message = fault->second, .was_wrong = true};
  }
  try {
    const BoundLayer& layer = layers_->layer_for(wanted, engine);
    // In a network, the other layers push this one's weights out of the caches.
    const bool is_cold =
        wanted.variant->settings.profile || wanted.variant->settings.cache == CacheMode::kCold;
    const Samples samples = take_samples(layer.sampled(is_cold), rule);
    return {.engine = engine,
            .seconds = std::ranges::min(samples.device_seconds),
            .workspace_bytes = layer.candidate().workspace_bytes,
            .build_seconds = layer.candidate().build_seconds};
  } catch (const Unsupported& reason) {
    return {.engine = engine, .message = reason.what()};
  } catch (const std::runtime_error& error) {
    if (!still_works(*device_)) throw FaultyEngine(key, error.what());
    return {.engine = engine, .message = error.what(), .was_wrong = true};
  }
}

}  // namespace layer_bench
