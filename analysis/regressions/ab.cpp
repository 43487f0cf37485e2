#include "analysis/regressions/ab.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <random>
#include <regex>

#include "analysis/regressions/ab_side.h"
#include "analysis/regressions/paired_evidence.h"
#include "benchmarks/runner/identity.h"
#include "support/terminal.h"
#include "support/wall_clock.h"

namespace layer_bench {
namespace {

// The pairs of cases that do the same work, and so are timed once.
struct Contest {
  std::vector<CasePair> pairs;
  PairedEvidence evidence;
  bool is_timed_alone = false;  // on its only side, against one second
  bool is_examined = false;
  bool has_counters = false;
  bool is_settled = false;
  std::string obstacle;      // why it cannot be timed, though each side can run it
  double visit_seconds = 0;  // of the latest visit
};

WorkerCommand command_of(const std::string& label, const std::string& line,
                         const AbRequest& request) {
  constexpr double kLeastPatienceSeconds = 120;
  WorkerCommand command = WorkerCommand::in_shell(label, line);
  command.patience_seconds = std::max(kLeastPatienceSeconds, request.max_seconds.value_or(0));
  return command;
}

// The variables that the commands may set.
std::vector<std::string> names_assigned_in(const std::string& commands) {
  const std::regex assignment(R"((?:^|\s)(\w+)=)");
  std::vector<std::string> names;
  for (std::sregex_iterator match(commands.begin(), commands.end(), assignment);
       match != std::sregex_iterator(); ++match) {
    names.push_back((*match)[1]);
  }
  return names;
}

class Alternation {
 public:
  Alternation(const AbRequest& request, AbSides& sides)
      : request_(request), old_(sides.old_side), new_(sides.new_side) {
    for (const CasePair& pair : pairing_.cases) contest_for(pair).pairs.push_back(pair);
    // A network's totals need the times of the layers that only one side has.
    for (const VariantPair& variant : pairing_.variants) {
      if (variant.end_to_end.has_times()) {
        contest_for(variant.end_to_end).pairs.push_back(variant.end_to_end);
      }
      for (const CasePair& layer : variant.layers) {
        if (!variant.new_variant->adds_up ||
            (layer.has_times() && find_contest(layer) != nullptr)) {
          continue;
        }
        for (const CasePair& alone :
             {CasePair{.old_case = layer.old_case}, CasePair{.new_case = layer.new_case}}) {
          if (Contest* contest = find_contest(alone)) contest->is_timed_alone = true;
        }
      }
    }
    tests_ = static_cast<int>(std::ranges::count_if(contests_, [](const Contest& contest) {
      return contest.is_timed_alone || contest.pairs.front().has_times();
    }));
  }

  Comparison run() {
    Comparison comparison{.rules = request_.rules,
                          .old_origin = request_.old_command,
                          .new_origin = request_.new_command,
                          .differences = differences_of_sides(),
                          .part = part_among(old_.summary(), new_.summary()),
                          .subject = subject_of(new_.summary().variants, new_.summary().platform)};
    if (comparison.differences.empty()) {
      std::cerr << "Nothing differs between the sides: the same program, libraries and settings.\n";
    } else {
      std::cerr << "The sides differ in:\n  " << join(comparison.differences, "\n  ") << '\n';
    }
    while (!undecided().empty()) {
      restart();
      reopen_changed_networks();
    }
    progress_.clear();
    comparison.networks = networks();
    for (const Contest& contest : contests_) report(contest, comparison);
    comparison.notes.push_back(fmt::format("{} in {}, {:.0f} s.", counted(tests_, "distinct case"),
                                           counted(restarts_, "restart"), clock_.seconds()));
    comparison.finish();
    if (comparison.count(Verdict::kInconclusive) > 0) comparison.to_settle = {longer_command()};
    return comparison;
  }

 private:
  std::pair<std::string, std::string> works_of(const CasePair& pair) const {
    return {pair.old_case == nullptr ? "" : old_.work_of(*pair.old_case),
            pair.new_case == nullptr ? "" : new_.work_of(*pair.new_case)};
  }

