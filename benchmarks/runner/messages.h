#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/case_groups.h"
#include "benchmarks/measure/measurement.h"
#include "results/run.h"

// What a worker and its parent say to each other, a line of JSON at a time, with the members of
// these structs as its keys. `ab` sets workers of different releases side by side, so fields are
// only ever added.
namespace layer_bench {

constexpr auto kWorkerFlag = "--worker";
// Set for each of a worker's processes but the first, which has given the importers' notes.
constexpr auto kRestartVariable = "LAYER_BENCH_IS_RESTART";
// For a worker of this very program, with its device. It may also say what it is at, as {"at":
// [places in the request]}; send its manifest's variants ahead, each as {"variant": ...}; and say
// why it gives up, as {"error": text, "is_bad_input": flag}.
constexpr auto kOwnWorkerFlag = "--own-worker";
// A worker's first line starts with this field, whose value is its protocol.
constexpr auto kWorkerGreeting = "layer_bench_worker";
constexpr int kWorkerProtocol = 1;

struct ListedCase {
  std::string name;
  // These are large, and an own worker leaves them out.
  std::string work;  // equal for cases that share their samples
  Value layer;       // the fields that need no measuring
};

// What a command line would measure. A worker gives it when it is asked for its "offer".
struct Manifest {
  // With no rows yet.
  Run run() const {
    Run outline{.context = context, .units = units, .variants = variants};
    for (const Value& view : views) {
      outline.views.push_back({.name = view["case"].text(), .layer = layer_from(view)});
    }
    return outline;
  }

  Record context;
  Record units;
  std::string banner;
  std::vector<Variant> variants;
  std::vector<ListedCase> cases;
  std::vector<CaseGroup> groups;
  List views;
  std::vector<std::string> inputs;  // the files that the worker has read
};

struct RowsRequest {
  std::vector<std::string> cases;
  bool revisits = false;  // see visit_in_turns
  bool counters = true;
  bool brief = true;          // if not, the command line says how long a visit is
  std::int64_t launches = 0;  // to match an earlier repetition
  std::string digest;         // if given, the worker refuses unless its cases have this one
  Record faulty_engines;      // that broke the device in earlier processes; see EngineTrials
};

// What measures cases: a worker, or the device of this process.
class Executor {
 public:
  virtual ~Executor() = default;
  // In the order of the request.
  virtual std::vector<Measurement> rows(const RowsRequest& request) = 0;
  // Of the libraries that its process has loaded so far; empty if it cannot tell.
  virtual std::string library_checksum() { return ""; }
  // The next request goes to a fresh process.
  virtual void stop() {}

  std::string device;  // for its rows to name, if a run has several
};

// The best of a few launches.
struct TimeSlice {
  Outcome outcome = Outcome::kMeasured;
  std::string message;
  double seconds = 0;
};

// What a worker is made of.
struct Identity {
  Record files;      // by name, each with its `path` and `checksum`; the program as "program"
  Record variables;  // of its environment
  std::vector<std::string> arguments;
};

}  // namespace layer_bench
