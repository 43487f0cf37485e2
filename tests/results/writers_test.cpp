#include <algorithm>
#include <limits>
#include <sstream>

#include "results/io/console_writer.h"
#include "results/io/csv_writer.h"
#include "results/io/json_writer.h"
#include "support/csv.h"
#include "support/progress_bar.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

RunHeader header() {
  return {.context = {{"host_name", "h"}},
          .counters = {{"flops", "flop"}, {"achieved_occupancy", "%"}, {"energy", "J"}},
          .layer_fields = {"name", "kernels"},
          .longest_name = 40};
}

Row measured(const std::string& name, std::int64_t index, double nanoseconds) {
  return {.name = name + "/manual_time",
          .family_index = index,
          .iterations = 5,
          .real_time = nanoseconds,
          .cpu_time = 10,
          .counters = {{"flops", 3'700'000'000},
                       {"dram_read_bytes", 1e6},
                       {"dram_write_bytes", 5e5},
                       {"achieved_occupancy", 87.4},
                       {"memory_bound", 0}},
          .layer = {{"case", name},
                    {"name", name},
                    {"variants", List{"net/fp32"}},
                    {"kernels", List{Record{{"name", "jit"}}}},
                    {"sources", Record{{"flops", "modelled"},
                                       {"dram_read_bytes", "modelled"},
                                       {"achieved_occupancy", "measured"}}}}};
}

Row skipped(const std::string& why) {
  return {.name = "s/manual_time",
          .family_index = 9,
          .outcome = Outcome::kSkipped,
          .message = why,
          .layer = {{"case", "s"}, {"variants", List{"net/fp32"}}}};
}

template <class Writer>
std::string written(const std::vector<Row>& rows, const auto&... more) {
  std::ostringstream out;
  Writer writer(out, header(), more...);
  for (const Row& row : rows) writer.add(row);
  writer.finish({{{"case", "flat"}}});
  return out.str();
}

// With each run of spaces as one.
std::string console(const std::vector<Row>& rows, const ConsoleStyle& style = {}) {
  std::string text = written<ConsoleWriter>(rows, style);
  while (contains(text, "  ")) text = replace_all(text, "  ", " ");
  return text;
}

TEST(JsonWriter, StaysStrictWhateverARowHolds) {
  Row row = measured("a\"\\\n\xff", 0, 1500);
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
  EXPECT_EQ(
      split(written<CsvWriter>({skipped("no, really"), measured("a", 0, 1500)})),
      (Strings{
          "name,iterations,real_time,cpu_time,time_unit,bytes_per_second,items_per_second,"
          "label,error_occurred,error_message,skipped,skip_message,run_type,"
          "repetition_index,aggregate_name,flops,achieved_occupancy,energy,layer_name,kernels",
          R"(s/manual_time,0,,,ns,,,,,,true,"no, really",iteration,0,,,,,,)",
          R"(a/manual_time,5,1500,10,ns,,,,,,,,iteration,0,,3700000000,87.4,,a,"[{""name"":""jit""}]")",
          "flat,,,,,,,,,,,,view,,,,,,,"}));
}

TEST(Csv, ANameNeverBecomesAFormula) { EXPECT_EQ(csv_line({"=1+1", -1}), "'=1+1,-1\n"); }

TEST(ConsoleWriter, MarksWhatIsModelledAndLeavesTheUnknownBlank) {
  EXPECT_TRUE(contains(console({measured("a", 0, 1500)}),
                       "\na 1.50 us ~3.70 G ~1.50 MB 87% compute - jit\n"));
  EXPECT_TRUE(contains(console({measured("a", 0, 1500)}, {.time_unit = "ms"}), "\na 0.00150 ms "));
}

TEST(ConsoleWriter, MarksSharedAndReferenceRowsAndPrintsAnyDeclaredCounter) {
  Row row = measured("a", 0, 1500);
  append(row.layer, {{"shared_with", "b"}, {"reference_kernel", true}, {"disturbed", true}});
  row.counters.emplace_back("energy", 2500.0);
  EXPECT_TRUE(contains(console({row}), " =!?jit\n energy=2.50 kJ\n"));
}

TEST(ConsoleWriter, TotalsCountEachCaseOnceAndSayWhatTheyLeaveOut) {
  Row median = measured("b", 1, 3000);
  median.aggregate = "median";
  Row spread = measured("b", 1, 7);
  spread.aggregate = "stddev";
  EXPECT_TRUE(
      contains(console({measured("a", 0, 1000), measured("b", 1, 2000), measured("b", 1, 4000),
                        median, spread, skipped("why")}),
               "\nnet/fp32 4.00 us ~7.40 G ~3.00 MB 2 layers, 1 left out; slowest b, 75%\n"));
}

TEST(ConsoleWriter, ACaseThatTwoVariantsShareIsInBothTotals) {
  Row pinned = measured("a", 0, 1000);
  pinned.layer.insert(pinned.layer.begin(), {"variants", List{"net/fp32", "net/bf16"}});
  const std::string text = console({pinned, measured("b", 1, 2000)});
  EXPECT_TRUE(contains(text, "\nnet/fp32 3.00 us "));
  EXPECT_TRUE(contains(text, "\nnet/bf16 1.00 us "));
}

TEST(ConsoleWriter, SetsTheWinnerBesideTheHeuristicsChoice) {
  const auto engine = [](const char* name, double seconds) {
    return Record{
        {"name", name}, {"seconds", seconds}, {"workspace_bytes", 2000}, {"build_seconds", 0.25}};
  };
  Row row = measured("a", 0, 1500);
  row.layer.emplace_back("engine", "jit");
  row.layer.emplace_back("engines",
                         List{engine("gemm", 3e-6), engine("other", 2e-6), engine("jit", 1e-6)});
  EXPECT_TRUE(contains(console({row}),
                       "\n heuristic: gemm, 3.00 us, 2.00 kB of workspace, built in 250 ms"
                       "\n best of 3: jit, 1.00 us, 2.00 kB of workspace, built in 250 ms\n"));
}

TEST(ConsoleWriter, NoLineIsOver120ColumnsAndNoMessageIsCut) {
  Row row = measured(std::string(130, 'n'), 0, 1e12);
  row.layer.insert(row.layer.begin(), {"kernels", List{Record{{"name", std::string(90, 'k')}}}});
  const std::string text =
      written<ConsoleWriter>({row, skipped(std::string(150, 'x') + " end")}, ConsoleStyle());
  for (const std::string& line : split(text)) EXPECT_LE(line.size(), 120U) << line;
  EXPECT_EQ(std::ranges::count(text, 'x'), 150);
}

TEST(ProgressBar, TellsTheTimeLeftOnceItCan) {
  EXPECT_EQ(progress_text(0, 0), "[--------------------]   0%");
  EXPECT_EQ(progress_text(0.25, 30), "[#####---------------]  25%  1:30 left");
}

}  // namespace
}  // namespace layer_bench::testing