  Contest& contest_for(const CasePair& pair) {
    const auto [place, is_new] = places_.try_emplace(works_of(pair), contests_.size());
    return is_new ? contests_.emplace_back() : contests_[place->second];
  }

  Contest* find_contest(const CasePair& pair) {
    const auto place = places_.find(works_of(pair));
    return place == places_.end() ? nullptr : &contests_[place->second];
  }

  std::vector<NetworkChange> networks() {
    return network_changes(
        pairing_, request_.rules.thresholds,
        [&](const CasePair& pair) -> std::optional<TimeChange> {
          const Contest* contest = find_contest(pair);
          const auto found = contest == nullptr ? std::nullopt : judgement_of(*contest, pair);
          if (!found) return std::nullopt;
          if (contest->is_timed_alone) {
            return TimeChange{found->ratio, found->ratio, 1, found->low / found->ratio,
                              found->high / found->ratio};
          }
          const SlicePair times = contest->evidence.times();
          return TimeChange{times.old_seconds, times.new_seconds, found->ratio, found->low,
                            found->high};
        });
  }

  // Once its layers or their calls have changed, a network's cases may each be settled and leave it
  // open.
  void reopen_changed_networks() {
    for (const NetworkChange& network : networks()) {
      if (network.verdict != Verdict::kInconclusive || !network.has_other_layers ||
          std::isinf(network.sum.high) || network.sum.low == 0) {
        continue;
      }
      for (const CasePair& layer : network.pair->layers) {
        for (const CasePair& pair :
             {layer, CasePair{.old_case = layer.old_case}, CasePair{.new_case = layer.new_case}}) {
          Contest* contest = find_contest(pair);
          if (contest != nullptr && can_be_timed(*contest)) contest->is_settled = false;
        }
      }
    }
  }

  static bool can_be_timed(const Contest& contest) {
    const CasePair& pair = contest.pairs.front();
    const CaseSummary* only = pair.old_case == nullptr ? pair.new_case : pair.old_case;
    return contest.obstacle.empty() &&
           (contest.is_timed_alone ? only->outcome == Outcome::kMeasured : pair.has_times());
  }

  bool is_end_to_end(const Contest& contest) const {
    const CaseSummary* after = contest.pairs.front().new_case;
    return after != nullptr && new_.is_end_to_end(*after);
  }

  std::vector<std::string> differences_of_sides() {
    examine(contests_.front());  // since some libraries load only when they are first used
    const auto names = names_assigned_in(request_.old_command + " " + request_.new_command);
    const auto outline = [](const AbSide& side) {
      Record fields = value_of(side.context(), "versions").fields();
      fields.emplace_back("device", side.summary().platform.text());
      return fields;
    };
    std::vector<std::string> lines = changed_fields(outline(old_), outline(new_));
    for (std::string& line :
         differences(old_.worker().identify(names), new_.worker().identify(names))) {
      lines.push_back(std::move(line));
    }
    const auto changed = std::ranges::count_if(contests_, [&](const Contest& contest) {
      const CaseSummary* before = contest.pairs.front().old_case;
      const CaseSummary* after = contest.pairs.front().new_case;
      return before == nullptr || after == nullptr || old_.work_of(*before) != new_.work_of(*after);
    });
    if (changed > 0 && request_.rules.across.keys.empty()) {
      lines.push_back("layers: " + counted(changed, "distinct case") +
                      " added, removed or changed");
    }
    return lines;
  }

  std::vector<Contest*> undecided() {
    std::vector<Contest*> open;
    for (Contest& contest : contests_) {
      if (!contest.is_settled && !contest.evidence.is_exhausted() && has_time_for(contest)) {
        open.push_back(&contest);
      }
    }
    return open;
  }

  bool has_time_for(const Contest& contest) const {
    return !max_seconds_ || clock_.seconds() + contest.visit_seconds < *max_seconds_;
  }

