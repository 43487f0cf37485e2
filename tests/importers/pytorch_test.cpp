#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

class PytorchImport : public ::testing::Test {
 protected:
  List rows_of(const std::string& text, const std::string& table = "operators") const {
    scratch.write("t.txt", text);
    return report_rows(scratch, "t.txt --table " + table);
  }
  std::string complaint_about(const std::string& text) const {
    scratch.write("t.txt", text);
    return scratch.run("layer_bench import t.txt -o t.json").err;
  }

  Scratch scratch;
  std::string printed = read_file(fixture("published/pytorch.txt"));
};

TEST_F(PytorchImport, ReadsNamesTimesSizesAndShapes) {
  const List rows = rows_of(printed);
  EXPECT_EQ(column_of(rows, "Name"),
            (List{"aten::conv2d", "aten::cudnn_convolution", "void gemm<half, 4>(int, ...",
                  "void gemm<half, 4>(int, ...", "Add & Norm 1"}));
  EXPECT_EQ(column_of(rows, "Self CPU"), (List{20, 1180, 0, 0, -2}));
  EXPECT_EQ(column_of(rows, "Self CUDA Mem"), (List{0, 1536, 0, 0, -2 * 1024 * 1024}));
  EXPECT_EQ(column_of(rows, "kind"),
            (List{"operator", "operator", "kernel", "kernel", "operator"}));
  EXPECT_EQ(rows[0]["Input Shapes"], "[[1, 3, 8, 8], [4, 3, 3, 3], [");
  EXPECT_EQ(rows[4]["flags"], "negative_host_time");
}

TEST_F(PytorchImport, PrintsThemAsPublished) {
  scratch.write("t.txt", printed);
  const std::string table = scratch.run("layer_bench report t.txt --table operators").out;
  EXPECT_TRUE(contains(table, "59.00%   1.180ms"));
  EXPECT_TRUE(contains(table, "Self CPU time total: 2.000ms; Self CUDA time total: 4.000ms"));
}

TEST_F(PytorchImport, ReadsTheTablesAsPeopleSaveThem) {
  const List operators = rows_of(printed);
  const List modules = rows_of(printed, "modules");
  for (const char* change :
       {"tr -s ' '", "sed 's/$/\\r/'", "iconv -t UTF-16", "sed G", "sed '/^---/d'",
        R"(sed -E 's/([0-9])\.([0-9])/\1,\2/g')", "sed 's/ /\\xc2\\xa0/g'",
        R"(sed '/^small\|^large/!s/^/[rank0]: /')",
        R"(awk '/^small|^large/ {print; next} {print "12:00:" 10 + NR, "INFO", $0}')"}) {
    scratch.run(change + (" < " + published_fixture("pytorch.txt")) + " > t.txt");
    EXPECT_EQ(report_rows(scratch, "t.txt --table operators"), operators) << change;
    EXPECT_EQ(report_rows(scratch, "t.txt --table modules"), modules) << change;
  }
}

TEST_F(PytorchImport, GivesOldColumnsTodaysNames) {
  const Value row =
      rows_of(
          "Name  Self CPU total %  Self CPU total  CPU total  CUDA total %  Number of Calls\n"
          "conv2d  NaN  1.5s  2.000s  25.34%  7\n")
          .at(0);
  EXPECT_EQ(pick_fields(row.fields(),
                        {"Self CPU %", "Self CPU", "CPU total", "CUDA total %", "# of Calls"}),
            (List{{}, 1'500'000, 2'000'000, 25.34, 7}));
}

TEST_F(PytorchImport, ReadsFlopsOverloadsStacksAndOtherDevices) {
  const List rows = rows_of(
      "     Name  Overload Name  Self XPU  # of Calls  Input Shapes  Total MFLOPs  Source "
      "Location\n"
      "---------  -------------  --------  ----------  ------------  ------------  "
      "---------------\n"
      "aten::add         Tensor   3.000us           2    [[4], [4]]         1.500  a.py(3): f\n"
      "                                                                            b.py(9): g\n"
      "aten::mul                  1.000us           1            []            --\n");
  EXPECT_EQ(pick_fields(rows.at(0).fields(),
                        {"Name", "Overload Name", "Self XPU", "Total FLOPs", "Source Location"}),
            (List{"aten::add", "Tensor", 3, 1'500'000, "a.py(3): f\nb.py(9): g"}));
  EXPECT_TRUE(rows.at(1)["Total FLOPs"].is_unknown());
}

