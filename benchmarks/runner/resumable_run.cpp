#include "benchmarks/runner/resumable_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>

#include "benchmarks/runner/run_context.h"
#include "benchmarks/runner/run_output.h"
#include "benchmarks/runner/runner.h"
#include "benchmarks/runner/worker_pool.h"
#include "results/io/inferred_variants.h"
#include "results/io/outputs.h"
#include "results/io/run_file.h"
#include "support/interruption.h"
#include "support/terminal.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

Record settings_with_shard(const Record& context) {
  Record settings = run_settings_of(context);
  const Value shard = value_of(context, "shard")["index"];
  if (!shard.is_unknown()) settings.emplace_back("shard", shard);
  return settings;
}

// Any field of --benchmark_context may name the commit, so all count. A journal has them under
// "context", and a run in its context, with their names under "user_fields".
Record users_fields_of(const Record& context, const std::vector<std::string>& names) {
  Record fields;
  for (const std::string& name : names) {
    if (const Value* value = find_field(context, name)) fields.emplace_back(name, *value);
  }
  return fields;
}

Record users_fields_of(const Record& context) {
  return users_fields_of(context, texts_of(value_of(context, "user_fields")));
}

bool is_same_run(const Record& earlier, const Record& context) {
  const Record fields = users_fields_of(context);
  const std::vector<std::string> names = names_in_either(users_fields_of(earlier), fields);
  return changed_fields(settings_with_shard(earlier), settings_with_shard(context)).empty() &&
         changed_fields(users_fields_of(earlier, names), fields).empty();
}

std::vector<std::string> changes_since(const Journal& journal, const Record& context) {
  Record earlier = journal.settings();
  Record now = settings_with_shard(context);
  const Value fields = value_of(earlier, "context");
  for (Record* settings : {&earlier, &now}) {
    std::erase_if(*settings, [](const auto& field) {
      return field.first == "context" || field.first == "commit";
    });
  }
  std::vector<std::string> changes = changed_fields(earlier, now);
  if (fields.is_unknown()) return changes;  // the first release's journals do not have them
  std::ranges::move(changed_fields(fields.fields(), users_fields_of(context)),
                    std::back_inserter(changes));
  return changes;
}

// The file's run, if it is the whole of one with the same settings.
std::optional<Run> finished_run(const std::filesystem::path& file, const Record& context) {
  Run run;
  try {
    run = parse_run(read_text_file(file), file);
  } catch (const InputError&) {
    return std::nullopt;
  }
  if (run.was_cut_off || !is_same_run(run.context, context)) return std::nullopt;
  say(fmt::format(
      "nothing is missing from {}, the run of {}; without --resume it is measured again",
      file.string(), field_text(run.context, "date")));
  if (run.variants.empty()) infer_variants(run);
  return run;
}

ExitStatus status_of_finished(const Run& run) {
  const bool has_enough =
      run.count(Outcome::kMeasured) > 0 || find_field(run.context, "shard") != nullptr;
  if (run.rows.empty() || (has_enough && run.count(Outcome::kFailed) == 0)) return kFine;
  say("error: that run has cases that failed, or none that was measured");
  return kFailure;
}

void begin_afresh(Journal& journal, const Record& context) {
  std::string kept = journal.path().string() + ".old";
  for (int number = 2; std::filesystem::exists(kept); ++number) {
    kept = fmt::format("{}.old{}", journal.path().string(), number);
  }
  if (journal.has_entries()) {
    say("warning: this run starts afresh, for want of --resume. To go on with the interrupted one, "
        "stop this one and first run: " +
        shell_command({"mv", kept, journal.path()}));
  }
  Record settings = settings_with_shard(context);
  settings.emplace_back("context", users_fields_of(context));
  journal.begin(settings, kept);
}