  void restart() {
    constexpr double kLeastUsualSeconds = 60;
    constexpr double kUsualRestarts = 8;
    std::vector<Contest*> open = undecided();
    std::ranges::shuffle(open, dice_);
    ++restarts_;
    for (Contest* contest : open) {
      if (!has_time_for(*contest)) continue;
      progress_.show(max_seconds_ ? clock_.seconds() / *max_seconds_ : 0,
                     fmt::format("restart {}, {} undecided: {}", restarts_, open.size(),
                                 contest->pairs.front().name()));
      const WallClock clock;
      visit(*contest);
      contest->visit_seconds = clock.seconds();
    }
    stop_both();
    if (!max_seconds_) {
      max_seconds_ = std::max(kLeastUsualSeconds, kUsualRestarts * clock_.seconds());
    }
  }

  void visit(Contest& contest) {
    const CasePair& pair = contest.pairs.front();
    examine(contest);
    if (can_be_timed(contest)) time_in_turns(contest);
    if (!pair.has_times()) try_alone(contest);
    contest.is_settled =
        !can_be_timed(contest) || std::ranges::all_of(contest.pairs, [&](const CasePair& each) {
          return contest.is_timed_alone ? judgement_of(contest, each).has_value()
                                        : verdict_of(contest, each) != Verdict::kInconclusive;
        });
    // Counters are slow to read on a GPU, so only a change that needs a cause gets them.
    const bool has_changed = std::ranges::any_of(
        contest.pairs, [&](const CasePair& each) { return is_change(verdict_of(contest, each)); });
    if (has_changed && pair.has_times() && !is_end_to_end(contest) &&
        !std::exchange(contest.has_counters, true)) {
      old_.read_counters(*pair.old_case);
      new_.read_counters(*pair.new_case);
    }
  }

  // Whichever binds first gets other memory, so even that is left to chance.
  void in_random_order(const std::function<void()>& first, const std::function<void()>& second) {
    const bool swaps = std::bernoulli_distribution()(dice_);
    (swaps ? second : first)();
    (swaps ? first : second)();
  }

  void stop_both() {
    old_.worker().stop();
    new_.worker().stop();
  }

  // Learns whether it runs, and with which kernel.
  void examine(Contest& contest) {
    const CasePair& pair = contest.pairs.front();
    if (std::exchange(contest.is_examined, true) || pair.new_case == nullptr) return;
    in_random_order(
        [&] {
          if (pair.old_case != nullptr) old_.examine(*pair.old_case);
        },
        [&] { new_.examine(*pair.new_case); });
  }

  // A side that skipped the case may only have lacked the memory that the other held. And one bad
  // moment of the old side must not excuse the new.
  void try_alone(Contest& contest) {
    const CaseSummary* before = contest.pairs.front().old_case;
    const CaseSummary* after = contest.pairs.front().new_case;
    if (before == nullptr || after == nullptr || after->outcome == Outcome::kFailed) return;
    const bool is_old = after->outcome == Outcome::kMeasured;
    if (!is_old && before->outcome != Outcome::kMeasured) return;
    const CaseSummary& lacking = is_old ? *before : *after;
    const std::string why = lacking.outcome == Outcome::kSkipped ? lacking.message : "";
    stop_both();
    if ((is_old ? old_ : new_).examine(lacking) && !why.empty()) {
      contest.obstacle = "only one side at a time can run it: " + why;
      stop_both();
    }
  }

  std::optional<SlicePair> time_pair(const CasePair& pair) {
    if (pair.old_case == nullptr || pair.new_case == nullptr) {
      const auto seconds = pair.old_case == nullptr ? new_.time_slice(*pair.new_case)
                                                    : old_.time_slice(*pair.old_case);
      return seconds ? std::optional(SlicePair{1, *seconds}) : std::nullopt;
    }
    std::optional<double> before;
    std::optional<double> after;
    in_random_order([&] { before = old_.time_slice(*pair.old_case); },
                    [&] { after = new_.time_slice(*pair.new_case); });
    return before && after ? std::optional(SlicePair{*before, *after}) : std::nullopt;
  }

