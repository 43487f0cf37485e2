#pragma once

#include <memory>
#include <optional>
#include <sstream>
#include <vector>

#include "cli/options.h"
#include "layers/output_file.h"
#include "results/console_writer.h"
#include "results/progress_bar.h"
#include "results/run_reader.h"

namespace layer_bench {

// Where a run goes: stdout as it happens, a progress bar on stderr, and its files at the end.
class RunOutput {
 public:
  // Throws InputError if a file cannot be written.
  explicit RunOutput(const RunOptions& options);

  void begin(const RunHeader& header);
  void show_progress(double fraction_done, const std::string& activity);
  void display(const Row& row);
  void store(const Row& row);
  void finish(const std::vector<Record>& views);

 private:
  OutputOptions options_;
  ConsoleStyle style_;
  ProgressBar progress_;
  std::unique_ptr<RunWriter> display_;

  std::optional<OutputFile> file_;
  std::ostringstream file_contents_;
  std::unique_ptr<RunWriter> file_writer_;

  std::optional<OutputFile> page_;
  StoredRun for_page_;
};

}  // namespace layer_bench
