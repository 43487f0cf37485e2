#include <iostream>

#include "analysis/advice/report_findings.h"
#include "benchmarks/runner/resumption.h"
#include "benchmarks/runner/run_output.h"
#include "benchmarks/runner/serving.h"
#include "benchmarks/runner/session.h"
#include "benchmarks/runner/worker_pool.h"
#include "cli/commands.h"
#include "importers/piped_inputs.h"
#include "importers/selection.h"
#include "results/report/run_page.h"
#include "support/interruption.h"

namespace layer_bench {
namespace {

// Under --algo all and `profile`, the backend has a say in what the cases are.
ExitStatus list_cases(RunOptions options) {
  return run_in_worker(options.command, options.is_worker, [&](std::ostream& out) {
    options.device = devices_of(options).front();
    const Session bench(options, load_selection(options));
    for (const Case& each : bench.cases()) out << each.name << kRowSuffix << '\n';
    return kFine;
  });
}

// One run, from its command line to its files.
class Runner {
 public:
  explicit Runner(const RunOptions& options)
      : options_(options), pool_(options), offer_(pool_.offer()), output_(options, offer_.inputs) {
    const std::filesystem::path file = output_.replaceable_file();
    if (options.resumes && file.empty()) {
      throw InputError("--resume needs the --benchmark_out of the run, and that must be a file");
    }
    if (!file.empty()) journal_.emplace(Journal::path_for(file));
  }

  ExitStatus carry_out() {
    if (options_.resumes && journal_ && !journal_->is_begun() && output_.is_json()) {
      if (const auto file = finished_run(output_.replaceable_file(), offer_.header.context)) {
        if (!file->value["benchmarks"].items().empty()) {
          write_page(run_from(*file, options_.output.file));
        }
        return status_of_finished(file->value);
      }
    }
    if (!options_.profile.tensor_folder.empty()) pool_.save_tensors();
    std::cerr << offer_.banner;

    Scheduler campaign(offer_, pool_.stations(), campaign_options());
    Record& context = offer_.header.context;
    if (options_.resumes && journal_ && journal_->has_entries()) {
      context.emplace_back("resumed_rows", resume(*journal_, context, campaign));
    } else if (journal_) {
      begin_afresh(*journal_, context);
    }
    try {
      return measure(campaign);
    } catch (const std::exception& error) {
      const bool has_rows = journal_ && journal_->has_entries();
      throw std::runtime_error(error.what() + (has_rows ? "; " + way_to_resume() : ""));
    }
  }

 private:
  Scheduler::Options campaign_options() {
    Scheduler::Options chosen{
        .processes = options_.is_dry_run ? 0 : options_.runs,
        .flags = options_.repetition,
        .digest = value_of(offer_.header.context, "settings")["cases"].text(),
        .record =
            [this](const Value& entry) {
              if (journal_) journal_->add(entry);
            },
        .show_progress = std::bind_front(&RunOutput::show_progress, &output_)};
    if (options_.is_dry_run) chosen.flags.repetitions = 1;
    return chosen;
  }

  ExitStatus measure(Scheduler& campaign) {
    if (campaign.repetitions_in_all() > 1) {
      offer_.header.longest_name += std::string_view("_median").size();
    }
    output_.begin(offer_.header);
    std::optional<InterruptionNote> note;
    if (journal_) note.emplace("interrupted; " + way_to_resume(), output_.draft_path());

    RunMessages messages = campaign.run(std::bind_front(&RunOutput::display, &output_),
                                        std::bind_front(&RunOutput::store, &output_));
    if (!options_.shard.empty()) messages.allow_measuring_nothing();
    if (const auto run = output_.finish(offer_.views, messages.is_empty_handed())) write_page(*run);
    if (journal_) journal_->discard();
    for (const std::string& message : messages.messages()) say(message);
    return messages.is_failure() ? kFailure : kFine;
  }

  void write_page(const Run& run) const {
    if (const auto& page = output_.page())
      page->write(run_page(report_with_findings({&run, 1}), {}).html());
  }

  std::string way_to_resume() const {
    return "the same command with --resume goes on from " +
           Journal::path_for(output_.replaceable_file()).string();
  }

  const RunOptions& options_;
  WorkerPool pool_;
  Manifest offer_;
  std::optional<Journal> journal_;  // whose lock must outlast the output's draft
  RunOutput output_;
};

}  // namespace

ExitStatus run_command(const RunOptions& options) {
  if (options.lists_only) return list_cases(options);
  // A mistyped folder is refused before a worker opens the device, which takes seconds on a GPU.
  for (const std::string& path : {options.output.file, options.output.html_file}) {
    if (!path.empty()) const OutputFile writable(path);
  }
  keep_piped_inputs(options.sweep);
  return Runner(options).carry_out();
}

}  // namespace layer_bench
