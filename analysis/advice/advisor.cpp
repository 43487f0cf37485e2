#include "analysis/advice/advisor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/advice/contender.h"
#include "analysis/advice/framework_terms.h"
#include "analysis/advice/padded_channels.h"
#include "benchmarks/measure/engine_trials.h"
#include "benchmarks/measure/output_check.h"
#include "layers/kernels/conv_as_gemm.h"
#include "support/errors.h"
#include "support/groups.h"
#include "support/terminal.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::size_t kWholeNetworkTrials = 6;  // fusion, two layouts and three precisions

std::vector<DType> dtypes_below(DType dtype, const DeviceDescription& device) {
  using enum DType;
  if (dtype == kFp64) return {kFp32};
  if (dtype == kFp32 && device.has_tensor_cores()) return {kTf32, kFp16, kBf16};
  return dtype == kFp32 || dtype == kTf32 ? std::vector{kFp16, kBf16} : std::vector<DType>();
}

// How far outputs may move when the same sums are rounded in other places.
double rounding_error_of(const Network& network) {
  double error = 1e-3;
  for (const Layer& layer : network.layers) {
    const DType dtype = layer.op->dtype();
    if (dtype == DType::kTf32 || bytes_per_element(dtype) == 2) error = std::max(error, 0.05);
    if (is_8_bit(dtype) && layer.op->cost().macs > 0) error = std::max(error, 0.3);
  }
  return error;
}

bool runs_the_same(const Schedule& one, const Schedule& other) {
  const auto kernels_of = [](const Schedule::Step& step) {
    return step.candidate ? step.candidate->engine() : "";
  };
  const auto signature_of = [](const Layer& layer) { return layer.op->signature(); };
  return std::ranges::equal(one.network->layers, other.network->layers, {}, signature_of,
                            signature_of) &&
         std::ranges::equal(one.steps, other.steps, {}, kernels_of, kernels_of) &&
         std::ranges::equal(one.slots, other.slots, [](const auto& slot, const auto& alike) {
           return slot.is_given || slot.layout.matches(alike.layout);
         });
}

// Leaving a layer out would pass for a saving, and reference code can take minutes.
void check_is_worth_running(const Schedule& now, const Schedule& before) {
  for (const Schedule::Step& step : now.steps) {
    if (!step.refusal.empty() &&
        std::ranges::count(now.steps, step.refusal, &Schedule::Step::refusal) >
            std::ranges::count(before.steps, step.refusal, &Schedule::Step::refusal)) {
      throw Unsupported(step.refusal);
    }
  }
  const auto is_reference = [](const Schedule::Step& step) {
    return step.candidate && step.candidate->is_reference;
  };
  if (std::ranges::count_if(now.steps, is_reference) >
      std::ranges::count_if(before.steps, is_reference)) {
    throw Unsupported("the library has only its slow reference code for some layers");
  }
}

std::string verdict_on(const Saving& saving) {
  if (saving.high < 0) return fmt::format("{:.0f}% slower", -100 * saving.share);
  return fmt::format("within the noise, with a saving of {:.1f}% to {:.1f}%", 100 * saving.low,
                     100 * saving.high);
}

// A way to run the whole network.
struct Change {
  std::string kind;
  std::string option;
  Value value;
  std::string text;
};

// Layers that do the same work, and the engine that did it fastest alone.
struct EngineChoice {
  std::vector<std::string> layers;
  std::string engine;
  std::string favourite;
};

class Advisor {
 public:
  Advisor(Device& device, const AdviceRequest& request)
      : device_(device),
        request_(request),
        sweep_(request.sweep),
        given_(scheduled(sweep_)),
        values_(given_.read_values ? given_.read_values() : StoredValues()),
        compared_(tensors_to_compare(*given_.schedule)),
        current_(contender(given_)),
        right_(current_->tensors()) {}

  AdviceList run() && {
    if (!given_.settings.fuse) {
      try_best_of({{"fuse", "fuse", true,
                    "Fuse each conv and dense layer with the bias, batch norm, activation and "
                    "residual add that follow it, and make one kernel of each activation, norm and "
                    "attention that is in pieces."}});
    }
    std::vector<Change> layouts;
    for (const std::string layout : {"nchw", "nhwc", "auto"}) {
      if (layout != name_of(given_.settings.layout)) {
        layouts.push_back({"layout", "layout", layout,
                           "Use the layout " + layout + "; its conversions are counted."});
      }
    }
    try_best_of(layouts);
    std::vector<Change> precisions;
    for (const DType dtype : dtypes_below(given_.network->dtype, device_.description())) {
      precisions.push_back(
          {"precision", "dtype", name_of(dtype), "Run in " + name_of(dtype) + "."});
    }
    try_best_of(precisions);
    try_engines();
    run_with_advice();
    try_channels();
    progress_.clear();
    return list_;
  }

 private:
  LoadedVariant scheduled(const Sweep& sweep) const {
    LoadedVariant variant = variants_of(sweep).front();
    variant.schedule = schedule_of(variant, device_.planner());
    return variant;
  }

