#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

class XspImport : public ::testing::Test {
 protected:
  List rows(const std::string& arguments) const { return report_rows(scratch, arguments); }
  Finished import(const std::string& text) const {
    scratch.write("t.txt", text);
    return scratch.run("layer_bench import t.txt -o t.json");
  }

  Scratch scratch;
  std::string kernels = published_fixture("kernels.txt");
  std::string by_layer = published_fixture("layer_kernels.txt");
  std::string kernels_page = read_file(fixture("published/kernels.txt"));
};

TEST_F(XspImport, KeepsEachFigureUnderTheHeaderThatDescribesTheRows) {
  const List table = rows(kernels + " --table kernels");
  ASSERT_EQ(table.size(), 3U);
  EXPECT_EQ(pick_fields(table[0].fields(),
                        {"layer_shape", "layer_duration (us)", "layer_host_temp_mem_bytes",
                         "layer_device_temp_mem_bytes", "kernel_name", "kernel_memory_bound"}),
            (List{"[[1 8 32 32]]",
                  90.333,
                  4096,
                  {},
                  "void gemm<float, 128, true>(int, float const, float)",
                  false}));
  EXPECT_EQ(table[2]["kernel_arithmetic_throughput (GFlops)"], 4.1);  // 4.096, if worked out
  EXPECT_EQ(table[2]["sources"]["kernel_flops"], "imported");
}

TEST_F(XspImport, CountsALayerOnceHoweverManyKernelsItHas) {
  EXPECT_EQ(column_of(rows(kernels + " --table layers"), "layer_duration (us)"),
            (List{90.333, 21.667}));
}

TEST_F(XspImport, PutsSwappedSamplesRight) {
  const List table = rows(kernels + " --table kernels");
  EXPECT_EQ(
      pick_fields(table[0].fields(), {"achieved_occupancy", "dram_read_bytes", "flags"}),
      (List{"0.39;0.4;0.4;0.4;0.45", "100000;100000;100000;99000;180000", "samples_swapped"}));
  import(replace_all(kernels_page, "\t100000.00\t", "\t700000.00\t"));
  EXPECT_TRUE(contains(rows("t.json --table kernels")[0]["flags"].text(), "samples_disagree"));
}

