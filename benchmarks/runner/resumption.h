#pragma once

#include <filesystem>
#include <optional>

#include "benchmarks/runner/scheduler.h"
#include "results/io/journal.h"
#include "support/errors.h"
#include "support/json_reader.h"
#include "support/terminal.h"

namespace layer_bench {

// How a run to a file begins: afresh, or from the journal of one that was interrupted.

// The file's contents if it is the whole of a run with the same settings, which is then said.
std::optional<ParsedJson> finished_run(const std::filesystem::path& file, const Record& context);
// The status that it ended with.
ExitStatus status_of_finished(const Value& run);

// Each makes the journal ready for new entries.
void begin_afresh(Journal& journal, const Record& context);
// Returns how many results the campaign got. Throws InputError if the journal is of another run.
std::size_t resume(Journal& journal, const Record& context, Scheduler& campaign);

}  // namespace layer_bench
