#include "importers/networks/shape_table.h"

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

Network network_of_table(const std::string& text) {
  return read_network(read_shape_table(text, "shapes.csv").document(), "", {});
}

void expect_rows(const std::string& table, const Strings& layers) {
  SCOPED_TRACE(table);
  ASSERT_TRUE(is_shape_table(table));
  Strings found;
  for (const Layer& layer : network_of_table(table).layers) found.push_back(layer.op->signature());
  Strings wanted;
  for (const std::string& layer : layers) wanted.push_back(op_from(layer)->signature());
  EXPECT_EQ(found, wanted);
}

TEST(ShapeTable, HasALayersOwnKeysHoweverItWasSaved) {
  for (const char* table :
       {"op,input,channels,kernel,bias,slope\nconv,1x3x8x8,1024,3x1,true,\nleaky_relu,4x8,,,,0.5\n",
        "op,input,channels,kernel,bias,slope\nconv,[1, 3, 8, "
        "8],\"1,024\",(3,1),1\nleaky_relu,\"4,8\",,,,1/2",
        "sep=;\nOur shapes;;;\n\n;Op;INPUT;Out channels;Kernel;Bias;Slope;Notes\n;;;\n"
        ";Conv;1 3 8 8;1.024;3,1;WAHR;-;\"two\nlines; and more\"\nActivations\n;LeakyReLU;4 x "
        "8;;;;0,5\nTotal;;;1024",
        ",op,input,channels,kernel,bias,slope\n0,conv,\"(1, 3, 8, 8)\",1024.0,\"[3, "
        "1]\",True,\n1,leaky_relu,4x8,NaN,,,0.5",
        "| op | input | channels | kernel | bias | slope |\n|---|---|--:|---|---|---|\n"
        "| conv | 1x3x8x8 | 1.024E+03 | 3*1 | yes | |\n| leaky_relu | 4x8 | | | | .5 |"}) {
    expect_rows(table, {"op: conv, input: [1, 3, 8, 8], channels: 1024, kernel: [3, 1], bias: true",
                        "op: leaky_relu, input: [4, 8], slope: 0.5"});
  }
  expect_rows(
      "type\tinput\tout_features\nLinear\t2x8\t4\nmatmul\t2x8, 8x4\n",
      {"op: dense, input: [2, 8], channels: 4, bias: true", "op: matmul, input: [[2, 8], [8, 4]]"});
}

TEST(ShapeTable, HasDeepBenchsColumns) {
  for (const char* header :
       {"W,H,C,N,K,R (filter width),S (filter height),pad_w,pad_h,wstride,hstride,#",
        "w,h,c,n,k,f_w,f_h,pad_w,pad_h,stride_w,stride_h,fwd_time (usec)",
        "W (input),H (input),C (channels),N (batch size),K (filters),S "
        "(filter width),R (filter height),"
        "pad_w,pad_h,Horizontal Stride,Vertical Stride,Application"}) {
    expect_rows(header + std::string("\n70,16,1,4,32,20,5,2,0,3,1,7"),
                {"op: conv, input: [4, 1, 16, 70], channels: 32, kernel: [5, 20], pad: [0, 2], "
                 "stride: [1, 3]"});
  }
}

TEST(ShapeTable, AnyGemmInAnyOrderOfColumnsHasItsMultiplyAdds) {
  Dice dice(1);
  for (int trial = 0; trial < 50; ++trial) {
    const std::int64_t m = dice.between(1, 5000);
    const std::int64_t n = dice.between(1, 5000);
    const std::int64_t k = dice.between(1, 5000);
    const std::string table = fmt::format("k;Batch;M;transA;n;b_t\n{};3;{};{};{};{}", k, m,
                                          trial % 2 == 0 ? "T" : "N", n, trial % 3 == 0);
    const auto op = network_of_table(table).layers.at(0).op;
    EXPECT_EQ(op->output().shape, (Shape{3, m, n})) << table;
    EXPECT_EQ(op->cost().macs, 3 * m * n * k) << table;
  }
}

TEST(ShapeTable, NamesStayText) {
  const Network network =
      network_of_table("name,M,N,K,count\n$n,1,2,3,7\n007,1,2,3\n'=a,1,2,3\n007,1,2,3\n,1,2,3");
  EXPECT_EQ(layer_names(network), (Strings{"$n", "007", "=a", "007#2", "m1_n2_k3"}));
  EXPECT_EQ(network.layers.at(0).calls, 7);
}

