#include "analysis/regressions/check.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/regressions/compare_runs.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

using Names = std::set<std::string>;

constexpr int kFewestProcesses = 4;
constexpr int kMostProcesses = 100;

bool any_case(const std::string& /*name*/) { return true; }

Summary summary_of(const Run& run) { return summarize({&run, 1}); }

void expect_comparable(const Summary& old_side, const GrowingRun& now, const Across& across) {
  const Run outline = now.outline();
  Summary side{
      .origin = "this run", .platform = platform_of(outline), .variants = outline.variants};
  for (const std::string& name : now.names()) side.cases.push_back({.name = name});
  pair_up(old_side, side, across);
}

// The old side's cases that the run leaves out, although no network has lost them: it lists them as
// unselected, or lacks their variants.
Names cases_beyond(const Summary& old_side, const GrowingRun& now, const Across& across) {
  const Run outline = now.outline();
  const Names unselected = unselected_cases(outline.variants);
  Names variants;
  for (const Variant& variant : outline.variants) variants.insert(variant.name);
  Names beyond;
  for (const CaseSummary& each : old_side.cases) beyond.insert(each.name);
  for (const std::string& name : now.names()) beyond.erase(name);
  for (const Variant& variant : old_side.variants) {
    if (!variants.contains(variant.name) && across.keys.empty()) continue;
    for (const Member& member : variant.layers) {
      if (!unselected.contains(member.case_name)) beyond.erase(member.case_name);
    }
  }
  return beyond;
}

class Check {
 public:
  Check(const Summary& old_side, GrowingRun& now, const Rules& rules)
      : old_side_(old_side), now_(now), rules_(rules) {
    for (const CaseSummary& each : old_side.cases) {
      old_processes_ = std::max(old_processes_, each.time.processes);
    }
  }

  Comparison run() && {
    const int fewest = std::max(kFewestProcesses, enough_processes(old_side_.platform) / 3);
    do {
      now_.add_process(any_case);
    } while (now_.processes() < fewest && now_.has_time());
    judge();
    for (Names open;
         !(open = undecided()).empty() && now_.has_time() && now_.processes() < kMostProcesses;) {
      const Names controls = controls_beside(open);
      now_.add_process(
          [&](const std::string& name) { return open.contains(name) || controls.contains(name); });
      if (have_moved(controls)) {
        now_.forget_latest_process();
        ++forgotten_;
      }
      judge();
    }
    add_remarks();
    return std::move(comparison_);
  }

 private:
  void judge() {
    new_side_ = summary_of(now_.run());
    comparison_ = compare_runs(old_side_, new_side_, rules_);
  }

  // A change is measured on until a spell of the machine's cannot have made it. Once the new side
  // has four times the old one's processes, more of them would settle nothing.
  Names undecided() const {
    const int to_confirm = (enough_processes(new_side_.platform) + 1) / 2;
    const int useful = std::max(to_confirm, 4 * old_processes_);
    const bool needs_all = std::ranges::any_of(comparison_.networks, [](const NetworkChange& each) {
      return each.has_other_layers && each.verdict == Verdict::kInconclusive &&
             std::isfinite(each.sum.high) && each.sum.low > 0;
    });
    const bool needs_wholes =
        std::ranges::any_of(comparison_.networks, [](const NetworkChange& each) {
          return each.end_to_end && each.verdict != Verdict::kSame;
        });
    const CaseIndex cases = index_of(new_side_.cases);
    Names open;
    for (const ComparedCase& each : comparison_.cases) {
      const CaseSummary* measured = find_case(cases, each.name);
      if (measured == nullptr || measured->outcome != Outcome::kMeasured) continue;
      int wanted = is_change(each.verdict) ? to_confirm : 0;
      if (each.verdict == Verdict::kInconclusive || needs_all || needs_wholes) wanted = useful;
      if (measured->time.processes < wanted || (wanted > 0 && measured->time.was_crowded)) {
        open.insert(each.name);
      }
    }
    return open;
  }

  // Spread over the unchanged cases, and others in each process.
  Names controls_beside(const Names& open) const {
    constexpr std::size_t kControls = 5;
    std::vector<std::string> unchanged;
    for (const ComparedCase& each : comparison_.cases) {
      if (each.verdict == Verdict::kSame && each.shared_with.empty() && !open.contains(each.name)) {
        unchanged.push_back(each.name);
      }
    }
    Names controls;
    for (std::size_t i = 0; i < kControls && !unchanged.empty(); ++i) {
      controls.insert(
          unchanged[((i * unchanged.size() / kControls) + now_.processes()) % unchanged.size()]);
    }
    return controls;
  }

