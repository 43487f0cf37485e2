#include "analysis/regressions/network_change.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <ranges>
#include <set>

#include "analysis/regressions/causes.h"
#include "results/totals.h"

namespace layer_bench {
namespace {

bool has_time(const CaseSummary* each) {
  return each != nullptr && each->outcome == Outcome::kMeasured;
}

// What one side's total is made of.
struct SideOfSum {
  // Stored runs keep the totals that their reports give. `ab` has only the times that it judged.
  void count(const Member& member, const CaseSummary& each, double judged_seconds) {
    times[&member] = {.seconds = each.median_seconds > 0 ? each.median_seconds : judged_seconds};
  }

  void leave_out(const Member* member, const CaseSummary* each) {
    if (member == nullptr || each == nullptr) return;
    times[member] = has_time(each) ? LayerTime{.why_not = "with no time on the other side"}
                                   : LayerTime::of(each->outcome, 0);
  }

  Total total(const Variant& variant) {
    return total_of(variant, [&](const Member& member) { return times[&member]; });
  }

  // Whether a layer of its own that has no time may stand for one of the other side's that has.
  bool may_replace_some_of(const SideOfSum& other) const {
    return std::ranges::any_of(own_without_time, [&](const Member* member) {
      return member->role == Member::Role::kUnselected ? other.own_ops.contains(member->op)
                                                       : !other.own_ops.empty();
    });
  }

  std::unordered_map<const Member*, LayerTime> times;
  // Of the layers that the other side lacks.
  std::set<std::string> own_ops;  // of those with a time
  std::vector<const Member*> own_without_time;
  bool has_unlisted_layer = false;
  // Without the machine's part, and the ends of its interval.
  double judged = 0;
  double low = 0;
  double high = 0;
};

class NetworkJudge {
 public:
  NetworkJudge(const VariantPair& pair, const Thresholds& thresholds, const ChangeOf& change_of)
      : pair_(pair),
        thresholds_(thresholds),
        change_of_(change_of),
        change_{.pair = &pair, .variant = pair.new_variant->name} {}

  NetworkChange run() && {
    for (const CasePair& layer : pair_.layers) {
      const bool is_counted = layer.old_member != nullptr && layer.new_member != nullptr
                                  ? add_common(layer)
                                  : add_own(layer);
      if (is_counted) {
        ++change_.cases;
        continue;
      }
      if (layer.old_case != nullptr || layer.new_case != nullptr) ++change_.left_out;
      old_.leave_out(layer.old_member, layer.old_case);
      new_.leave_out(layer.new_member, layer.new_case);
    }
    sum_up();
    judge_end_to_end();
    change_.is_bounded =
        is_bounded(change_.sum) && is_bounded(change_.end_to_end.value_or(change_.sum));
    return std::move(change_);
  }

 private:
  static void add(SideOfSum& side, double seconds, const TimeChange& factor) {
    side.judged += seconds * factor.ratio;
    side.low += seconds * factor.low;
    side.high += seconds * factor.high;
  }

  bool add_common(const CasePair& layer) {
    const CaseSummary* old_case = layer.old_case;
    const CaseSummary* new_case = layer.new_case;
    if (old_case == nullptr || new_case == nullptr) return false;
    // Under another name, a layer that no longer runs fails no case.
    lacks_evidence_ |=
        has_time(old_case) && !has_time(new_case) && pair_.old_variant->name == change_.variant;
    if (!has_time(old_case) || !has_time(new_case)) return false;
    const Member& before = *layer.old_member;
    const Member& after = *layer.new_member;
    const std::optional<TimeChange> found = change_of_(layer);
    const double lost_before = new_.judged - old_.judged;
    if (found) {
      const double seconds = static_cast<double>(before.calls) * found->old_seconds;
      old_.count(before, *old_case, found->old_seconds);
      new_.count(after, *new_case, found->new_seconds);
      add(old_, seconds, {.low = 1, .high = 1});
      add(new_, static_cast<double>(after.calls) * found->old_seconds, *found);
      chances_[new_case->shared_with.empty() ? new_case->name : new_case->shared_with] +=
          static_cast<double>(after.calls) * found->old_seconds * found->ratio *
          -std::expm1(-found->chance);
      weights_ += seconds;
      weighted_thresholds_ += seconds * thresholds_.of(layer.name());
    } else if (!add_alone(layer)) {
      return false;
    }
    const double lost = new_.judged - old_.judged - lost_before;
    if (before.calls != after.calls) {
      note(lost, fmt::format("calls of {}: {} -> {}", after.layer, before.calls, after.calls),
           true);
    } else if (!found) {
      note(lost, "changed: " + after.layer, true);
    } else if (is_change(verdict_between(found->low, found->high, thresholds_.of(layer.name())))) {
      note(lost, after.layer + ": " + change_text(found->ratio), false);
    }
    return true;
  }

