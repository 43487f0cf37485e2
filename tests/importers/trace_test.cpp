#include <fmt/format.h>

#include <set>

#include "importers/traces/calls.h"
#include "importers/traces/operators.h"
#include "layers/ops/op_table.h"
#include "layers/shape.h"
#include "tests/importers/trace_events.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// Out of order, as real ones are.
std::string gpu_trace() {
  return trace_of({call("aten::relu_", 300, 10, kTensor), launch("clamp", 302, 3),
                   call("aten::cudnn_convolution", 12, 50, ""),
                   call("aten::convolution", 11, 80, kConv), call("aten::conv2d", 10, 90, ""),
                   launch("to_nhwc", 20, 2), launch("gemm", 30, 10),
                   call("aten::convolution", 200, 20, kConv), launch("gemm", 205, 14),
                   call("aten::view", 320, 2, kTensor), call("aten::median", 330, 9, kTensor),
                   launch("scan", 331, 5), call("triton_fused", 350, 9, kTensor),
                   launch("triton_", 351, 6), launch("stray", 400, 7)});
}

class Trace : public ::testing::Test {
 protected:
  Trace() { scratch.write("t.json", gpu_trace()); }

  Scratch scratch;
};

TEST_F(Trace, ItsDistinctOperatorsAreANetworkWhoseTotalsCountTheCalls) {
  ASSERT_EQ(scratch.run("gzip t.json && layer_bench import t.json.gz -o t.yaml").status, 0);
  EXPECT_TRUE(contains(scratch.read("t.yaml"),
                       "{name: conv0, op: conv, input: [2, 8, 9, 9], channels: 4, kernel: 3, "
                       "stride: 2, pad: 1, layout: nhwc, calls: 2,"));
  const Value network = parse_json(scratch.run("layer_bench describe t.json.gz --format json").out);
  EXPECT_EQ(Value(column_of(list_at(network, "rows"), "name")).text(),
            "[conv0,relu0,median.0,triton_fused.0,outside_operators]");
  EXPECT_EQ(at(network, "totals.macs"), 2 * (2 * 4 * 5 * 5 * 72));
  EXPECT_EQ(at(network, "totals.left_out"), 3);
}

TEST_F(Trace, ItsKernelsAreARunThatAddsUpToIt) {
  ASSERT_EQ(scratch.run("layer_bench import t.json -o run.json").status, 0);
  const Value conv = at(parse_json(scratch.read("run.json")), "benchmarks.0");
  EXPECT_NEAR(number_at(conv, "real_time"), 13, 1e-9);
  EXPECT_EQ(at(conv, "layer.kernels.0.operator"), "aten::cudnn_convolution");
  EXPECT_EQ(at(conv, "layer.sources.real_time"), "imported");
  EXPECT_NEAR(number_at(report_rows(scratch, "run.json").at(0), "time"), 47e-6, 1e-12);
  const Value slowest = report_rows(scratch, "run.json --table kernel-names").at(0);
  EXPECT_EQ(slowest["kernel_count"], 2);
  EXPECT_NEAR(number_at(slowest, "kernel_duration (us)"), 24, 1e-9);
}

TEST_F(Trace, CompareSetsItBesideTheSameLayersAlone) {
  const Finished done = scratch.run(
      "layer_bench import t.json -o in.json && layer_bench --network t.json --device cpu "
      "--benchmark_min_time=2x "
      "--benchmark_out=alone.json >/dev/null && layer_bench compare in.json alone.json --format "
      "json");
  ASSERT_EQ(done.status, 0) << done.err;
  Strings both;
  for (const Value& row : list_at(parse_json(done.out), "rows")) {
    EXPECT_NE(row["verdict"], "failed");
    if (!row["ratio"].is_unknown()) both.push_back(row["case"].text());
  }
  std::ranges::sort(both);
  EXPECT_EQ(both, (Strings{"conv/t/conv0/fp32/auto/b2", "relu/t/relu0/fp32/auto/b2"}));
  EXPECT_EQ(at(parse_json(scratch.read("alone.json")), "benchmarks.0.layer.layout"), "nhwc");
}