  std::unique_ptr<Contender> contender(const LoadedVariant& variant) {
    progress_.show("trying " + variant.name());
    return std::make_unique<Contender>(device_, variant, values_, compared_);
  }

  // Throws WrongOutput if its outputs are not those of the network as it was given.
  std::unique_ptr<Contender> verified_contender(const LoadedVariant& variant,
                                                double allowed_error) {
    std::unique_ptr<Contender> next = contender(variant);
    const double error = next->error_against(right_);
    if (std::isnan(error)) throw WrongOutput("its outputs are not finite");
    if (error > allowed_error) {
      throw WrongOutput(fmt::format("its outputs are off by {:.2g}", error));
    }
    return next;
  }

  double allowed_error() const {
    return request_.largest_error + rounding_error_of(*current_->variant().network);
  }

  std::string command_for(const LoadedVariant& variant) const {
    std::vector<std::string> words = request_.command_start;
    words.insert(words.begin() + 1, "profile");
    words.insert(words.end(), variant.arguments.begin(), variant.arguments.end());
    for (const auto& [layer, engine] : variant.engines) {
      words.push_back("--engine=" + layer + "=" + engine);
    }
    return shell_command(words);
  }

  // Notes why, if `attempt` cannot be run or is wrong.
  void run_trial(const std::string& what, const std::function<void()>& attempt) {
    const std::size_t trial = trials_++;
    std::string failure = value_of(request_.crashed_trials, std::to_string(trial)).text();
    request_.announce({trial});
    try {
      if (failure.empty()) attempt();
    } catch (const std::runtime_error& error) {
      device_.synchronize();  // throws if that broke the device
      failure = error.what();
    }
    request_.announce({});
    if (!failure.empty()) list_.not_advised.push_back(what + ": " + failure + ".");
  }

  Sweep sweep_with(const Change& change) const {
    Sweep sweep = sweep_;
    sweep.set(change.option, {change.value});
    return sweep;
  }

  std::optional<Advice> try_change(const Change& change) {
    const std::string option = change.value == true
                                   ? "--" + change.option
                                   : "--" + change.option + " " + change.value.text();
    const bool loses_digits = change.kind == "precision";
    std::optional<Advice> advice;
    run_trial(option, [&] {
      const LoadedVariant variant = scheduled(sweep_with(change));
      if (runs_the_same(*variant.schedule, current_->schedule())) return;
      check_is_worth_running(*variant.schedule, current_->schedule());
      if (loses_digits && right_.empty()) throw Unsupported("no output shows what it would lose");
      const auto next = verified_contender(variant, loses_digits ? HUGE_VAL : allowed_error());
      const Saving saving = Race(current_->end_to_end(), next->end_to_end(), request_.race_seconds)
                                .settle(kWholeNetworkTrials, 0, remaining_);
      if (!saving.is_real) {
        return list_.not_advised.push_back(option + ": " + verdict_on(saving * (1 / remaining_)) +
                                           ".");
      }
      const double error = next->error_against(right_);
      advice = {change.kind, change.text, {}, saving, error, false, command_for(variant)};
      advice->text += in_terms_of(given_.network->framework, change.kind,
                                  change.value == true ? "" : change.value.text());
      if (loses_digits) {
        advice->text += fmt::format(" The outputs move by {:.2g} of their size.", error);
      }
    });
    return advice;
  }

  // The changes exclude each other, so only one is applied.
  void try_best_of(const std::vector<Change>& changes) {
    const Change* best = nullptr;
    std::size_t its_place = 0;
    for (const Change& change : changes) {
      const std::optional<Advice> advice = try_change(change);
      if (!advice) continue;
      const bool is_allowed = change.kind != "precision" || advice->error <= request_.largest_error;
      if (is_allowed &&
          (best == nullptr || advice->saving.share > list_.advice[its_place].saving.share)) {
        best = &change;
        its_place = list_.advice.size();
      }
      list_.advice.push_back(*advice);
      // Two digits round by up to 5%.
      if (!is_allowed) {
        list_.advice.back().text +=
            fmt::format(" --max-error {:.2g} would apply it.", 1.1 * advice->error.value_or(0));
      }
    }
    if (best == nullptr) return;
    list_.advice[its_place].is_applied = true;
    remaining_ -= list_.advice[its_place].saving.share;
    go_on_with(sweep_with(*best));
  }

  void go_on_with(Sweep sweep) {
    sweep_ = std::move(sweep);
    current_.reset();
    current_ = contender(scheduled(sweep_));
  }

