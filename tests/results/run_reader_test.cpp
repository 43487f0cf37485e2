#include <functional>

#include "results/io/repeatable_command.h"
#include "results/io/run_file.h"
#include "results/summary.h"
#include "support/json.h"
#include "support/text.h"
#include "support/text_file.h"
#include "tests/support/checks.h"
#include "tests/support/made_up_runs.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Run run_of(const std::string& text) { return read_run(text, "f.json"); }

Summary summary_of(const std::string& rows) {
  const auto run = run_of(R"({"benchmarks": [)" + rows + "]}");
  return summarize({&run, 1});
}

Value random_value(Dice& dice, int depth) {
  const std::int64_t kind = dice.between(0, depth == 0 ? 3 : 5);
  if (kind == 0) return dice.between(-1000, 1000);
  if (kind == 1) return dice.fraction() - 0.5;
  if (kind == 2) return dice.between(0, 1) == 1;
  if (kind == 3) {
    return Strings{"NaN", "a\"b", "back\\", "line\nbreak", "-inf é"}[dice.between(0, 4)];
  }
  List items;
  Record fields;
  for (std::int64_t i = dice.between(0, 3); i > 0; --i) {
    items.push_back(random_value(dice, depth - 1));
    fields.emplace_back("key" + std::to_string(i), items.back());
  }
  return kind == 4 ? Value(items) : Value(fields);
}

TEST(JsonReader, ReadsWhateverWasWritten) {
  Dice dice(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Value value = random_value(dice, 3);
    EXPECT_EQ(read_json(to_json(value), "f").value, value);
  }
}

TEST(JsonReader, NamesTheLineOfAMistake) {
  EXPECT_TRUE(contains(input_error([] { read_json("{\n\"a\": 1,\n\"b\" 2}", "f.json"); }),
                       "f.json:3: not valid JSON"));
  EXPECT_TRUE(contains(input_error([] { read_json(std::string(5000, '['), "f"); }), "nests over"));
  EXPECT_TRUE(contains(input_error([] { read_run_json(" \n", "f"); }), "f: it is empty"));
}

TEST(RunReader, AFileCutOffAnywhereGivesItsCompleteRows) {
  MadeUpRun made = MadeUpRun::of(3);
  made.processes = 1;
  made.has_probes = false;
  const std::string text = made.json();
  const std::size_t first_row = text.find("\n{") + 1;
  for (std::size_t size = text.find(",\n", first_row); size + 1 < text.size(); ++size) {
    std::size_t complete = 0;
    for (std::size_t end = text.find("}}", first_row); end < size - 1;
         end = text.find("}}", end + 2)) {
      ++complete;
    }
    const auto run = run_of(text.substr(0, size) + std::string(size % 2, '\0'));
    EXPECT_TRUE(run.was_cut_off) << size;
    EXPECT_EQ(run.rows.size(), complete) << size;
  }
  EXPECT_TRUE(contains(input_error([&] { run_of(text.substr(0, 40)); }), "before its first row"));
}

TEST(RunReader, TakesWhatGoogleBenchmarkWritesAndJsonForbids) {
  const Summary summary = summary_of(
      R"({"name": "a", "real_time": 2, "time_unit": "ms", "rate": -Infinity, "hash": 18446744073709551615},
         {"name": "b", "real_time": NaN},
         {"name": "c", "error_occurred": true, "error_message": "two)"
      "\n"
      R"(lines", "real_time": 0})");
  EXPECT_DOUBLE_EQ(summary.cases.at(0).time.seconds, 2e-3);
  EXPECT_EQ(summary.cases.at(1).message, "its time is not a number above 0");
  EXPECT_EQ(summary.cases.at(2).outcome, Outcome::kFailed);
  EXPECT_EQ(summary.cases.at(2).message, "two lines");
}

TEST(RunReader, StatisticsAreNotCasesAndStandInOnlyForMissingRepetitions) {
  const Summary summary = summary_of(R"(
      {"name": "a", "real_time": 1}, {"name": "a", "real_time": 3}, {"name": "a", "real_time": 2},
      {"name": "a_mean", "real_time": 50}, {"name": "a_stddev", "real_time": 60},
      {"name": "b_mean", "real_time": 7}, {"name": "b_median", "real_time": 8},
      {"name": "c_BigO", "real_coefficient": 1},
      {"name": "d_mean", "run_type": "iteration", "real_time": 4})");
  ASSERT_EQ(summary.cases.size(), 3U);
  EXPECT_DOUBLE_EQ(summary.cases[0].time.seconds, 2e-9);
  EXPECT_EQ(summary.cases[0].time.processes, 1);
  EXPECT_DOUBLE_EQ(summary.cases[1].time.seconds, 8e-9);
  EXPECT_EQ(summary.cases[2].name, "d_mean");
}

TEST(RunReader, AnotherProgramsBenchmarksThatShareANameStayApart) {
  for (const char* key : {"family_index", "per_family_instance_index"}) {
    const Summary summary = summary_of(replace_all(R"(
        {"name": "f", "KEY": 1, "real_time": 5}, {"name": "f", "KEY": 0, "real_time": 1},
        {"name": "f", "KEY": 1, "real_time": 7})",
                                                   "KEY", key));
    ASSERT_EQ(summary.cases.size(), 2U) << key;
    EXPECT_EQ(summary.cases[0].name, "f/#2");
    EXPECT_NEAR(summary.cases[0].median_seconds, 6e-9, 1e-15);
  }
  EXPECT_EQ(summary_of(R"({"name": "f", "repetition_index": 0, "real_time": 1},
      {"name": "f", "repetition_index": 1, "real_time": 1},
      {"name": "f", "repetition_index": 0, "real_time": 9})")
                .cases.size(),
            2U);
}