TEST_F(Trace, WhatItLacksIsSaidWithTheOptionThatRecordsIt) {
  scratch.write("bare.json", trace_of({call("aten::convolution", 0, 9, "")}));
  const Finished bare = scratch.run("layer_bench import bare.json -o t.yaml");
  EXPECT_EQ(bare.status, 2);
  EXPECT_TRUE(contains(bare.err, "record_shapes=True"));
  EXPECT_EQ(scratch.run("layer_bench import bare.json -o run.json").status, 0);

  scratch.write(
      "old.json",
      trace_of({call("aten::convolution", 0, 9, R"("Input Dims": [[2,8,9,9],[4,8,3,3]])")}));
  const Finished old = scratch.run("layer_bench import old.json -o t.yaml");
  EXPECT_TRUE(contains(old.err, "no Concrete Inputs"));
  EXPECT_TRUE(contains(old.err, "no Input Strides"));
  EXPECT_TRUE(contains(scratch.read("t.yaml"), "op: unsupported")) << "a stride is not guessed";
}

TEST_F(Trace, OneThatWasCutOffKeepsItsEventsAndADamagedOneIsRefused) {
  scratch.write("cut.json", gpu_trace().substr(0, gpu_trace().find("aten::view")));
  const Finished cut = scratch.run("layer_bench import cut.json -o t.yaml");
  EXPECT_EQ(cut.status, 0);
  EXPECT_TRUE(contains(cut.err, "was cut off"));
  scratch.write("bad.json", replace_all(gpu_trace(), "\"aten::view\"", "oops"));
  EXPECT_TRUE(contains(scratch.run("layer_bench import bad.json -o t.yaml").err,
                       "not valid JSON (parse error at line"));
}

TEST_F(Trace, TakesTheCallAfterAutocastAndKeepsAnotherLibrarysWork) {
  constexpr auto kHalves = R"("Input Dims": [[2,4]], "Input type": ["c10::BFloat16"])";
  scratch.write("t.json",
                trace_of({call("aten::relu", 0, 9, kTensor), call("aten::relu", 3, 5, kHalves),
                          call("quantized::linear", 10, 9, kTensor), call("aten::empty", 11, 1, ""),
                          call("mine::wrapper", 20, 9, kTensor), call("aten::tanh", 21, 5, kTensor),
                          call("torch::autograd::AccumulateGrad", 30, 1, kTensor)}));
  EXPECT_EQ(scratch.run("layer_bench --network t.json --benchmark_list_tests | cut -d/ -f3,4").out,
            "relu0/bf16\nlinear.0/bf16\ntanh0/fp32\n");
}

// `fields` has the lists of an Arguments.
std::string layers_from(const std::string& name, const std::string& fields) {
  return Value(traces::layers_of(name, traces::Arguments(parse_json("{" + fields + "}"))).entries)
      .text();
}

TEST(TraceOperators, ThatAnOpNamesBecomeThatOp) {
  const std::string call =
      R"("dims": [[2,3,4], [4], [4]], "types": ["float", "float", "float"], "values": [])";
  for (const OpKind& kind : op_kinds()) {
    for (const std::string& name : parts_of(kind.names.aten, ' ')) {
      EXPECT_TRUE(layers_from("aten::" + name, call).starts_with("[{op:" + kind.name + ","))
          << name;
    }
  }
}

