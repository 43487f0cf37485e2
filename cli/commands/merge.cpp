#include "analysis/merge.h"

#include <algorithm>

#include "analysis/stored_inputs.h"
#include "cli/commands.h"
#include "results/io/csv_writer.h"
#include "results/io/journal.h"
#include "results/io/outputs.h"
#include "results/io/run_file.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench {

ExitStatus merge_command(const MergeOptions& options) {
  const std::vector<std::string> names = files_named(options.runs);
  if (names.empty() || options.output.empty()) {
    throw InputError("merge takes the runs of the shards, and -o FILE");
  }
  std::ranges::for_each(names, note_input_file);
  const OutputFile output = Outputs(options.forces).claim("-o", options.output, run_kind());
  const bool wants_csv = format_by_extension("-o", options.output, {"json", "csv"}) == "csv";

  std::vector<Run> files;
  for (const std::string& name : names) {
    // Either is then named as missing, with all else that is amiss.
    std::error_code ignored;
    if (!std::filesystem::exists(name, ignored) && names.size() > 1) {
      say("warning: there is no " + name);
    } else if (std::filesystem::exists(Journal::path_for(name), ignored)) {
      say("warning: " + name + " is out of date: the journal of a later run lies beside it");
    } else {
      files.push_back(run_in_text(read_text_file(name), name,
                                  "not a run; merge takes the JSON that --benchmark_out writes"));
    }
  }
  if (files.empty()) throw InputError("there is no finished shard");
  const std::int64_t shards = std::ssize(files);
  const bool is_whole = names.size() == 1 && !files[0].was_cut_off &&
                        find_field(files[0].context, "shard") == nullptr;
  const Run run = is_whole ? std::move(files[0]) : merge_shards(std::move(files));
  const std::vector<std::string> gaps = texts_of(value_of(run.context, "gaps"));
  if (!gaps.empty() && !options.allows_gaps) {
    throw InputError("the run is not whole; --partial merges what there is:\n  " +
                     join(gaps, "\n  "));
  }
  for (const std::string& gap : gaps) say("warning: " + gap);
  const std::vector<Row>& rows = run.rows;
  if (rows.empty()) throw InputError("these shards have no rows");

  const std::int64_t errors = run.count(Outcome::kFailed);
  const bool is_empty_handed = run.count(Outcome::kMeasured) == 0;
  if (is_empty_handed && output.has_contents()) {
    say(options.output + " is left as it was, since nothing was measured");
    return kFailure;
  }

  output.write(wants_csv ? run_csv(run) : run_json(run));
  say(options.output + " has " + counted(std::ssize(rows), "row") +
      (is_whole ? "" : " from " + counted(shards, "shard")) + ", with " + counted(errors, "error"));
  return errors > 0 || is_empty_handed ? kFailure : kFine;
}

}  // namespace layer_bench
