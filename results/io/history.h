#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "results/io/sqlite.h"
#include "results/summary.h"

namespace layer_bench {

// What the user may say about a run. Each is empty if they do not.
struct RunLabels {
  std::string commit;
  std::string machine;  // a name for it, besides its device
  std::string date;
};

struct HistoryRun {
  std::int64_t id = 0;
  RunLabels labels;
  std::string device;  // with its threads
  std::string host;
  std::string versions;
  std::int64_t cases = 0;
  double day = 0;  // its date, as a Julian day

  // Only runs of one machine make a trend.
  std::string machine() const;
};

// One case in one run.
struct HistoryPoint {
  const HistoryRun* run = nullptr;
  Outcome outcome = Outcome::kMeasured;
  double seconds = 0;
  int processes = 0;
  bool was_crowded = false;
  bool is_shared = false;
  std::optional<PerProbe> probes;
  std::int64_t diagnostics = 0;  // see History::diagnostics
};

struct HistoryCase {
  std::int64_t id = 0;
  std::string name;
};

// Runs in one SQLite file: each whole, and each of its cases in summary. Failures are InputError.
class History {
 public:
  enum class Access : std::uint8_t { kRead, kWrite };

  // It is all one transaction. A reader sees one state, and a writer's work counts once committed.
  History(const std::string& path, Access access);
  void commit() const;
  const std::string& path() const { return database_.path(); }

  struct Added {
    std::int64_t id = 0;
    bool is_new = false;
  };
  // `text` is the file that `run` was read from. The same text is never stored twice.
  Added add(const std::string& text, const Run& run, const RunLabels& labels);
  void remove(std::int64_t run_id);

  // The oldest first.
  std::vector<HistoryRun> runs() const;
  // What it follows over the runs: the cases, or the totals of the networks.
  enum class Subject : std::uint8_t { kCase, kNetwork };
  std::vector<HistoryCase> cases(Subject subject) const;
  // In the order of the runs' ids, which is how `runs` must be sorted.
  std::vector<HistoryPoint> points(Subject subject, std::int64_t case_id,
                                   std::span<const HistoryRun* const> runs) const;
  // Those of CaseSummary, or the `message` of a case that was not measured. A total has the `calls`
  // of each case in it, under `layers`.
  Record diagnostics(Subject subject, std::int64_t id) const;
  std::string text_of(std::int64_t run_id) const;

 private:
  void add_totals_of_format_1(Access access);
  void add_points(Subject subject, std::int64_t run_id, const std::vector<CaseSummary>& points);

  sqlite::Database database_;
};

}  // namespace layer_bench