TEST(TraceOperators, BecomeTheLayersThatDoTheirWork) {
  const auto layers = [](const char* name, const std::string& fields) {
    return layers_from(name, R"("types": ["c10::Half", "c10::Half", "c10::Half"], )" + fields);
  };
  EXPECT_EQ(layers("aten::bmm", R"("dims": [[2,3,4],[2,4,5]], "strides": [[12,4,1],[20,1,4]])"),
            "[{op:matmul,input:[[2,3,4],[2,5,4]],transpose_b:true,dtype:fp16}]");
  EXPECT_EQ(layers("aten::copy_", R"("dims": [[3,2,4],[3,2,4]], "strides": [[8,4,1],[4,12,1]])"),
            "[{op:transpose,input:[2,3,4],axes:[1,0,2],dtype:fp16}]");
  EXPECT_EQ(layers("aten::max_pool2d",
                   R"("dims": [[1,1,9,9]], "values": ["","[3, 3]","[]","[1, 1]","[1, 1]","True"])"),
            "[{op:max_pool,input:[1,1,9,9],kernel:3,pad:1,ceil:true,dtype:fp16}]");
  EXPECT_TRUE(contains(layers("aten::avg_pool2d", R"("dims": [[3,8,8]], "values": ["","[2]"])"),
                       "input:[1,3,8,8]"));
  const std::string gradients =
      layers("aten::convolution_backward", R"("dims": [[1,4,7],[1,2,9],[4,2,3]],
      "values": ["","","","[0]","[1]","[0]","[1]","False","[0]","1","[True, True, False]"])");
  EXPECT_TRUE(contains(gradients, "input:[1,2,9],channels:4,kernel:3,pass:backward_data"));
  EXPECT_TRUE(contains(gradients, "pass:backward_weights"));
  EXPECT_TRUE(contains(
      layers("aten::batch_norm", R"("dims": [[1,4,7]], "values": ["","","","","","True"])"),
      "training mode"));
  EXPECT_TRUE(contains(layers("aten::add", R"("dims": [[2],[3]])"), "do not broadcast"));
}

TEST(TraceOperators, FollowPyTorchsPromotion) {
  const auto dtype_of = [](const char* name, const char* dims, const char* types,
                           const char* values = "[]") {
    const std::string layers = layers_from(
        name, fmt::format(R"("dims": {}, "types": {}, "values": {})", dims, types, values));
    return layers.substr(layers.rfind("dtype:") + 6, layers.size() - layers.rfind("dtype:") - 8);
  };
  EXPECT_EQ(dtype_of("aten::mul", "[[4],[4]]", R"(["bool", "float"])"), "fp32");
  EXPECT_EQ(dtype_of("aten::mul", "[[4],[]]", R"(["bool", "double"])"), "fp32");
  EXPECT_EQ(dtype_of("aten::mul", "[[4],[]]", R"(["c10::Half", "double"])"), "fp16");
  EXPECT_EQ(dtype_of("aten::add", "[[4],[4]]", R"(["c10::Half", "c10::BFloat16"])"), "fp32");
  EXPECT_EQ(dtype_of("aten::add", "[[4],[]]", R"(["int", "long int"])"), "int32");
  EXPECT_EQ(dtype_of("aten::div", "[[4],[4]]", R"(["long int", "long int"])"), "fp32");
  EXPECT_EQ(dtype_of("aten::div", "[[4],[4],[]]", R"(["long int", "long int", ""])"), "int64");
  EXPECT_EQ(dtype_of("aten::sqrt", "[[4]]", R"(["long int"])"), "fp32");
  EXPECT_EQ(dtype_of("aten::sum", "[[4]]", R"(["bool"])"), "int64");
  EXPECT_EQ(dtype_of("aten::softmax", "[[4],[],[]]", R"(["c10::BFloat16"])", R"(["","-1","6"])"),
            "fp32");
}

TEST(TraceOperators, TakeAStrideOfZeroAsABroadcastAndNoStridesAsSparse) {
  const std::string floats = R"("types": ["float", "float"], )";
  EXPECT_EQ(layers_from("aten::add", floats + R"("dims": [[3,4],[3,4]], "strides": [[4,1],[0,1]])"),
            "[{op:add,input:[[3,4],[1,4]],dtype:fp32}]");
  EXPECT_EQ(
      layers_from("aten::copy_", floats + R"("dims": [[3,4],[3,4]], "strides": [[4,1],[1,0]])"),
      "[{op:expand,input:[3,1],shape:[3,4],dtype:fp32}]");
  EXPECT_TRUE(
      contains(layers_from("aten::mm", floats + R"("dims": [[3,4],[4,2]], "strides": [[],[2,1]])"),
               "sparse"));
  EXPECT_EQ(layers_from("aten::cat", R"("dims": [[[0],[2,3]],[]], "values": ["","0"])"),
            "[{op:concat,input:[2,3],axis:0}]");
  EXPECT_EQ(layers_from("aten::relu", floats + R"("dims": [[0,3]])"), "[]");
}

