#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/cases/case.h"

namespace layer_bench {

// How cases are grouped to be measured, and spread over devices or machines.

// Cases that are measured in one request.
struct CaseGroup {
  std::vector<std::size_t> cases;  // their places among all
  std::int64_t effort = 0;         // roughly microseconds on a small CPU; only the ratios matter
};

// Equal for cases that stand or fall together: those that share their samples, and the layers of a
// network that runs whole.
std::string unit_key(const Case& each, bool shares);
// A group for each unit, in the order of their first cases.
std::vector<CaseGroup> units_of(std::span<const Case> cases, bool shares);

// The part that each group goes to, so that the parts' efforts come out even. It depends on nothing
// but its arguments. With fewer groups than parts, the last parts get none.
std::vector<std::size_t> spread(std::span<const CaseGroup> groups, std::size_t parts);

constexpr std::int64_t kMostShards = 100'000;

// The shard of each case. Identical layers are in one, and so is a network that runs whole. Views
// cost nothing, and are in the first.
std::vector<std::size_t> shards_of(std::span<const Case> cases, std::size_t count, bool shares);

// The part of a run that `--shard I/N` asks for.
class Shard {
 public:
  // With no text, it is the whole run. Throws InputError.
  explicit Shard(const std::string& text);

  // Leaves only its own cases. Returns what a run's context says of it, or nothing if it is whole.
  Value select(std::vector<Case>& cases, bool shares) const;

 private:
  std::size_t index_ = 0;
  std::size_t count_ = 0;
};

}  // namespace layer_bench