// The three kernels of layer 5 in XSP's profile of VGG-19.
TEST_F(XspImport, SumsALayersKernelsAsPublished) {
  import(
      "layer_index,layer_name,kernel_name,kernel_duration (us),kernel_flops,"
      "kernel_dram_read_bytes,kernel_dram_write_bytes,kernel_achieved_occupancy (%)\n"
      "5,conv,a,168.00,1742110720,19745930.67,13633962.67,24.00\n"
      "5,conv,b,5.00,0,147648.00,334666.67,44.10\n"
      "5,conv,c,3.00,237568,1301.33,285824.00,6.20\n");
  const Value layer = rows("t.json --table layer-kernels --target v100").at(0);
  EXPECT_EQ(layer["layer_gpu_duration (us)"], 176);
  EXPECT_EQ(layer["layer_flops"], 1'742'348'288);
  EXPECT_NEAR(number_at(layer, "layer_achieved_occupancy (%)"), 24.27, 0.005);
  EXPECT_NEAR(number_at(layer, "layer_arithmetic_intensity (flops/byte)"), 51.02, 0.005);
  EXPECT_NEAR(number_at(layer, "layer_arithmetic_throughput (GFlops)"), 9899.71, 0.005);
  EXPECT_EQ(layer["layer_memory_bound"], false);
  EXPECT_TRUE(rows("t.json --table layer-kernels")[0]["layer_memory_bound"].is_unknown());
}

TEST_F(XspImport, FlagsWhatCannotBeTrueAndKeepsIt) {
  const List table = rows(by_layer + " --table layer-kernels");
  EXPECT_EQ(column_of(table, "flags"), (List{{},
                                             "memory_bound_undefined",
                                             "negative_host_time;time_on_view",
                                             "memory_bound_undefined"}));
  EXPECT_EQ(column_of(table, "layer_cpu_duration (us)"), (List{1384.17, 43.5, -1, 3}));
  EXPECT_EQ(table[1]["layer_memory_bound"], true);
  EXPECT_TRUE(rows(kernels + " --table kernels")[2]["flags"].is_unknown());
  EXPECT_EQ(rows(kernels + " --table kernels --target v100")[2]["flags"],
            "traffic_above_bandwidth");
}

TEST_F(XspImport, RecomputesWhatIsDefined) {
  const List table = rows(by_layer + " --table layer-kernels --recompute --target v100");
  EXPECT_EQ(column_of(table, "layer_memory_bound"), (List{false, {}, true, {}}));
  EXPECT_EQ(column_of(table, "layer_arithmetic_intensity (flops/byte)"), (List{41, {}, 0, {}}));
}

TEST_F(XspImport, TheSummaryGoesByTheGpusTime) {
  const Finished summary = scratch.run("layer_bench report " + by_layer);
  EXPECT_TRUE(contains(summary.out, "30.5 us"));
  EXPECT_TRUE(contains(summary.out, "layer_duration adds up to 1.46 ms against 30.5 us"));
  EXPECT_TRUE(contains(summary.out, "leaves layer 0 out"));
}

TEST_F(XspImport, ARunFileReportsAsItsTableDoes) {
  for (const std::string name : {"kernels", "layer_kernels"}) {
    const std::string file = published_fixture(name + ".txt");
    ASSERT_EQ(scratch.run("layer_bench import --target v100 -o t.json " + file).status, 0);
    EXPECT_EQ(rows("t.json --table layer-kernels"),
              rows(file + " --table layer-kernels --target v100"));
  }
}

TEST_F(XspImport, ReadsTheTableAsPeopleSaveIt) {
  import(kernels_page);
  const List expected = rows("t.json --table kernels");
  const std::string semicolons =
      R"(sed -E 's/[^\t]*;[^\t]*/"&"/g; s/([0-9])\.([0-9])/\1,\2/g; s/\t/;/g')";
  const std::string commas = R"(sed -E 's/[^\t]+/"&"/g; s/\t/,/g')";
  for (const std::string& change :
       Strings{"sed 's/$/\\r/'", "tr '\\n' '\\r'", "iconv -t UTF-16", R"(sed '1s/^/\xef\xbb\xbf/')",
               "sed G", "gzip", "sed '1i Run 3, on Monday; by hand'", "sed 's/true/TRUE/2g'",
               semicolons, commas, "sed 's/^/| /; s/\\t/ | /g; s/$/ |/'", "sed '1,8d; $d'",
               "sed '9h; 11G'",
               "sed 's/layer_duration/layer_mean_duration/; s/_mem_bytes/_mem_size/g'"}) {
    scratch.run(change + " < " + kernels + " > t.txt");
    EXPECT_EQ(rows("t.txt --table kernels"), expected) << change;
  }
}

TEST_F(XspImport, KeepsColumnsThatItDoesNotKnow) {
  import("layer_name,layer_durations (us),owner\nstem,9;1;2;3;0,vision\n");
  const Value layer = rows("t.json --table layers").at(0);
  EXPECT_EQ(pick_fields(layer.fields(), {"layer_duration (us)", "owner"}), (List{2, "vision"}));
}

TEST_F(XspImport, SaysIfRowsAreMissing) {
  EXPECT_TRUE(contains(import(replace_all(kernels_page, "of 3 entries", "of 98 entries")).err,
                       "has 3 rows, but its page says 98"));
}

TEST_F(XspImport, SaysWhatItPassesOverOrCountsTwice) {
  const std::string header = "layer_index,layer_name,layer_type,layer_duration (us)\n";
  EXPECT_TRUE(contains(import(header + "1,a,Conv,5\nTotal,,,5\n").err,
                       "Line 3 has cells, but is not read"));
  EXPECT_TRUE(
      contains(import(header + "1,a,Conv,5\n1,a,Conv,5\n").err, "Layer 1 comes more than once"));
}

TEST_F(XspImport, JoinsPages) {
  const std::string header = "layer_index\tlayer_name\tlayer_duration (us)\n";
  const Finished result = import(header + "1\ta\t5\nShowing 1 to 1 of 2 entries\n" + header +
                                 "2\tb\t6\nShowing 2 to 2 of 2 entries\n");
  EXPECT_EQ(result.err, "layer_bench: imported t: 2 layers\n");
}

TEST_F(XspImport, NeverAddsTheHostsTimeToTheGpus) {
  import(replace_all(read_file(fixture("published/layer_kernels.txt")), "\t20.50\t", "\t\t"));
  EXPECT_EQ(pick_fields(rows("t.json").at(0).fields(), {"time", "left_out"}), (List{10e-6, 1}));
  EXPECT_EQ(rows("t.json --table layer-kernels").at(0)["layer_duration (us)"], 1404.67);
  EXPECT_EQ(rows("t.json --table operators --filter Activation").at(0)["Self CPU"], 43.5);
}

TEST_F(XspImport, OurOwnCsvKeepsItsVariantsAndMarks) {
  scratch.write(
      "run.json",
      run_of_layers({{.name = "=a"}, {.name = "=a", .seconds = 3e-3, .batch = 2}}).json());
  for (const std::string table : {"layers", "kernels", "layer-kernels", "modules"}) {
    import(scratch.run("layer_bench report run.json --format csv --table " + table).out);
    EXPECT_EQ(column_of(rows("t.json"), "time"), (List{1e-3, 3e-3})) << table;
    EXPECT_EQ(rows("t.json --table cases").at(0)["name"], "=a");
    if (!table.ends_with("kernels")) continue;
    EXPECT_EQ(rows("t.json --table layer-kernels").at(0)["sources"]["layer_flops"], "modelled");
  }
}

TEST_F(XspImport, NamesTheCauseAndThePlace) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {replace_all(kernels_page, "\t30.00\t", "\tfast\t"),
            "t.txt:10: kernel_duration (us): 'fast' is not a number"},
           {replace_all(kernels_page, "\t", " "),
            "t.txt:7: the tabs between the columns have become spaces"},
           {replace_all(kernels_page, "\tRelu\t", "\t"),
            "t.txt:12: the row has 22 cells, but its header has 23"},
           {replace_all(kernels_page, "\tfalse\t", "\tmaybe\t"),
            "'maybe' is neither true nor false"},
           {"layer_name,layer_duration (ms)\na,1\n",
            "t.txt:1: the table has no column 'layer_duration (us)'"},
           {"layer_name,layer_duration (us)\n", "t.txt:1: the table has a header, but no rows"},
           {"Dear diary\n", "holds no table"},
           {"", "it is empty"}}) {
    scratch.write("t.json", "kept");
    const Finished result = import(text);
    EXPECT_EQ(result.status, 2);
    EXPECT_TRUE(contains(result.err, message));
    EXPECT_EQ(scratch.read("t.json"), "kept");
  }
}

TEST_F(XspImport, TheFrozenRunOfFormat1Opens) {
  const std::string run = shell_command({fixture("imported_v1.json")});
  EXPECT_EQ(column_of(rows(run + " --table kernels"), "flags"),
            (List{"samples_swapped", "memory_bound_undefined", "traffic_above_bandwidth"}));
  EXPECT_EQ(rows(run + " --table layer-kernels --filter reshape0").at(0)["layer_duration (us)"], 3);
  EXPECT_EQ(rows(run + " --table operators --filter cudnn").at(0)["Self CUDA"], 3000);
  EXPECT_EQ(column_of(rows(run + " --table modules"), "GFLOPs"), (List{0.5, 2.25, 1.5, 4.5}));
}

}  // namespace
}  // namespace layer_bench::testing
