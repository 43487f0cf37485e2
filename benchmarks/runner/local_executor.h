#pragma once

#include <functional>
#include <set>
#include <span>
#include <unordered_map>

#include "benchmarks/runner/messages.h"

namespace layer_bench {

// A worker's answers to requests for rows and slices. Cases that do the same work are measured
// once in a request.
class LocalExecutor final : public Executor {
 public:
  // Called before each case starts, with its places in the request, so that the parent can blame a
  // crash on it.
  using Announce = std::function<void(const std::vector<std::size_t>&)>;

  struct Options {
    StoppingRule rule;              // of the command line
    bool has_given_length = false;  // the user asked for launches, seconds or a dry run
    double min_warm_up_seconds = 0;
    bool shares = true;
    bool is_dry_run = false;
    std::function<Answer(const Request&)> ask;
    std::function<RunFacts(const Case&)> facts_for;
    Announce announce = [](const auto& /*places*/) {};
  };

  LocalExecutor(std::span<const Case> cases, Options options);

  // These throw InputError for a name that no case has.
  std::vector<Measurement> rows(const RowsRequest& request) override;
  TimeSlice slice(const std::string& name);
  LayerFields describe(const std::string& name) const;

 private:
  std::size_t index_of(const std::string& name) const;
  StoppingRule first_rule(std::size_t index, StoppingRule brief);
  Request first_visit(std::size_t index, const RowsRequest& request);
  bool keeps_rule(const RowsRequest& request) const;

  std::span<const Case> cases_;
  Options options_;
  std::unordered_map<std::string, std::size_t> indices_;  // by name
  std::set<std::size_t> ranked_;
};

}  // namespace layer_bench
