#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/advice/race.h"
#include "support/value.h"

namespace layer_bench {

// A change that was tried, and that saved time.
struct Advice {
  std::string kind;  // "fuse", "layout", "precision", "engine", "gemm" or "channels"
  std::string text;
  std::vector<std::string> layers;  // none if it is for the whole network
  Saving saving;                    // of the network's time with no advice applied
  std::optional<double> error;      // of the outputs, against those with no advice applied
  bool is_applied = false;
  std::string command;
};

struct AdviceList {
  // As docs/advise.md describes it, with the largest saving first.
  Record as_record() const;

  std::string variant;
  std::vector<Advice> advice;
  std::vector<std::string> not_advised;  // what else was tried, and how it did
  SlicePair seconds;                     // end to end, without and with what is applied
  double error = 0;
  std::int64_t left_out = 0;  // layers that cannot run
  std::string command;        // that profiles it with that; empty if nothing is applied
};

// "conv1", "conv1 and conv2", or "conv1 and 5 more"
std::string layers_text(const std::vector<std::string>& layers);

}  // namespace layer_bench