  std::vector<EngineChoice> fastest_engines_alone() const {
    const auto variant = std::make_shared<const LoadedVariant>(current_->variant());
    Groups<std::vector<Case>> alike;
    for (const Layer& layer : variant->network->layers) {
      const Case each(variant, layer);
      alike[each.kernel_key()].push_back(each);
    }
    LayerCache layers(device_);
    EngineTrials trials(device_, layers);
    std::vector<EngineChoice> choices;
    for (const auto& [key, cases] : alike) {
      if (layers.engines_for(cases[0]).size() < 2) continue;
      progress_.show("trying the engines of " + cases[0].layer->name);
      const std::vector<Trial>& tried = trials.of(cases[0], {});
      const Trial* winner = winner_of(tried);
      if (winner == nullptr || winner == tried.data()) continue;
      choices.push_back({.engine = winner->engine, .favourite = tried[0].engine});
      for (const Case& each : cases) choices.back().layers.push_back(each.layer->name);
    }
    return choices;
  }

  static Sweep with_engines(Sweep sweep, std::span<const EngineChoice> choices) {
    for (const EngineChoice& choice : choices) {
      for (const std::string& layer : choice.layers) sweep.base.engines[layer] = choice.engine;
    }
    return sweep;
  }

  // An engine that won alone must win again in the network, so that its luck is not taken for a
  // saving.
  std::vector<EngineChoice> confirmed_in_network(const std::vector<EngineChoice>& choices) {
    const auto next = verified_contender(scheduled(with_engines(sweep_, choices)), allowed_error());
    std::vector<std::vector<std::string>> groups;
    for (const EngineChoice& choice : choices) groups.push_back(choice.layers);
    Race race(current_->by_layers(groups), next->by_layers(groups), request_.race_seconds);
    std::vector<EngineChoice> confirmed;
    double saved = 0;
    for (std::size_t part = 1; const EngineChoice& choice : choices) {
      const double share = remaining_ * race.times(part).old_seconds / race.times().old_seconds;
      const Saving saving = race.settle(choices.size(), part++, share);
      if (!saving.is_real) continue;
      const bool is_gemm = choice.engine.starts_with(kAsGemm);
      const bool has_a_switch = is_gemm || choice.engine.starts_with("cudnn");
      list_.advice.push_back(
          {.kind = is_gemm ? "gemm" : "engine",
           .text =
               fmt::format("Run {} {} {}, in place of {}.", layers_text(choice.layers),
                           is_gemm ? "as a matrix product, on" : "on", choice.engine,
                           choice.favourite) +
               (has_a_switch ? in_terms_of(given_.network->framework, is_gemm ? "gemm" : "engine")
                             : ""),
           .layers = choice.layers,
           .saving = saving,
           .is_applied = true,
           .command = command_for(variants_of(with_engines(sweep_, {&choice, 1})).front())});
      saved += saving.share;
      confirmed.push_back(choice);
    }
    remaining_ -= saved;
    return confirmed;
  }

  void try_engines() {
    std::vector<EngineChoice> confirmed;
    run_trial("Other engines", [&] {
      const std::vector<EngineChoice> choices = fastest_engines_alone();
      if (!choices.empty()) confirmed = confirmed_in_network(choices);
      list_.not_advised.push_back(
          fmt::format("Other engines{}: none is clearly faster than the library's choice.",
                      confirmed.empty() ? "" : " for the other layers"));
    });
    if (!confirmed.empty()) go_on_with(with_engines(sweep_, confirmed));
  }

  void run_with_advice() {
    list_.variant = given_.name();
    list_.left_out = std::ranges::count_if(given_.schedule->steps,
                                           [](const auto& step) { return !step.refusal.empty(); });
    list_.error = current_->error_against(right_);
    const bool has_changed = std::ranges::any_of(list_.advice, &Advice::is_applied);
    const std::unique_ptr<Contender> as_given = has_changed ? contender(given_) : nullptr;
    list_.seconds = Race((has_changed ? as_given : current_)->end_to_end(), current_->end_to_end(),
                         2 * request_.race_seconds)
                        .times();
    if (has_changed) list_.command = command_for(current_->variant());
  }

  void try_channels() {
    progress_.show("trying padded channels");
    run_trial("Padded channels", [&] {
      std::map<std::string, double> shares = current_->layer_shares();
      for (auto& [layer, share] : shares) share *= remaining_;
      const AdviceList padding =
          try_padded_channels(device_, current_->variant(), shares, request_.command_start);
      std::ranges::copy(padding.advice, std::back_inserter(list_.advice));
      std::ranges::copy(padding.not_advised, std::back_inserter(list_.not_advised));
    });
  }

  Device& device_;
  const AdviceRequest& request_;
  mutable ProgressBar progress_ = progress_on_stderr();
  Sweep sweep_;  // with what has been applied
  LoadedVariant given_;
  GivenValues values_;
  std::vector<std::string> compared_;
  std::unique_ptr<Contender> current_;
  std::map<std::string, HostTensor>
      right_;             // the compared tensors, as the given network makes them
  double remaining_ = 1;  // of its time, by the savings applied so far
  std::size_t trials_ = 0;
  AdviceList list_;
};

}  // namespace

AdviceList advise(Device& device, const AdviceRequest& request) {
  return Advisor(device, request).run();
}

}  // namespace layer_bench
