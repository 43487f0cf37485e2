#include "results/io/history.h"

#include <fmt/format.h>

#include <filesystem>

#include "layers/device.h"
#include "results/io/run_file.h"
#include "results/network_times.h"
#include "support/compression.h"
#include "support/errors.h"
#include "support/json.h"

namespace layer_bench {
namespace {

using sqlite::Database;
using sqlite::Statement;

constexpr std::int64_t kApplicationId = 0x4C42'4831;  // "LBH1"
constexpr std::int64_t kHistoryVersion = 2;

constexpr auto kSchema = R"(
CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, date TEXT NOT NULL, commit_id TEXT NOT NULL,
  machine TEXT NOT NULL, device TEXT NOT NULL, host TEXT NOT NULL, versions TEXT NOT NULL,
  cases INTEGER NOT NULL);
CREATE TABLE files (
  run_id INTEGER PRIMARY KEY REFERENCES runs, checksum INTEGER NOT NULL, bytes INTEGER NOT NULL,
  compressed BLOB NOT NULL);
CREATE INDEX files_by_checksum ON files (checksum);
)";

// Cases and networks have tables of the same form.
struct Tables {
  const char* names;
  const char* points;
  const char* diagnostics;
};

Tables tables_of(History::Subject subject) {
  return subject == History::Subject::kCase ? Tables{"cases", "results", "traits"}
                                            : Tables{"networks", "totals", "layer_lists"};
}

std::string schema_of(History::Subject subject, const char* schema) {
  const auto [names, points, diagnostics] = tables_of(subject);
  return fmt::format(R"(
CREATE TABLE {0}.{1} (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE {0}.{3} (id INTEGER PRIMARY KEY, json TEXT NOT NULL UNIQUE);
CREATE TABLE {0}.{2} (
  case_id INTEGER REFERENCES {1}, run_id INTEGER REFERENCES runs, outcome TEXT NOT NULL,
  seconds REAL, processes INTEGER, crowded INTEGER, shared INTEGER,
  traits_id INTEGER NOT NULL REFERENCES {3},
  compute_probe REAL, integer_probe REAL, memory_probe REAL, launch_probe REAL,
  PRIMARY KEY (case_id, run_id)) WITHOUT ROWID;
)",
                     schema, names, points, diagnostics);
}

InputError nothing_added(const std::string& path) {
  return InputError{path + " holds no history yet; `layer_bench history add RUN` starts one"};
}

std::string existing(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::exists(path, ignored)) throw nothing_added(path);
  return path;
}

// Gives each distinct text of a table one id.
class Dictionary {
 public:
  Dictionary(const Database& database, const std::string& table, const std::string& column)
      : find_(database, fmt::format("SELECT id FROM {} WHERE {} = ?", table, column)),
        add_(database, fmt::format("INSERT INTO {} ({}) VALUES (?) RETURNING id", table, column)) {}

  std::int64_t id_of(const std::string& text) {
    if (find_.with({text}).next()) return find_.whole(0);
    add_.with({text}).next();
    return add_.whole(0);
  }

 private:
  Statement find_;
  Statement add_;
};

// The run's own, unless one is given; if it has none that can be read, now.
std::string date_for(const Database& database, const std::string& given, const Run& run) {
  Statement in_utc(database,
                   "SELECT strftime('%Y-%m-%dT%H:%M:%SZ', ?1) WHERE date(substr(?1, 1, 10), '+0 "
                   "days') = substr(?1, 1, 10) OR ?1 = 'now'");
  for (const std::string& date : {given, field_text(run.context, "date"), std::string("now")}) {
    if (in_utc.with({date}).next() && !in_utc.text(0).empty()) break;
    if (!given.empty()) {
      throw InputError(
          "--date takes 2026-01-31 or 2026-01-31T17:05:00+01:00 (git's %cI), and not " + given);
    }
  }
  return std::string(in_utc.text(0));
}

// "oneDNN 3.13.4"
std::string versions_of(const Summary& summary) {
  for (const CaseSummary& each : summary.cases) {
    const Value* versions = find_field(each.diagnostics, "versions");
    if (versions != nullptr) return versions_text(versions->fields());
  }
  return "";
}

}  // namespace

std::string HistoryRun::machine() const {
  return labels.machine.empty() ? device : labels.machine + ": " + device;
}

History::History(const std::string& path, Access access)
    : database_(access == Access::kWrite ? path : existing(path), access == Access::kWrite) {
  database_.execute(access == Access::kWrite ? "BEGIN IMMEDIATE" : "BEGIN");
  if (database_.number("SELECT count(*) FROM sqlite_schema") == 0) {
    if (access == Access::kRead) throw nothing_added(path);
    database_.execute(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = 1; {} {}",
                                  kApplicationId, kSchema, schema_of(Subject::kCase, "main")));
  }
  if (database_.number("PRAGMA application_id") != kApplicationId) {
    throw InputError(path + " is another program's database");
  }
  expect_readable_format(path + ": the history", database_.number("PRAGMA user_version"),
                         kHistoryVersion);
  if (database_.number("PRAGMA user_version") == 1) add_totals_of_format_1(access);
}

// Format 1 has no totals, but it has each run whole. A reader leaves the file as it is.
void History::add_totals_of_format_1(Access access) {
  database_.execute(schema_of(Subject::kNetwork, access == Access::kWrite ? "main" : "temp"));
  for (const HistoryRun& stored : runs()) {
    const Run run = read_run(text_of(stored.id), database_.path());
    add_points(Subject::kNetwork, stored.id, network_times(summarize({&run, 1})));
  }
  if (access == Access::kWrite) {
    database_.execute(fmt::format("PRAGMA user_version = {}", kHistoryVersion));
  }
}