TEST(TraceOperators, CountTheMacsOfEveryProduct) {
  const auto macs_of = [](const char* name, const std::string& fields) {
    const Value call = parse_json(R"({"types": ["float", "float", "float"], )" + fields + "}");
    return traces::layers_of(name, traces::Arguments(call)).macs;
  };
  EXPECT_EQ(macs_of("aten::baddbmm", R"("dims": [[2,3,5],[2,3,4],[2,4,5]])"), 120);
  EXPECT_EQ(macs_of("aten::mv", R"("dims": [[3,4],[4]])"), 12);
  EXPECT_EQ(macs_of("aten::_addmm_activation", R"("dims": [[5],[3,4],[4,5]], "values": [])"), 60);
  for (const char* name : {"aten::_scaled_dot_product_flash_attention",
                           "aten::_scaled_dot_product_efficient_attention",
                           "aten::_scaled_dot_product_cudnn_attention"}) {
    EXPECT_EQ(macs_of(name, R"("dims": [[1,2,3,8],[1,2,5,8],[1,2,5,8]], "values": [])"), 480)
        << name;
  }
  EXPECT_EQ(macs_of("aten::_flash_attention_forward",
                    R"("dims": [[1,3,2,8],[1,5,2,8],[1,5,2,8]], "values": [])"),
            480);
  EXPECT_EQ(
      macs_of(
          "aten::gru",
          R"("dims": [[7,2,5],[4,2,3]], "values": ["","","","True","2","0.","False","True","False"])"),
      14 * 2 * 9 * ((5 + 3) + (6 + 3)));
}

// In the order of the expectations below.
Shape counts_of(const traces::Trace& trace) {
  Shape counts(7);
  std::set<std::string> distinct;
  const auto add = [&](const traces::DeviceWork& work) {
    const bool is_conv =
        work.launcher == "aten::cudnn_convolution" || work.launcher == "aten::miopen_convolution";
    for (std::size_t first = 3; work.is_kernel && first <= (is_conv ? 5U : 3U); first += 2) {
      counts[first] += work.launches;
      counts[first + 1] += work.nanoseconds;
    }
  };
  for (const traces::Calls& calls : trace.operators) {
    if (calls.name == "aten::convolution") {
      counts[0] += std::ssize(calls.host_seconds);
      distinct.insert(Value(calls.layers.entries).text());
    }
    if (calls.name == "aten::linear") counts[2] += std::ssize(calls.host_seconds);
    std::ranges::for_each(calls.on_device, add);
  }
  counts[1] = std::ssize(distinct);
  return counts;
}

TEST(TraceCorpus, GivesItsCounts) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const auto counts = [&](const char* name) {
    return counts_of(traces::read_trace(fmt::format("{}/corpus/torch_trace/{}", corpus, name)));
  };
  // Convolutions, distinct ones, linear layers; kernels and their nanoseconds; those of
  // convolutions.
  EXPECT_EQ(counts("resnet18_cpu.json"), (Shape{20, 11, 1, 0, 0, 0, 0}));
  EXPECT_EQ(counts("vit_h100_bf16.json.gz"), (Shape{1, 1, 73, 154, 1'220'926, 4, 121'248}));
  EXPECT_EQ(counts("resnet_mi300_train.json.gz"),
            (Shape{117, 11, 3, 2995, 97'255'826, 597, 4'744'217}));
  EXPECT_EQ(counts("alexnet_a100_noshapes.json.gz"),
            (Shape{10, 1, 6, 79, 10'692'000, 30, 5'371'000}));
  EXPECT_EQ(counts("resnet50_v100_2021.json.gz"),
            (Shape{318, 23, 6, 8772, 591'532'000, 606, 126'619'000}));
}

}  // namespace
}  // namespace layer_bench::testing