  // The first pair binds the case, and is slower for it. A slow case gets fewer of the rest.
  void time_in_turns(Contest& contest) {
    constexpr std::size_t kFewestPairs = 3;
    constexpr std::size_t kMostPairs = 7;
    constexpr double kEnoughSeconds = 0.03;
    if (!time_pair(contest.pairs.front())) return;
    std::vector<SlicePair> slices;
    for (const WallClock clock;
         slices.size() < (clock.seconds() < kEnoughSeconds ? kMostPairs : kFewestPairs);) {
      const std::optional<SlicePair> next = time_pair(contest.pairs.front());
      if (!next) return;
      slices.push_back(*next);
    }
    contest.evidence.add_restart(slices);
  }

  std::optional<Judgement> judgement_of(const Contest& contest, const CasePair& pair) const {
    return contest.evidence.judgement(kErrorRate / std::max(1, tests_),
                                      request_.rules.thresholds.of(pair.name()));
  }

  Verdict verdict_of(const Contest& contest, const CasePair& pair) const {
    return judgement_of(contest, pair).value_or(Judgement()).verdict;
  }

  void report(const Contest& contest, Comparison& comparison) const {
    if (is_end_to_end(contest)) return;
    for (const CasePair& pair : contest.pairs) {
      if (!pair.has_times()) {
        comparison.add_without_times(pair);
        continue;
      }
      ComparedCase& compared = comparison.add(pair, judgement_of(contest, pair));
      compared.processes = contest.evidence.restarts_counted();
      if (&pair != &contest.pairs.front()) compared.shared_with = contest.pairs.front().name();
      if (!contest.obstacle.empty()) {
        compared.causes.push_back(contest.obstacle);
      } else if (!compared.judgement) {
        compared.causes.emplace_back(contest.is_examined
                                         ? "--max-time ran out too soon for it"
                                         : "--max-time ran out before it was even checked");
      }
      if (compared.processes == 0) continue;
      compared.old_seconds = contest.evidence.times().old_seconds;
      compared.new_seconds = contest.evidence.times().new_seconds;
    }
  }

  std::string longer_command() const {
    constexpr double kTimesLonger = 4;
    const double seconds =
        std::ceil(kTimesLonger * std::max(clock_.seconds(), max_seconds_.value_or(0)));
    return request_.rules.command({"ab", "--old", request_.old_command, "--new",
                                   request_.new_command, fmt::format("--max-time={}", seconds)});
  }

  const AbRequest& request_;
  AbSide& old_;
  AbSide& new_;
  ProgressBar progress_ = progress_on_stderr();
  Pairing pairing_ = pair_up(old_.summary(), new_.summary(), request_.rules.across);
  std::vector<Contest> contests_;
  std::map<std::pair<std::string, std::string>, std::size_t> places_;  // of the contests, by work
  int tests_ = 0;

  std::mt19937 dice_{std::random_device()()};
  WallClock clock_;  // from when both sides have started, since they may build first
  std::optional<double> max_seconds_ = request_.max_seconds;
  int restarts_ = 0;
};

}  // namespace

// Both commands are checked before either starts, since that may build for minutes.
AbSides AbSides::started(const AbRequest& request) {
  const WorkerCommand old_command = command_of("--old", request.old_command, request);
  const WorkerCommand new_command = command_of("--new", request.new_command, request);
  return {{old_command, request.filter}, {new_command, request.filter}};
}

std::vector<std::string> AbSides::inputs() const {
  std::vector<std::string> both = old_side.inputs();
  both.insert(both.end(), new_side.inputs().begin(), new_side.inputs().end());
  return both;
}

Comparison run_ab(const AbRequest& request, AbSides& sides) {
  return Alternation(request, sides).run();
}

}  // namespace layer_bench