  // Unless both variants list all their layers, nothing tells whether it was added or removed.
  bool add_own(const CasePair& layer) {
    const bool is_old = layer.new_member == nullptr;
    const Member* own = is_old ? layer.old_member : layer.new_member;
    if (own == nullptr) return false;
    const Member& member = *own;
    SideOfSum& side = is_old ? old_ : new_;
    const double lost_before = new_.judged - old_.judged;
    if (!pair_.old_variant->lists_all_layers || !pair_.new_variant->lists_all_layers) {
      side.has_unlisted_layer = true;
      lacks_evidence_ |= old_.has_unlisted_layer && new_.has_unlisted_layer;
      return false;
    }
    if (!has_time(is_old ? layer.old_case : layer.new_case) || !add_alone(layer)) {
      side.own_without_time.push_back(&member);
      return false;
    }
    side.own_ops.insert(member.op);
    note(new_.judged - old_.judged - lost_before, (is_old ? "removed: " : "added: ") + member.layer,
         true);
    return true;
  }

  // Each of its cases by its own time.
  bool add_alone(const CasePair& layer) {
    const auto before =
        layer.old_case == nullptr ? std::nullopt : change_of_({.old_case = layer.old_case});
    const auto after =
        layer.new_case == nullptr ? std::nullopt : change_of_({.new_case = layer.new_case});
    if ((layer.old_case != nullptr && !before) || (layer.new_case != nullptr && !after)) {
      lacks_evidence_ = true;
      return false;
    }
    if (before && layer.old_member != nullptr && layer.old_case != nullptr) {
      old_.count(*layer.old_member, *layer.old_case, before->old_seconds);
      add(old_, static_cast<double>(layer.old_member->calls) * before->old_seconds, *before);
    }
    if (after && layer.new_member != nullptr && layer.new_case != nullptr) {
      new_.count(*layer.new_member, *layer.new_case, after->new_seconds);
      add(new_, static_cast<double>(layer.new_member->calls) * after->new_seconds, *after);
    }
    return true;
  }

  void note(double seconds_lost, std::string cause, bool is_of_the_layers) {
    causes_.emplace_back(std::abs(seconds_lost), std::move(cause));
    change_.has_other_layers |= is_of_the_layers;
  }

  // Independent errors add in squares. Like layers err alike, so at most half of them cancels.
  void narrow(TimeChange& sum) const {
    double chance = 0;
    double squares = 0;
    for (const auto& [name, seconds] : chances_) {
      chance += seconds;
      squares += seconds * seconds;
    }
    if (chance == 0 || !std::isfinite(old_.high)) return;
    const double cancelled = (chance - std::max(chance / 2, std::sqrt(squares))) / old_.high;
    const double limit = 1 + threshold_;
    if (sum.low > 0) sum.low = std::max(sum.low, std::min({sum.low + cancelled, sum.ratio, limit}));
    sum.high = std::min(sum.high, std::max({sum.high - cancelled, sum.ratio, 1 / limit}));
  }

  bool is_bounded(const TimeChange& change) const {
    return change.ratio <= 1 + threshold_ && change.high <= 1 + (2 * threshold_);
  }