TEST(ShapeTable, WhatIsUnclearIsRefusedWithItsLine) {
  for (const auto& [table, cause] : std::vector<std::pair<std::string, std::string>>{
           {"op,input,strdie\nrelu,4,2",
            "shapes.csv:1: unknown column 'strdie'; did you mean 'stride'?"},
           {"M,N,K,m\n1,2,3,4", ":1: two columns"},
           {"M,N,K\n\n1,2", ":3: the row has no k"},
           {"M,N,K\n1,280,2,3", ":2: the row has more cells"},
           {"M,N,K,Notes\n1,024,2,3", ":2: 024 seems"},
           {"M;N;K\n1.000;2;3", ":2: 1.000 could be 1 or a thousand times that"},
           {"M,N,K\n1,2,3.5", ":2: 'input' must be a whole number"},
           {"op,input\nrelu,4\nconv", ":3: "},
           {"op,input\n\"relu,4\nrelu,4", ":2: a quote is not closed"},
           {"name,M,N,K\ncaf\ufffd,1,2,3", "save the file as UTF-8"},
           {"w,h,c,n,k,s,r,stride_w\n8,8,1,1,1,3,3,2", ":2: the row has no stride_h"},
           {"op,input\nrelu,4\nMamba,\nrelu,", ":3: unknown op 'Mamba'"},
           {"op;input\nrelu;4.000", ":2: 4.000 could be"},
           {"op,input,scale\nresize,1x1x4x4,\"2,3\"", "one number or two"},
           {"op,input (NHWC)\nrelu,1x8x8x3", "ends in channels"},
           {"M,N,K,d_model\n1,2,3,4", "unknown column 'd_model'"},
           {"M,N,K,\n128,8,192,512", ":2: '512' is in a column with no title"},
           {"M,N,K\n", "no rows"}}) {
    EXPECT_TRUE(contains(input_error([&] { network_of_table(table); }), cause));
  }
}

TEST(ShapeTable, ServesAsANetworkFromAFileOrAPipe) {
  const Scratch scratch;
  scratch.run(R"(printf 'M\tN\tK\r\n2\t3\t4\r\n' | iconv -t UTF-16 >gemms.txt)");
  EXPECT_EQ(scratch.run("layer_bench --network gemms.txt --benchmark_list_tests").out,
            "matmul/gemms/m2_n3_k4/fp32/auto/b2/manual_time\n");
  EXPECT_TRUE(contains(scratch.run("layer_bench describe <(cat gemms.txt)").out, "m2_n3_k4"));
  EXPECT_TRUE(
      contains(scratch.run("layer_bench report gemms.txt").err, "lists shapes, and no times"));
}

TEST(ForeignFiles, AreNamedByEveryCommandWithWhatToDo) {
  const Scratch scratch;
  const std::vector<std::array<std::string, 3>> files{
      {"shapes.xlsx", "PK\x03\x04 xl/workbook.xml", "Save its sheet as CSV"},
      {"ncu.csv", "\"ID\",\"Process ID\",\"Kernel Name\"\n\"0\",\"7\",\"gemm\"\n",
       "Nsight Compute"},
      {"ort.json", R"([{"cat" : "Session", "ph" : "X", "name" : "model_loading_uri"}])",
       "ONNX Runtime"},
      {"dnnl.log", "onednn_verbose,v1,info,oneDNN v3.9\n", "problem descriptors"},
      {"cudnn.log", "I! CuDNN (v91900 87) function cudnnCreate() called:\ni!  handle: a: b\n",
       "a library's log"},
      {"yolo.yaml", "nc: 80\nbackbone:\n  - [-1, 1, Conv, [64, 3, 2]]\nhead: []\n", "yolo export"}};
  for (const auto& [file, contents, advice] : files) {
    scratch.write(file, contents);
    for (const char* words :
         {"describe @", "--network @", "--sweep @", "profile @", "verify --network @", "advise @",
          "report @", "import @ -o x.json", "import @ -o x.yaml", "compare @ @",
          "merge @ -o x.json", "baseline save @", "history add @", "plan vgg19 --target @",
          "compare a b --thresholds @"}) {
      const Finished run = scratch.run("layer_bench " + replace_all(words, "@", file));
      EXPECT_EQ(run.status, 2) << words;
      EXPECT_TRUE(contains(run.err, advice)) << words;
    }
  }
}

TEST(ForeignFiles, AndOthersThatAreNoYamlGetNoYamlError) {
  const Scratch scratch;
  scratch.write("stack.json",
                R"({"traceEvents": [{"ph": "X", "name": "C:\Users\x.py(3): f"}, {}]})");
  scratch.write("other.csv", "\"a\",\"b\"\n1,2\n");
  EXPECT_TRUE(contains(scratch.run("layer_bench describe stack.json").err, "with_stack"));
  for (const std::string command : {"report", "history add", "merge -o x.json"}) {
    EXPECT_TRUE(contains(scratch.run("layer_bench " + command + " stack.json").err, "with_stack"));
  }
  EXPECT_TRUE(contains(scratch.run("layer_bench --sweep other.csv").err, "is not a sweep"));
  EXPECT_TRUE(contains(scratch.run("layer_bench describe other.csv").err, "M, N and K"));
  EXPECT_TRUE(
      contains(scratch.run("layer_bench describe " + shell_command({fixture("run_v1.json")})).err,
               "is a run"));
}

}  // namespace
}  // namespace layer_bench::testing
