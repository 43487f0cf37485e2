#include "analysis/regressions/layer_matching.h"

#include <algorithm>
#include <deque>
#include <map>
#include <numeric>
#include <ranges>
#include <regex>
#include <set>

#include "results/diagnostics.h"

namespace layer_bench {
namespace {

// A member, and which of the other side's it goes with.
struct Entry {
  const Member* member;
  std::string work;     // its op and its signature; empty if that is unknown
  std::string options;  // what follows the layer's name in its case's
  std::vector<Entry*> partners;
};

using Entries = std::vector<Entry>;
// Entries with the same key go together, unless it is empty.
using KeyOf = std::string (*)(const Entry&);

Entries entries_of(const MatchedSide& side) {
  Entries entries;
  for (const Member& member : side.variant.layers) {
    if (member.role == Member::Role::kView) continue;
    std::string signature = member.signature;
    if (const CaseSummary* each = find_case(side.cases, member.case_name);
        signature.empty() && each != nullptr) {
      signature = signature_of(each->diagnostics);
    }
    const std::vector<std::string> fields = parts_of(member.case_name, '/');
    entries.push_back(
        {&member, signature.empty() ? "" : member.op + " " + signature,
         join({fields.begin() + std::min<std::ptrdiff_t>(3, std::ssize(fields)), fields.end()},
              "/")});
  }
  return entries;
}

std::string name_key(const Entry& entry) { return as_name_field(entry.member->layer); }
std::string name_and_op_key(const Entry& entry) { return name_key(entry) + " " + entry.member->op; }
std::string work_key(const Entry& entry) { return entry.work; }
std::string exact_work_key(const Entry& entry) {
  return entry.work.empty() ? "" : entry.work + " " + entry.options;
}
std::string name_and_work_key(const Entry& entry) {
  return entry.work.empty() ? "" : name_key(entry) + " " + exact_work_key(entry);
}

// What the user wrote of a traced layer's name. The rest is numbered by order, as "Linear_3" and
// "dense0" are.
std::string label_of(const Entry& entry) {
  static const std::regex module(R"([A-Z_]\w*_\d+)");
  const std::string& op = entry.member->op;
  std::vector<std::string> parts = parts_of(entry.member->layer, '.');
  std::erase_if(parts, [&](const std::string& part) {
    return std::regex_match(part, module) ||
           (part.starts_with(op) && number_in<int>(part.substr(op.size())));
  });
  return join(parts, ".");
}
std::string label_and_work_key(const Entry& entry) {
  const std::string label = label_of(entry);
  return label.empty() || entry.work.empty() ? "" : label + " " + exact_work_key(entry);
}
std::string labelled_name_key(const Entry& entry) {
  return label_of(entry).empty() ? "" : name_and_op_key(entry);
}

void link(Entry& one, Entry& other) {
  one.partners.push_back(&other);
  other.partners.push_back(&one);
}

// Those that have no partner yet, in their order.
void pair_by(KeyOf key_of, Entries& before, Entries& after) {
  std::map<std::string, std::deque<Entry*>> waiting;
  for (Entry& entry : before) {
    if (entry.partners.empty()) waiting[key_of(entry)].push_back(&entry);
  }
  waiting.erase("");
  for (Entry& entry : after) {
    const auto found = waiting.find(key_of(entry));
    if (!entry.partners.empty() || found == waiting.end() || found->second.empty()) continue;
    link(*found->second.front(), entry);
    found->second.pop_front();
  }
}

std::int64_t spare_calls(const Entry& entry) {
  std::int64_t calls = entry.member->calls;
  for (const Entry* partner : entry.partners) calls -= partner->member->calls;
  return calls;
}

// Without names of modules, one layer with several calls stands for all that do the same work.
void share_calls(Entries& merged, Entries& apart) {
  std::multimap<std::string, Entry*> by_work;
  for (Entry& entry : merged) {
    if (entry.partners.size() == 1 && !entry.work.empty()) {
      by_work.emplace(exact_work_key(entry), &entry);
    }
  }
  for (Entry& entry : apart) {
    auto [next, end] = by_work.equal_range(exact_work_key(entry));
    for (; next != end && entry.partners.empty(); ++next) {
      Entry& whole = *next->second;
      if (spare_calls(whole) > 0 && whole.partners[0]->partners.size() == 1) link(whole, entry);
    }
  }
}

// A pair has the name of its new member, unless that was split.
Variant relabelled(Variant variant, const Entries& entries, const Entries& of_other_side,
                   bool is_old) {
  std::set<std::string> others;
  for (const Entry& entry : of_other_side) others.insert(entry.member->layer);
  variant.layers.clear();
  for (const Entry& entry : entries) {
    if (entry.partners.empty()) {
      variant.layers.push_back(*entry.member);
      // Its name may have passed to another layer.
      if (is_old && others.contains(entry.member->layer)) variant.layers.back().layer += " (old)";
    }
    for (const Entry* partner : entry.partners) {
      Member& member = variant.layers.emplace_back(*entry.member);
      const bool is_split = entry.partners.size() > 1;
      if (is_split || (is_old && partner->partners.size() == 1)) {
        member.layer = partner->member->layer;
      }
      if (!is_split) continue;
      member.calls =
          partner->member->calls + (partner == entry.partners.back() ? spare_calls(entry) : 0);
    }
  }
  return variant;
}

// A run of a trace that names no framework counted the calls of all its steps. Their number is the
// usual ratio of its calls to those of the other side, if that divides them all.
std::int64_t steps_counted_in(const MatchedSide& side, const MatchedSide& facing) {
  if (side.variant.framework || facing.variant.framework != Framework::kPyTorch) return 1;
  std::map<std::string, std::pair<std::int64_t, std::int64_t>> calls;
  std::int64_t common = 0;
  for (const Entry& entry : entries_of(side)) {
    calls[entry.work].first += entry.member->calls;
    common = std::gcd(common, entry.member->calls);
  }
  for (const Entry& entry : entries_of(facing)) calls[entry.work].second += entry.member->calls;
  std::map<std::int64_t, int> votes{{1, 0}};
  for (const auto& [own, others] : calls | std::views::values) {
    if (own > 0 && others > 0 && own % others == 0) ++votes[own / others];
  }
  const std::int64_t steps =
      std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  return common % steps == 0 ? steps : 1;
}

std::optional<std::pair<Variant, Variant>> matched(const MatchedSide& before,
                                                   const MatchedSide& after) {
  const auto is_of = [&](Framework framework) {
    return before.variant.framework == framework || after.variant.framework == framework;
  };
  const bool is_traced = is_of(Framework::kPyTorch) || before.is_trace || after.is_trace;
  if ((!is_traced && !is_of(Framework::kOnnx)) || !before.variant.adds_up ||
      !after.variant.adds_up) {
    return std::nullopt;
  }
  Entries old_entries = entries_of(before);
  Entries new_entries = entries_of(after);
  // An ONNX node keeps its name when its shapes change.
  if (!is_traced) pair_by(name_key, old_entries, new_entries);
  pair_by(name_and_work_key, old_entries, new_entries);
  if (is_traced) {
    for (const KeyOf key : {label_and_work_key, labelled_name_key}) {
      pair_by(key, old_entries, new_entries);
    }
  }
  pair_by(exact_work_key, old_entries, new_entries);
  share_calls(old_entries, new_entries);
  share_calls(new_entries, old_entries);
  for (const KeyOf key : {work_key, name_and_op_key}) pair_by(key, old_entries, new_entries);

  std::map<std::string, const Entry*> by_name;
  for (const Entry& entry : old_entries) by_name[name_key(entry)] = &entry;
  const bool names_match = std::ranges::all_of(new_entries, [&](const Entry& entry) {
    const Entry* namesake = by_name[name_key(entry)];
    if (namesake == nullptr) return entry.partners.empty();
    return entry.partners.size() == 1 && entry.partners[0] == namesake;
  });
  if (names_match) return std::nullopt;
  return std::pair(relabelled(before.variant, old_entries, new_entries, true),
                   // NOLINTNEXTLINE(readability-suspicious-call-argument): the sides change places
                   relabelled(after.variant, new_entries, old_entries, false));
}

}  // namespace

std::optional<std::pair<Variant, Variant>> match_layers(const MatchedSide& before,
                                                        const MatchedSide& after) {
  const std::int64_t old_steps = steps_counted_in(before, after);
  const std::int64_t new_steps = steps_counted_in(after, before);
  if (old_steps == 1 && new_steps == 1) return matched(before, after);
  std::pair of_a_step(before.variant, after.variant);
  for (Member& member : of_a_step.first.layers) member.calls /= old_steps;
  for (Member& member : of_a_step.second.layers) member.calls /= new_steps;
  return matched({of_a_step.first, before.cases, before.is_trace},
                 {of_a_step.second, after.cases, after.is_trace})
      .value_or(of_a_step);
}

}  // namespace layer_bench
