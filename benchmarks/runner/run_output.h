#pragma once

#include <memory>
#include <optional>
#include <sstream>
#include <vector>

#include "benchmarks/runner/options.h"
#include "results/io/console_writer.h"
#include "results/io/run_file.h"
#include "support/output_file.h"
#include "support/terminal.h"

namespace layer_bench {

// Where a run goes: stdout as it happens, a progress bar on stderr, and its files, which replace
// any old ones at the end.
class RunOutput final : public RowSink {
 public:
  // Claims the files: see Outputs.
  RunOutput(const RunOptions& options, const std::vector<std::string>& inputs_of_workers);

  // That of --benchmark_out; empty if there is none, or it is a pipe or a device.
  std::filesystem::path replaceable_file() const { return file_ ? file_->target() : ""; }
  // Where that file grows, once the run has begun.
  std::filesystem::path draft_path() const { return growing_ ? growing_->draft_path() : ""; }

  // Only JSON says what run it is of.
  bool is_json() const { return options_.file_format == "json"; }

  const std::optional<OutputFile>& page() const { return page_; }

  // The run has no rows yet.
  void begin(Run run);
  void show_progress(double fraction_done, const std::string& activity) override;
  void display(const Row& row) override;
  void store(const Row& row) override;
  // A run that measured nothing replaces no file. Gives the run if it is to get a page.
  std::optional<Run> finish(bool is_empty_handed);

 private:
  void move_to_file();
  OutputOptions options_;
  ConsoleStyle style_;
  ProgressBar progress_;
  std::unique_ptr<RunWriter> display_;

  std::optional<OutputFile> file_;
  std::optional<GrowingFile> growing_;
  std::ostringstream unwritten_;
  std::unique_ptr<RunWriter> file_writer_;

  std::optional<OutputFile> page_;
  Run run_;  // which keeps its rows only for the page
};

}  // namespace layer_bench