  // Whether the latest process found most of them changed, in a way that the probes missed. Their
  // code is known to be as fast as ever, so that is the machine's doing.
  bool have_moved(const Names& controls) const {
    constexpr std::size_t kFewestControls = 3;
    constexpr double kLargestUsualShift = 0.05;
    const Run latest = now_.run(now_.processes() - 1);
    if (controls.size() < kFewestControls || latest.rows.empty()) return false;
    const CaseIndex earlier = index_of(new_side_.cases);
    std::vector<double> shifts;
    for (const CaseSummary& each : summary_of(latest).cases) {
      if (!controls.contains(each.name) || each.outcome != Outcome::kMeasured ||
          each.time.was_crowded) {
        continue;
      }
      const CaseTime& usual = earlier.at(each.name)->time;
      const double of_machine =
          each.time.probes && usual.probes
              ? weighted_sum(usual.weights, log_ratios(*each.time.probes, *usual.probes))
              : 0;
      shifts.push_back(std::log(each.time.seconds / usual.seconds) - of_machine);
    }
    return shifts.size() >= kFewestControls && std::abs(median(shifts)) > kLargestUsualShift;
  }

  void add_remarks() {
    constexpr double kTimesLonger = 4;
    std::vector<std::string>& notes = comparison_.notes;
    notes.push_back(fmt::format("Measured in {} fresh {}, {:.0f} s.", now_.processes(),
                                now_.processes() == 1 ? "process" : "processes", now_.seconds()));
    if (forgotten_ > 0) {
      notes.push_back(fmt::format(
          "In {} of them the unchanged cases moved too, so those do not count.", forgotten_));
    }
    if (comparison_.to_settle.empty()) return;
    if (!undecided().empty() && !now_.has_time()) {
      notes.push_back(fmt::format("The time ran out; --max-time={} would settle more.",
                                  std::ceil(kTimesLonger * now_.seconds())));
    }
    if (now_.processes() == kMostProcesses) {
      notes.emplace_back("That is the most processes that it starts.");
    }
    if (2 * old_processes_ < enough_processes(old_side_.platform)) {
      notes.push_back(fmt::format(
          "{} holds too few processes to settle small changes. `baseline save --network NAME` "
          "measures more, as far as its --max-time allows, and so does a run with --runs {}.",
          old_side_.origin, enough_processes(old_side_.platform)));
    }
  }

  const Summary& old_side_;
  GrowingRun& now_;
  const Rules& rules_;
  int old_processes_ = 0;
  int forgotten_ = 0;
  Summary new_side_;
  Comparison comparison_;
};

// Whether nine cases in ten have a standard error that no usual threshold would notice.
bool is_known_well(const Summary& summary) {
  constexpr double kSmallError = 0.004;
  const auto vague = std::ranges::count_if(summary.cases, [](const CaseSummary& each) {
    return each.outcome == Outcome::kMeasured &&
           (each.time.was_crowded ||
            each.time.spread > kSmallError * std::sqrt(each.time.processes));
  });
  return 10 * vague <= std::ssize(summary.cases);
}

}  // namespace

Comparison check_against(const Summary& old_side, GrowingRun& now, const Rules& rules,
                         bool is_narrowed) {
  const Names beyond = cases_beyond(old_side, now, rules.across);
  // With nothing left, the whole side tells best how the two differ.
  const bool leaves_some = beyond.size() < old_side.cases.size();
  const Summary wanted = selected(old_side, [&](const std::string& name) {
    return !is_narrowed || !leaves_some || !beyond.contains(name);
  });
  expect_comparable(wanted, now, rules.across);
  Comparison comparison = Check(wanted, now, rules).run();
  if (!is_narrowed && !beyond.empty()) {
    comparison.part =
        fmt::format("the stored command leaves out {} of {}, such as {}, which --network can name",
                    counted(std::ssize(beyond), "case"), old_side.origin, *beyond.begin());
  }
  return comparison;
}

Summary measure_baseline(GrowingRun& now) {
  const int fewest = enough_processes(platform_of(now.outline()));
  while (now.has_time() && now.processes() < kMostProcesses &&
         (now.processes() < fewest || !is_known_well(summary_of(now.run())))) {
    now.add_process(any_case);
  }
  return summary_of(now.run());
}

}  // namespace layer_bench