TEST_F(PytorchImport, ReadsASpreadsheetAndOurOwnCsv) {
  EXPECT_EQ(rows_of("Name;Self CPU;# of Calls\naten::mm;1,5ms;3\n").at(0)["Self CPU"], 1500);
  const List rows = rows_of(printed);
  const std::string csv =
      scratch.run("layer_bench report t.txt --table operators --format csv").out;
  EXPECT_EQ(column_of(rows_of(csv), "CPU total"), column_of(rows, "CPU total"));
}

TEST_F(PytorchImport, SetsYolosTablesSideBySide) {
  const List rows = rows_of(printed, "modules");
  EXPECT_EQ(column_of(rows, "point"), (List{"small", "small", "large kernels", "large kernels"}));
  EXPECT_EQ(column_of(rows, "time (%)"), (List{25.01, 74.99, 25, 75}));  // the second has none
  EXPECT_TRUE(
      contains(scratch.run("layer_bench report t.txt --table modules").out,
               "                             small                                 large kernels\n"
               "name     module              time (%)  time (ms)  GFLOPs   params  time (%)  time "
               "(ms)  GFLOPs   params\n"
               "model.0  models.common.Conv     25.01       1.00    0.50    7,040        25       "
               "2.00    1.50   19,328\n"));
}

TEST_F(PytorchImport, ALogsOtherLinesAndColoursCostNoRow) {
  const std::string log =
      replace_all(printed, "74.99", "WARNING: 2 of 3 workers idle\n\x1b[1;32m74.99\x1b[0m");
  EXPECT_EQ(rows_of(log, "modules"), rows_of(printed, "modules"));
  EXPECT_EQ(rows_of("Name Self CPU\na 1us\nsaving...\nb 2us\n").size(), 2U);
}

TEST_F(PytorchImport, TheSlowestOfEachTableComeFirst) {
  scratch.write("t.txt", "Name Self CPU\na 1us\nb 9s\n" + printed);
  EXPECT_EQ(report_rows(scratch, "t.txt --table operators --top 1").at(0)["Name"], "b");
  EXPECT_TRUE(contains(scratch.run("layer_bench report t.txt --filter cudnn").out, "aten::cudnn"));
}

TEST_F(PytorchImport, NamesWhatIsWrong) {
  EXPECT_TRUE(contains(complaint_about("Name,Self CPU,CPU total\na,1,2\nb,4\nc,7,8\n"),
                       "t.txt:3: the row has 2 cells"));
  EXPECT_TRUE(
      contains(complaint_about("Name,Self CPU\na,\"1,234\"\n"), "t.txt:2: nothing tells whether"));
  EXPECT_TRUE(contains(complaint_about(replace_all(printed, "590.000us", "\n")),
                       "t.txt:5: the row does not fit the header on line 2"));
  EXPECT_TRUE(contains(complaint_about(replace_all(printed, "Input Shapes", "Colour")),
                       "t.txt:2: no column of PyTorch's profiler starts like 'Colour'"));
  EXPECT_TRUE(contains(complaint_about(replace_all(printed, " 7040", "")),
                       "t.txt:14: the row has 4 cells, but its header has 5"));
  EXPECT_TRUE(contains(complaint_about(replace_all(printed, "4.0 ms", "9.0 ms")),
                       "add up to 4.00 ms, but its total is 9 ms"));
  EXPECT_TRUE(
      contains(complaint_about(printed.substr(0, printed.find("Add &"))), "may be cut off"));
}

TEST_F(PytorchImport, OperatorsAloneCannotBeCompared) {
  complaint_about(printed.substr(0, printed.find("small")));
  const Finished compared = scratch.run("layer_bench compare t.json t.json");
  EXPECT_EQ(compared.status, 2);
  EXPECT_TRUE(contains(compared.err, "holds only tables of operators"));
}

}  // namespace
}  // namespace layer_bench::testing
