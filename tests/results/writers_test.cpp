#include <algorithm>
#include <limits>
#include <sstream>

#include "results/io/console_writer.h"
#include "results/io/csv_writer.h"
#include "results/io/run_file.h"
#include "support/csv.h"
#include "support/terminal.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Row measured(const std::string& name, double nanoseconds) {
  return {.name = name + "/manual_time",
          .repetition_index = 0,
          .iterations = 5,
          .real_time = nanoseconds,
          .cpu_time = 10,
          .counters = {{"flops", 3'700'000'000},
                       {"dram_read_bytes", 1e6},
                       {"dram_write_bytes", 5e5},
                       {"achieved_occupancy", 87.4},
                       {"memory_bound", 0}},
          .layer = {.case_name = name,
                    .name = name,
                    .kernels = {{"jit"}},
                    .sources = Record{{"flops", "modelled"},
                                      {"dram_read_bytes", "modelled"},
                                      {"achieved_occupancy", "measured"}}}};
}

Row skipped(const std::string& why) {
  return {.name = "s/manual_time",
          .repetition_index = 0,
          .skipped = true,
          .skip_message = why,
          .layer = {.case_name = "s"}};
}

// Each case is a layer of one variant.
template <class Writer>
std::string written(const std::vector<Row>& rows, const auto&... more) {
  Run run{.context = {{"host_name", "h"}},
          .units = {{"flops", "flop"}, {"achieved_occupancy", "%"}, {"energy", "J"}},
          .variants = {{.name = "net/fp32"}},
          .rows = rows,
          .views = {{.name = "flat"}}};
  std::vector<Member>& layers = run.variants[0].layers;
  for (const Row& row : rows) {
    const std::string& name = row.layer.case_name;
    if (layers.empty() || layers.back().layer != name) layers.push_back({name, "relu", name, 1, 1});
  }
  std::ostringstream out;
  Writer(out, run, more...).write_all(run);
  return out.str();
}

// With each run of spaces as one.
std::string console(const std::vector<Row>& rows, const ConsoleStyle& style = {}) {
  std::string text = written<ConsoleWriter>(rows, style);
  while (contains(text, "  ")) text = replace_all(text, "  ", " ");
  return text;
}

TEST(JsonWriter, StaysStrictWhateverARowHolds) {
  Row row = measured("a\"\\\n\xff", 1500);
  row.counters.emplace_back("energy", std::numeric_limits<double>::infinity());
  const Value run = parse_json(written<JsonWriter>({row, skipped("why")}));
  EXPECT_EQ(at(run, "benchmarks.0.layer.name"), "a\"\\\n\uFFFD");
  EXPECT_EQ(at(run, "benchmarks.0.flops"), 3'700'000'000);
  EXPECT_EQ(find_field(*at(run, "benchmarks.0").as<Record>(), "energy"), nullptr);
  EXPECT_EQ(at(run, "benchmarks.1.skip_message"), "why");
  EXPECT_EQ(at(run, "views.0.name"), "flat");
  EXPECT_EQ(at(run, "units.energy"), "J");
  EXPECT_EQ(at(parse_json(written<JsonWriter>({})), "benchmarks"), Value(List()));
}

TEST(CsvWriter, HasEveryColumnEvenIfTheFirstRowIsSkipped) {
  const Strings lines = split(written<CsvWriter>({skipped("no; really"), measured("a", 1500)}));
  ASSERT_EQ(lines.size(), 4U);
  EXPECT_TRUE(lines[0].starts_with(
      "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,"
      "label,error_occurred,error_message,skipped,skip_message,run_type,"
      "repetition_index,aggregate_name,flops,achieved_occupancy,energy,case,network,variants,layer_"
      "name,"));
  EXPECT_TRUE(lines[1].starts_with("s/manual_time,0,,,ns,,,,,,true,no; really,iteration,0,,,,,s,"));
  EXPECT_TRUE(lines[2].starts_with(
      "a/manual_time,5,1500,10,ns,,,,,,,,iteration,0,,3700000000,87.4,,a,,,a,"));
  EXPECT_TRUE(contains(lines[2], R"(,"[{""name"":""jit""}]",)"));
  EXPECT_TRUE(lines[3].starts_with("flat,,,,,,,,,,,,view,"));
  EXPECT_EQ(std::ranges::count(lines[1], ','), std::ranges::count(lines[0], ','));
}

TEST(Csv, ANameNeverBecomesAFormula) { EXPECT_EQ(csv_line({"=1+1", -1}), "'=1+1,-1\n"); }

TEST(ConsoleWriter, MarksWhatIsModelledAndLeavesTheUnknownBlank) {
  EXPECT_TRUE(
      contains(console({measured("a", 1500)}), "\na 1.50 us ~3.70 G ~1.50 MB 87% compute - jit\n"));
  EXPECT_TRUE(contains(console({measured("a", 1500)}, {.time_unit = "ms"}), "\na 0.00150 ms "));
}

TEST(ConsoleWriter, MarksSharedAndReferenceRowsAndPrintsAnyDeclaredCounter) {
  Row row = measured("a", 1500);
  row.layer.shared_with = "b";
  row.layer.reference_kernel = row.layer.disturbed = true;
  row.counters.emplace_back("energy", 2500.0);
  EXPECT_TRUE(contains(console({row}), " !jit\n energy=2.50 kJ\n"));
  EXPECT_TRUE(contains(console({row}), "1.50 us=? "));
}

TEST(ConsoleWriter, TotalsCountEachCaseOnceAndSayWhatTheyLeaveOut) {
  Row median = measured("b", 3000);
  median.aggregate_name = "median";
  Row spread = measured("b", 7);
  spread.aggregate_name = "stddev";
  EXPECT_TRUE(contains(
      console({measured("a", 1000), measured("b", 2000), measured("b", 4000), median, spread,
               skipped("why")}),
      "\nnet/fp32 4.00 us ~7.40 G ~3.00 MB a part: without 1 relu layer that cannot run;"));
}

TEST(ConsoleWriter, SetsTheWinnerBesideTheHeuristicsChoice) {
  Row row = measured("a", 1500);
  row.layer.engine = "jit";
  row.layer.engines = {
      {"gemm", 3e-6, 2000, 0.25}, {"other", 2e-6, 2000, 0.25}, {"jit", 1e-6, 2000, 0.25}};
  EXPECT_TRUE(contains(console({row}),
                       "\n heuristic: gemm, 3.00 us, 2.00 kB of workspace, built in 250 ms"
                       "\n best of 3: jit, 1.00 us, 2.00 kB of workspace, built in 250 ms\n"));
}

TEST(ConsoleWriter, CutsNoNameOrMessageWhenPiped) {
  Row row = measured(std::string(130, 'n'), 1e12);
  row.layer.kernels = {{std::string(90, 'k')}};
  const std::string text =
      written<ConsoleWriter>({row, skipped(std::string(150, 'x') + " end")}, ConsoleStyle());
  EXPECT_TRUE(contains(text, std::string(130, 'n')));
  EXPECT_TRUE(contains(text, std::string(90, 'k')));
  EXPECT_EQ(std::ranges::count(text, 'x'), 150);
}

TEST(ProgressBar, TellsTheTimeLeftOnceItCan) {
  EXPECT_EQ(progress_text(0, 0), "[--------------------]   0%");
  EXPECT_EQ(progress_text(0.25, 30), "[#####---------------]  25%  1:30 left");
}

}  // namespace
}  // namespace layer_bench::testing