void History::commit() const { database_.execute("COMMIT"); }

History::Added History::add(const std::string& text, const Run& run, const RunLabels& labels) {
  const std::uint32_t sum = checksum(text);
  Statement alike(database_, "SELECT run_id FROM files WHERE checksum = ?");
  for (alike.with({sum}); alike.next();) {
    if (text_of(alike.whole(0)) == text) return {.id = alike.whole(0)};
  }
  const Summary summary = summarize({&run, 1});
  const std::int64_t id = database_.number(
      "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
      {date_for(database_, labels.date, run),
       labels.commit.empty() ? field_text(run.context, "commit") : labels.commit, labels.machine,
       summary.platform.text(), field_text(run.context, "host_name"), versions_of(summary),
       summary.cases.size()});
  Statement(database_, "INSERT INTO files VALUES (?, ?, ?, ?)")
      .with({id, sum, text.size()})
      .with_blob(4, compressed(text))
      .next();
  add_points(Subject::kCase, id, summary.cases);
  add_points(Subject::kNetwork, id, network_times(summary));
  return {.id = id, .is_new = true};
}

void History::add_points(Subject subject, std::int64_t run_id,
                         const std::vector<CaseSummary>& points) {
  const Tables tables = tables_of(subject);
  Dictionary cases(database_, tables.names, "name");
  Dictionary diagnostics(database_, tables.diagnostics, "json");
  Statement insert(
      database_,
      fmt::format("INSERT INTO {} VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", tables.points));
  for (const CaseSummary& each : points) {
    const CaseTime& time = each.time;
    const bool is_measured = each.outcome == Outcome::kMeasured;
    const Record told = is_measured ? each.diagnostics : Record{{"message", each.message}};
    List fields{cases.id_of(each.name),
                run_id,
                name_of(each.outcome),
                is_measured ? time.seconds : Value(),
                time.processes,
                time.was_crowded ? 1 : 0,
                each.shared_with.empty() ? 0 : 1,
                diagnostics.id_of(to_json(told))};
    for (const double probe : time.probes.value_or(PerProbe{})) {
      fields.emplace_back(probe > 0 ? std::optional(probe) : std::nullopt);
    }
    insert.with(fields).next();
  }
}

void History::remove(std::int64_t run_id) {
  if (database_.number("DELETE FROM runs WHERE id = ? RETURNING id", {run_id}) == 0) {
    throw InputError(fmt::format("{} has no run {}", database_.path(), run_id));
  }
  database_.execute(
      fmt::format("DELETE FROM files WHERE run_id = {0}; DELETE FROM results WHERE run_id = {0}; "
                  "DELETE FROM totals WHERE run_id = {0}",
                  run_id));
}

std::vector<HistoryRun> History::runs() const {
  std::vector<HistoryRun> runs;
  Statement query(database_,
                  "SELECT id, commit_id, machine, date, device, host, versions, cases, "
                  "julianday(date) FROM runs ORDER BY date, id");
  const auto text = [&](int column) { return std::string(query.text(column)); };
  while (query.next()) {
    runs.push_back({.id = query.whole(0),
                    .labels = {.commit = text(1), .machine = text(2), .date = text(3)},
                    .device = text(4),
                    .host = text(5),
                    .versions = text(6),
                    .cases = query.whole(7),
                    .day = query.real(8)});
  }
  return runs;
}

std::vector<HistoryCase> History::cases(Subject subject) const {
  std::vector<HistoryCase> cases;
  for (Statement query(
           database_, fmt::format("SELECT id, name FROM {} ORDER BY id", tables_of(subject).names));
       query.next();) {
    cases.push_back({query.whole(0), std::string(query.text(1))});
  }
  return cases;
}

std::vector<HistoryPoint> History::points(Subject subject, std::int64_t case_id,
                                          std::span<const HistoryRun* const> runs) const {
  Statement query(
      database_,
      fmt::format("SELECT run_id, outcome, seconds, processes, crowded, shared, traits_id, "
                  "compute_probe, integer_probe, memory_probe, launch_probe FROM {} "
                  "WHERE case_id = ? AND run_id BETWEEN ? AND ? ORDER BY run_id",
                  tables_of(subject).points));
  std::vector<HistoryPoint> points;
  auto run = runs.begin();
  for (query.with({case_id, runs.front()->id, runs.back()->id}); query.next();) {
    const std::int64_t run_id = query.whole(0);
    while ((*run)->id < run_id) ++run;
    if ((*run)->id != run_id) continue;
    const PerProbe probes{query.real(7), query.real(8), query.real(9), query.real(10)};
    points.push_back({.run = *run,
                      .outcome = parse_enum<Outcome>(query.text(1)),
                      .seconds = query.real(2),
                      .processes = static_cast<int>(query.whole(3)),
                      .was_crowded = query.whole(4) != 0,
                      .is_shared = query.whole(5) != 0,
                      .probes = probes[0] > 0 ? std::optional(probes) : std::nullopt,
                      .diagnostics = query.whole(6)});
  }
  return points;
}

Record History::diagnostics(Subject subject, std::int64_t id) const {
  Statement query(database_,
                  fmt::format("SELECT json FROM {} WHERE id = ?", tables_of(subject).diagnostics));
  if (!query.with({id}).next()) return {};
  return read_json(query.text(0), database_.path()).value.fields();
}

std::string History::text_of(std::int64_t run_id) const {
  Statement query(database_, "SELECT compressed, bytes FROM files WHERE run_id = ?");
  if (!query.with({run_id}).next()) {
    throw InputError(fmt::format("{} has no run {}", database_.path(), run_id));
  }
  return decompressed(query.text(0), query.whole(1));
}

}  // namespace layer_bench
