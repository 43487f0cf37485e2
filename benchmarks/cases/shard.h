#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/case.h"

namespace layer_bench {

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
