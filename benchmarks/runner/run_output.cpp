#include "benchmarks/runner/run_output.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>

#include "results/io/csv_writer.h"
#include "results/io/journal.h"
#include "results/io/outputs.h"
#include "results/io/run_file.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

bool wants_colour(const std::string& word) {
  if (word == "auto") {
    return is_capable_terminal(STDOUT_FILENO) && std::getenv("NO_COLOR") == nullptr;
  }
  if (std::ranges::count(std::array{"true", "yes", "on", "1"}, word) != 0) return true;
  if (std::ranges::count(std::array{"false", "no", "off", "0"}, word) != 0) return false;
  throw InputError("--benchmark_color takes auto, true or false, and not '" + word + "'");
}

std::unique_ptr<RunWriter> make_writer(const std::string& format, std::ostream& out, const Run& run,
                                       const ConsoleStyle& style) {
  if (format == "json") return std::make_unique<JsonWriter>(out, run);
  if (format == "csv") return std::make_unique<CsvWriter>(out, run);
  return std::make_unique<ConsoleWriter>(out, run, style);
}

}  // namespace

RunOutput::RunOutput(const RunOptions& options, const std::vector<std::string>& inputs_of_workers)
    : options_(options.output),
      style_{.has_colour = wants_colour(options_.colour),
             .time_unit = options.repetition.time_unit},
      progress_(progress_on_stderr()) {
  Outputs outputs(options_.forces, inputs_of_workers);
  file_ = outputs.claim_if_given("--benchmark_out", options_.file, run_kind());
  if (!replaceable_file().empty()) {
    outputs.claim("the journal of --benchmark_out", Journal::path_for(replaceable_file()),
                  journal_kind());
  }
  page_ = outputs.claim_if_given("--html", options_.html_file, page_kind());
  if (options_.file_format.empty()) {
    options_.file_format = format_by_extension("--benchmark_out", options_.file, {"json", "csv"});
  }
  // A reader of stdout that leaves early, such as `head`, must not cost the files.
  if (file_ || page_) std::signal(SIGPIPE, SIG_IGN);
}

void RunOutput::begin(Run run) {
  run_ = std::move(run);
  display_ = make_writer(options_.format, std::cout, run_, style_);
  std::cout.flush();
  // JSON leaves each line open for the next one's comma, and the bar would erase it.
  if (options_.format == "json" && isatty(STDOUT_FILENO) != 0) progress_ = {nullptr, 0};
  run_.origin = options_.file.empty() ? "This run" : options_.file;

  if (!file_) return;
  growing_.emplace(*file_);
  file_writer_ =
      make_writer(options_.file_format, unwritten_, run_, {.time_unit = style_.time_unit});
}

void RunOutput::show_progress(double fraction_done, const std::string& activity) {
  progress_.show(fraction_done, activity);
}

void RunOutput::display(const Row& row) {
  progress_.clear();
  display_->add(row);
  std::cout.flush();
}

void RunOutput::store(const Row& row) {
  if (file_writer_) file_writer_->add(row);
  move_to_file();
  if (page_) run_.rows.push_back(row);
}

std::optional<Run> RunOutput::finish(bool is_empty_handed) {
  progress_.clear();
  display_->finish();
  std::cout.flush();
  const auto is_to_write = [&](const OutputFile& file) {
    if (!is_empty_handed || !file.has_contents()) return true;
    say(file.target().string() + " is left as it was, since nothing was measured");
    return false;
  };
  if (file_ && growing_ && is_to_write(*file_)) {
    GrowingFile& whole = *growing_;
    file_writer_->finish();
    move_to_file();
    whole.finish();
  }
  growing_.reset();
  if (!page_ || !is_to_write(*page_)) return std::nullopt;

  return std::move(run_);
}

void RunOutput::move_to_file() {
  if (growing_) growing_->append(unwritten_.view());
  unwritten_.str("");
}

}  // namespace layer_bench
