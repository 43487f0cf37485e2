#include "analysis/merge.h"

#include <algorithm>
#include <sstream>

#include "analysis/stored_inputs.h"
#include "cli/commands.h"
#include "results/io/csv_writer.h"
#include "results/io/journal.h"
#include "results/io/json_writer.h"
#include "results/io/outputs.h"
#include "results/io/run_reader.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

ShardFile load_shard(const std::string& file) {
  return {file, json_of(read_text_file(file), file,
                        "not a run; merge takes the JSON that --benchmark_out writes")};
}

}  // namespace

ExitStatus merge_command(const MergeOptions& options) {
  const std::vector<std::string> names = files_named(options.runs);
  if (names.empty() || options.output.empty()) {
    throw InputError("merge takes the runs of the shards, and -o FILE");
  }
  std::ranges::for_each(names, note_input_file);
  const OutputFile output = Outputs(options.forces).claim("-o", options.output, run_kind());
  const bool wants_csv = format_by_extension("-o", options.output, {"json", "csv"}) == "csv";

  std::vector<ShardFile> files;
  for (const std::string& name : names) {
    // Either is then named as missing, with all else that is amiss.
    std::error_code ignored;
    if (!std::filesystem::exists(name, ignored) && names.size() > 1) {
      say("warning: there is no " + name);
    } else if (std::filesystem::exists(Journal::path_for(name), ignored)) {
      say("warning: " + name + " is out of date: the journal of a later run lies beside it");
    } else {
      files.push_back(load_shard(name));
    }
  }
  if (files.empty()) throw InputError("there is no finished shard");
  const MergedRun run = merge_shards(files);
  if (!run.gaps.empty() && !options.allows_gaps) {
    throw InputError("the run is not whole; --partial merges what there is:\n  " +
                     join(run.gaps, "\n  "));
  }
  for (const std::string& gap : run.gaps) say("warning: " + gap);
  const List& rows = run.file["benchmarks"].items();
  if (rows.empty()) throw InputError("these shards have no rows");

  const std::int64_t errors = count_rows(rows, Outcome::kFailed);
  const bool is_empty_handed = count_rows(rows, Outcome::kMeasured) == 0;
  if (is_empty_handed && output.has_contents()) {
    say(options.output + " is left as it was, since nothing was measured");
    return kFailure;
  }

  std::ostringstream contents;
  if (wants_csv) {
    CsvWriter::write_parsed(contents, run.file);
  } else {
    JsonWriter::write_parsed(contents, run.file);
  }
  output.write(contents.view());
  say(options.output + " has " + counted(std::ssize(rows), "row") + " from " +
      counted(std::ssize(files), "shard") + ", with " + counted(errors, "error"));
  return errors > 0 || is_empty_handed ? kFailure : kFine;
}

}  // namespace layer_bench
