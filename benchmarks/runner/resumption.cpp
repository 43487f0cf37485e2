#include "benchmarks/runner/resumption.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/runner/run_settings.h"
#include "results/io/run_reader.h"
#include "support/json_reader.h"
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

}  // namespace

std::optional<ParsedJson> finished_run(const std::filesystem::path& file, const Record& context) {
  ParsedJson run;
  try {
    run = read_run_json(read_text_file(file), file);
  } catch (const InputError&) {
    return std::nullopt;
  }
  const Value& earlier = run.value["context"];
  if (run.was_cut_off || !earlier["gaps"].is_unknown() || !is_same_run(earlier.fields(), context)) {
    return std::nullopt;
  }
  say(fmt::format(
      "nothing is missing from {}, the run of {}; without --resume it is measured again",
      file.string(), earlier["date"].text()));
  return run;
}

ExitStatus status_of_finished(const Value& run) {
  const List& rows = run["benchmarks"].items();
  const bool has_enough =
      count_rows(rows, Outcome::kMeasured) > 0 || !run["context"]["shard"].is_unknown();
  if (rows.empty() || (has_enough && count_rows(rows, Outcome::kFailed) == 0)) return kFine;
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

std::size_t resume(Journal& journal, const Record& context, Scheduler& campaign) {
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
      results += campaign.restore(entry);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", path, line, error.what()));
    }
  });
  say(fmt::format("resuming with {} from {}", counted(static_cast<std::int64_t>(results), "row"),
                  path));
  return results;
}

}  // namespace layer_bench