  void sum_up() {
    constexpr std::size_t kMostCauses = 3;
    const Total before = old_.total(*pair_.old_variant);
    const Total after = new_.total(*pair_.new_variant);
    const Total& lesser = before.coverage < after.coverage ? before : after;
    change_.coverage = lesser.coverage;
    change_.lacks = (after.left_out > before.left_out ? after : lesser).lacks;
    if (pair_.old_variant->name != change_.variant) change_.old_variant = pair_.old_variant->name;
    TimeChange& sum = change_.sum = {before.seconds, after.seconds, new_.judged / old_.judged};
    if (!lacks_evidence_ && !old_.may_replace_some_of(new_)) sum.low = new_.low / old_.high;
    if (!lacks_evidence_ && !new_.may_replace_some_of(old_)) sum.high = new_.high / old_.low;
    // What its cases are allowed, it is allowed too.
    threshold_ = weights_ > 0 ? weighted_thresholds_ / weights_ : thresholds_.usual();
    narrow(sum);
    change_.verdict = verdict_between(sum.low, sum.high, threshold_);

    std::ranges::stable_sort(causes_, std::greater(),
                             [](const auto& cause) { return cause.first; });
    for (const auto& cause : causes_ | std::views::take(kMostCauses)) {
      change_.causes.push_back(cause.second);
    }
    if (causes_.size() > kMostCauses) {
      change_.causes.push_back(fmt::format("and {} more", causes_.size() - kMostCauses));
    }
  }

  // A layer that runs on only one side makes those two different networks.
  void judge_end_to_end() {
    const auto runs_on_one_side = [](const CasePair& layer) {
      return layer.old_case != nullptr && layer.new_case != nullptr &&
             has_time(layer.old_case) != has_time(layer.new_case);
    };
    if (!pair_.end_to_end.has_times() || std::ranges::any_of(pair_.layers, runs_on_one_side)) {
      return;
    }
    const std::optional<TimeChange>& whole = change_.end_to_end = change_of_(pair_.end_to_end);
    if (!whole) return;
    const Verdict verdict = verdict_between(whole->low, whole->high, threshold_);
    if (is_change(verdict)) change_.causes.push_back("end to end: " + change_text(whole->ratio));
    const bool may_have_doubled = verdict == Verdict::kInconclusive && whole->high >= kDoubling;
    if (may_have_doubled) change_.causes.emplace_back("end to end, it may take twice as long");
    if (change_.verdict == Verdict::kRegressed) return;
    if (verdict == Verdict::kRegressed || may_have_doubled ||
        change_.verdict == Verdict::kInconclusive) {
      change_.verdict = verdict;
    }
  }

  const VariantPair& pair_;
  const Thresholds& thresholds_;
  const ChangeOf& change_of_;
  NetworkChange change_;
  SideOfSum old_;
  SideOfSum new_;
  bool lacks_evidence_ = false;
  double weights_ = 0;
  double weighted_thresholds_ = 0;
  double threshold_ = 0;
  // In seconds, by the case that was sampled.
  std::unordered_map<std::string_view, double> chances_;
  std::vector<std::pair<double, std::string>> causes_;  // each with the time at stake
};

}  // namespace

std::vector<NetworkChange> network_changes(const Pairing& pairing, const Thresholds& thresholds,
                                           const ChangeOf& change_of) {
  std::vector<NetworkChange> changes;
  for (const VariantPair& pair : pairing.variants) {
    if (!pair.old_variant->adds_up || !pair.new_variant->adds_up) continue;
    NetworkChange change = NetworkJudge(pair, thresholds, change_of).run();
    if (change.sum.old_seconds > 0 && change.sum.new_seconds > 0) {
      changes.push_back(std::move(change));
    }
  }
  std::ranges::sort(changes, [](const NetworkChange& first, const NetworkChange& second) {
    return strverscmp(first.variant.c_str(), second.variant.c_str()) < 0;
  });
  return changes;
}

}  // namespace layer_bench