// Returns how many results the runner got.
std::size_t resume(Journal& journal, const Record& context, Runner& runner) {
  const std::string path = journal.path();
  const std::vector<std::string> changes = changes_since(journal, context);
  if (!changes.empty()) {
    throw InputError(fmt::format(
        "{} is the journal of a run with other settings:\n  {}\nGive the same ones to go on, or "
        "start afresh without --resume",
        path, join(changes, "\n  ")));
  }
  std::size_t results = 0;
  int line = 1;
  journal.resume([&](const Value& entry) {
    ++line;
    try {
      results += runner.restore(entry);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path, line, error.what()));
    }
  });
  say(fmt::format("resuming with {} from {}", counted(static_cast<std::int64_t>(results), "row"),
                  path));
  return results;
}

class ResumableRun {
 public:
  ResumableRun(const RunOptions& options, std::string (*page_of)(Run))
      : options_(options),
        page_of_(page_of),
        pool_(options),
        manifest_(pool_.manifest()),
        output_(options, manifest_.inputs) {
    const std::filesystem::path file = output_.replaceable_file();
    if (options.resumes && file.empty()) {
      throw InputError("--resume needs the --benchmark_out of the run, and that must be a file");
    }
    if (!file.empty()) journal_.emplace(Journal::path_for(file));
  }

  ExitStatus carry_out() {
    if (options_.resumes && journal_ && !journal_->is_begun() && output_.is_json()) {
      if (std::optional<Run> run = finished_run(output_.replaceable_file(), manifest_.context)) {
        const ExitStatus status = status_of_finished(*run);
        write_page(std::move(run));
        return status;
      }
    }
    if (!options_.profile.tensor_folder.empty()) pool_.save_tensors();
    std::cerr << manifest_.banner;

    Runner::Options chosen{options_.is_dry_run ? 0 : options_.runs, options_.repetition,
                           journal_ ? &*journal_ : nullptr};
    if (options_.is_dry_run) chosen.flags.repetitions = 1;
    Runner runner(manifest_, pool_.executors(), chosen);
    Record& context = manifest_.context;
    if (options_.resumes && journal_ && journal_->has_entries()) {
      context.emplace_back("resumed_rows", resume(*journal_, context, runner));
    } else if (journal_) {
      begin_afresh(*journal_, context);
    }
    try {
      return measure(runner);
    } catch (const std::exception& error) {
      const bool has_rows = journal_ && journal_->has_entries();
      throw std::runtime_error(error.what() + (has_rows ? "; " + way_to_resume() : ""));
    }
  }

 private:
  ExitStatus measure(Runner& runner) {
    output_.begin(manifest_.run());
    std::optional<InterruptionNote> note;
    if (journal_) note.emplace("interrupted; " + way_to_resume(), output_.draft_path());

    RunMessages messages = runner.run(output_);
    if (!options_.shard.empty()) messages.allow_measuring_nothing();
    write_page(output_.finish(messages.is_empty_handed()));
    if (journal_) journal_->discard();
    // An error must make sense without the table.
    const bool rows_show_skips = options_.output.format == "console" && !messages.is_empty_handed();
    for (const std::string& message : messages.messages(rows_show_skips)) say(message);
    return messages.is_failure() ? kFailure : kFine;
  }

  void write_page(std::optional<Run> run) const {
    const std::optional<OutputFile>& page = output_.page();
    if (page && run && !run->rows.empty()) page->write(page_of_(std::move(*run)));
  }

  std::string way_to_resume() const {
    return "the same command with --resume goes on from " +
           Journal::path_for(output_.replaceable_file()).string();
  }

  const RunOptions& options_;
  std::string (*page_of_)(Run);
  WorkerPool pool_;
  Manifest manifest_;
  std::optional<Journal> journal_;  // whose lock must outlast the output's draft
  RunOutput output_;
};

}  // namespace

ExitStatus run_to_outputs(const RunOptions& options, std::string (*page_of)(Run)) {
  Outputs::expect_writable({options.output.file, options.output.html_file});
  return ResumableRun(options, page_of).carry_out();
}

}  // namespace layer_bench