TEST(RunReader, WritesBackEveryFieldOfTheFrozenRuns) {
  const std::function<void(const Value&, const Value&)> expect_kept = [&](const Value& before,
                                                                          const Value& after) {
    for (const auto& [key, value] : before.fields()) {
      SCOPED_TRACE(key);
      expect_kept(value, after[key]);
    }
    ASSERT_EQ(after.items().size(), before.items().size());
    for (std::size_t i = 0; i < before.items().size(); ++i) {
      expect_kept(before.items()[i], after.items()[i]);
    }
    if (before.as<Record>() == nullptr && before.as<List>() == nullptr) {
      EXPECT_TRUE(before == after ||
                  (before.as_number() && before.as_number() == after.as_number()))
          << before.text();
    }
  };
  for (const char* name :
       {"run_v1.json", "runs_v1.json", "imported_v1.json", "advised_v1.json", "variants_v1.json"}) {
    SCOPED_TRACE(name);
    const std::string text = read_file(fixture(name));
    expect_kept(read_json(text, name).value, read_json(run_json(run_of(text)), name).value);
  }
}

TEST(RunReader, RefusesWhatItCannotTrust) {
  const auto error_of = [](const std::string& text) { return input_error([&] { run_of(text); }); };
  EXPECT_TRUE(contains(error_of(R"({"rows": []})"), "f.json: not a run"));
  EXPECT_TRUE(
      contains(error_of(R"({"benchmarks": [{"name": "a"}]})"), "row 1: it has no real_time"));
  EXPECT_TRUE(
      contains(error_of(R"({"benchmarks": [{"name": "a", "time_unit": "min"}]})"), "'min'"));
  EXPECT_TRUE(contains(error_of(R"({"context": {"format_version": 2}, "benchmarks": [{}]})"),
                       "has format 2"));
  MadeUpRun dry = MadeUpRun::of(1);
  dry.context = {{"dry_run", "true"}};
  EXPECT_TRUE(contains(input_error([&] { dry.summary(); }), "dry run"));
}

TEST(RunReader, ReadsTheFrozenRunOfFormat1) {
  const auto run = run_of(read_file(fixture("run_v1.json")));
  const CaseSummary first = summarize({&run, 1}).cases.at(0);
  EXPECT_EQ(first.name, "conv/net/first/fp32/auto/b1/threads:1/width:16");
  EXPECT_NEAR(first.time.seconds, 3240e-9, 1e-9);
  EXPECT_EQ(field_text(first.diagnostics, "engine"), "brg_conv_fwd:avx512_core");
  EXPECT_EQ(find_field(first.diagnostics, "dram_bytes"), nullptr) << "they are modelled";
}

TEST(StoredFile, ReadsGzipEvenIfCutOffAndUtf16) {
  const Scratch scratch;
  MadeUpRun made = MadeUpRun::of(200);
  made.context = {{"note", "é"}};
  const std::string text = made.json();
  scratch.write("run", text);
  ASSERT_EQ(
      scratch
          .run("gzip -k run && head -c -2000 run.gz > cut.gz && "
               "iconv -f utf8 -t utf16 run > wide && printf '\\xef\\xbb\\xbf' | cat - run > marked")
          .status,
      0);
  for (const char* name : {"run.gz", "wide", "marked"}) {
    EXPECT_TRUE(read_text_file(scratch.path() / name) == text) << name;
  }
  const std::string part = read_text_file(scratch.path() / "cut.gz");
  EXPECT_TRUE(text.starts_with(part));
  EXPECT_GT(part.size(), text.size() / 2);
  EXPECT_TRUE(contains(input_error([&] { read_text_file(scratch.path()); }), "Is a directory"));
}

TEST(StoredCommand, GivesItsArgumentsAlsoFromTheFirstReleasesText) {
  const Strings words{"plain", "a b", "it's", "", "back\\slash", "'"};
  EXPECT_EQ(stored_arguments(command_fields(words)), words);
  EXPECT_EQ(stored_arguments(Record{{"command", shell_command(words)}}), words);
  EXPECT_EQ(stored_arguments({}), Strings());
}

TEST(FirstRelease, ASweepOfOneOpMayBeOnlyAPartOfItsNetwork) {
  MadeUpRun run = MadeUpRun::of(2);
  EXPECT_TRUE(run.summary().variants.at(0).lists_all_layers);
  run.context = {{"command", "layer_bench --sweep s.yaml"}};
  EXPECT_FALSE(run.summary().variants.at(0).lists_all_layers);
  run.cases.push_back({"relu/net/last/fp32/auto/b1"});
  EXPECT_TRUE(run.summary().variants.at(0).lists_all_layers);
}

TEST(JsonReader, IsStrictButForRunFiles) {
  EXPECT_TRUE(contains(input_error([] { read_json("[NaN]", "f"); }), "not valid JSON"));
  EXPECT_EQ(read_run_json("[NaN]", "f").value.items().at(0).as_number(), std::nullopt);
}

}  // namespace
}  // namespace layer_bench::testing
