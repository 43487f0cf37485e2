#include "tests/importers/trace_events.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

std::string label(const std::string& name, int start, int duration) {
  return event("user_annotation", name, start, duration);
}

std::string module_call(const std::string& name, int start, int duration) {
  return event("python_function", "nn.Module: " + name, start, duration);
}

class WholeTrace : public ::testing::Test {
 protected:
  Value described(const Strings& events) const {
    scratch.write("t.json", trace_of(events));
    const Finished done = scratch.run("layer_bench describe t.json --format json");
    if (done.status != 0) throw std::runtime_error(done.err);
    return parse_json(done.out);
  }
  std::string names_in(const Strings& events) const {
    return Value(column_of(list_at(described(events), "rows"), "name")).text();
  }
  // Of the latest trace, as a run.
  double microseconds() const {
    return 1e6 * number_at(report_rows(scratch, "t.json").at(0), "time");
  }

  // "dense0:same dense1:added", for two traces of one name.
  std::string verdicts(const Strings& before, const Strings& after) const {
    scratch.write("old/t.json", trace_of(before));
    scratch.write("new/t.json", trace_of(after));
    compared =
        parse_json(scratch.run("layer_bench compare old/t.json new/t.json --format json").out);
    Strings all;
    for (const Value& row : list_at(compared, "rows")) {
      const Value& ratio = row["ratio"];
      all.push_back(split(row["case"].text(), '/').at(2) + ":" +
                    (ratio.is_unknown() ? row["verdict"].text()
                                        : fmt::format("{:.3g}", number_at(row, "ratio"))));
    }
    std::ranges::sort(all);
    return join(all, " ");
  }

  Scratch scratch;
  mutable Value compared;
};

TEST_F(WholeTrace, TotalsAreForOneStep) {
  Strings events;
  for (int step = 0; step < 3; ++step) {
    events.push_back(label(fmt::format("ProfilerStep#{}", step), 1000 * step, 900));
    events.push_back(call("aten::linear", (1000 * step) + 10, 100 + (10 * step), linear_to(4)));
  }
  events.push_back(call("aten::relu", 500, 50, kTensor));
  EXPECT_EQ(at(described(events), "totals.macs"), 64);
  EXPECT_EQ(names_in(events), "[dense0]") << "only the first step has the relu";
  EXPECT_NEAR(microseconds(), 110, 1e-6);
  EXPECT_TRUE(contains(scratch.run("layer_bench describe t.json").err, "13% of the trace's time"));
}

TEST_F(WholeTrace, AllOfTheOperatorsTimeIsInSomeRow) {
  const Value network = described(
      {call("Torch-Compiled Region: 0/0", 0, 10'000, ""),
       call("aten::linear", 100, 1000, linear_to(4)), call("vision::align", 20'000, 9000, kTensor),
       call("aten::zero_", 20'010, 100, kTensor), call("aten::view", 30'000, 7, kTensor),
       call("aten::linear", 31'000, 3000, linear_to(4)),
       call("aten::linear", 35'000, 2000, linear_to(4)),
       call("aten::linear", 38'000, 4000, linear_to(4))});
  EXPECT_EQ(Value(column_of(list_at(network, "rows"), "name")).text(),
            "[compiled_code.0,dense0,align.0]");
  EXPECT_NEAR(number_at(network, "totals.coverage"), 10.0 / 28, 1e-9);
  EXPECT_NEAR(microseconds(), 28'007, 1e-6);
}

TEST_F(WholeTrace, TheCompilersDryRunsAndACaptureDoNotCount) {
  EXPECT_EQ(at(described({label("Compiler.compile (dynamo_timed)", 0, 500),
                          call("aten::linear", 10, 50, linear_to(4)),
                          event("cuda_runtime", "cudaStreamBeginCapture", 600, 1),
                          call("aten::linear", 610, 50, linear_to(4)),
                          event("cuda_runtime", "cudaStreamEndCapture", 700, 1),
                          call("aten::linear", 900, 50, linear_to(4))}),
               "totals.macs"),
            64);
  EXPECT_NEAR(microseconds(), 50, 1e-6);
}

TEST_F(WholeTrace, ACudaGraphLowersTheCoverageAndATf32KernelShows) {
  const Value network =
      described({call("aten::linear", 0, 50, linear_to(4)), launch("sm80_gemm_tf32f32", 5, 10),
                 event("cuda_runtime", "cudaGraphLaunch", 100, 5, R"("correlation": 77)"),
                 event("kernel", "first", 200, 50, R"("correlation": 77)"),
                 event("kernel", "second", 300, 40, R"("correlation": 77)")});
  EXPECT_EQ(at(network, "rows.1.name"), "cuda_graph");
  EXPECT_NEAR(number_at(network, "totals.coverage"), 0.1, 1e-9);
  EXPECT_EQ(network["dtype"], "tf32");
}

TEST_F(WholeTrace, DescendsThroughAliasesAndViewsThatItHasNeverHeardOf) {
  EXPECT_EQ(
      names_in({call("aten::new_view", 0, 9, kTensor), call("aten::as_strided", 1, 2, kTensor),
                call("aten::new_alias", 10, 9, kTensor), call("aten::relu", 11, 5, kTensor),
                call("aten::new_kernel", 20, 9, kTensor), call("aten::empty", 21, 1, "")}),
      "[relu0,new_kernel.0]");
}

TEST_F(WholeTrace, TakesShapesFromTheOperatorThatDidTheWork) {
  const std::string batched = R"("Input Dims": [[20,8],[8,4]], "Input type": ["float","float"])";
  EXPECT_EQ(
      at(described({call("aten::linear", 0, 50, linear_to(4)), call("aten::mm", 5, 40, batched)}),
         "totals.macs"),
      640);
  const std::string data =
      R"("Input Dims": [[4,5,6],[]], "Input type": ["float",""], "Concrete Inputs": )";
  const Value indexed = described(
      {call("aten::index", 0, 50, data + R"(["",""])"),
       call("aten::as_strided", 1, 1, data + R"(["","[4, 3, 6]","[30, 0, 1]"])"),
       call(
           "aten::reshape", 3, 1,
           R"("Input Dims": [[3],[]], "Input type": ["long int",""], "Concrete Inputs": ["","[1, 3, 1]"])")});
  EXPECT_EQ(at(indexed, "rows.0.input_shapes").text(), "[[4,5,6],[3]]");
  EXPECT_EQ(at(indexed, "rows.0.output_shapes").text(), "[[4,3,6]]");
}

TEST_F(WholeTrace, LayersHaveTheNamesOfModulesAndLabels) {
  const Strings events{
      module_call("Net_0", 0, 900),         module_call("Block_0", 10, 300),
      module_call("Linear_0", 20, 60),      call("aten::linear", 21, 50, linear_to(4)),
      module_call("Linear_1", 100, 60),     call("aten::linear", 101, 50, linear_to(4)),
      call("aten::relu", 200, 10, kTensor), label("head.out", 400, 200),
      module_call("Linear_2", 410, 60),     call("aten::linear", 411, 50, linear_to(4))};
  EXPECT_EQ(names_in(events), "[Block_0.Linear_0,Block_0.Linear_1,Block_0.relu0,head.out]");
  const Finished run = scratch.run(
      "layer_bench --network t.json --device cpu --benchmark_min_time=1x --benchmark_format=json");
  EXPECT_FALSE(contains(run.err, "with_stack"));
  EXPECT_TRUE(
      contains(at(parse_json(run.out), "benchmarks.1.layer.shared_with").text(), "Linear_0"));
  described({call("aten::relu", 0, 10, kTensor)});
  EXPECT_TRUE(contains(scratch.run("layer_bench describe t.json").err, "with_stack=True"));
}

TEST_F(WholeTrace, ATrainingStepIsSummedByPhase) {
  const std::string numbered = R"(, "Sequence number": 5)";
  const Strings events{
      label("fc", 0, 200),
      call("aten::linear", 10, 100, linear_to(4) + numbered),
      call("autograd::engine::evaluate_function: AddmmBackward0", 300, 200, numbered.substr(1)),
      call("aten::relu", 310, 60, kTensor),
      call("aten::odd_backward", 400, 20, kTensor),
      label("Optimizer.step#SGD.step", 600, 100),
      call("aten::tanh", 610, 30, kTensor)};
  EXPECT_EQ(names_in(events), "[fc,fc.backward.relu0,fc.backward.odd_backward.0,optimizer.tanh0]");
  EXPECT_EQ(
      at(described(events), "phases").text(),
      "[{name:forward,coverage:1},{name:backward,coverage:0.75},{name:optimizer,coverage:1}]");
  EXPECT_NEAR(number_at(report_rows(scratch, "t.json").at(0), "phases.1.time"), 80e-6, 1e-12);
}

TEST_F(WholeTrace, TwoPairByShapeAndNotByOrder) {
  const std::string small = call("aten::linear", 1000, 10, linear_to(4));
  const std::string large = call("aten::linear", 2000, 100, linear_to(64));
  const std::string inserted = call("aten::linear", 0, 500, linear_to(256));
  EXPECT_EQ(verdicts({small, large}, {inserted, small, large}), "dense0:added dense1:1 dense2:1");
  EXPECT_EQ(verdicts({inserted, small, large}, {small, large}), "dense0:1 dense0:removed dense1:1");
  EXPECT_EQ(verdicts({small}, {large}), "dense0:10") << "a layer that grew is still itself";
}

TEST_F(WholeTrace, OneLayerWithoutANamePairsWithAllThatHaveItsShape) {
  const Strings unnamed{call("aten::linear", 10, 50, linear_to(4)),
                        call("aten::linear", 110, 50, linear_to(4))};
  Strings named = unnamed;
  named.insert(named.end(), {label("query", 0, 100), label("key", 100, 100)});
  EXPECT_EQ(verdicts(unnamed, named), "key:1 query:1");
  EXPECT_NEAR(number_at(compared, "networks.0.ratio"), 1, 1e-9);
  EXPECT_EQ(verdicts(named, unnamed), "dense0:1 dense0:1");
  EXPECT_NEAR(number_at(compared, "networks.0.ratio"), 1, 1e-9);
}

TEST_F(WholeTrace, ALabelKeepsItsLayerWhenShapesChange) {
  const auto labelled = [](int of_p, int of_q) {
    return Strings{label("p", 0, 900), call("aten::linear", 10, of_p, linear_to(of_p)),
                   label("q", 1000, 900), call("aten::linear", 1010, of_q, linear_to(of_q))};
  };
  EXPECT_EQ(verdicts(labelled(10, 100), labelled(100, 10)), "p:10 q:0.1");
}

TEST_F(WholeTrace, ARecomputedLayerHasItsOwnModulesName) {
  const std::string numbered = R"(, "Sequence number": 5)";
  EXPECT_EQ(
      names_in(
          {module_call("Tanh_0", 0, 50), call("aten::tanh", 10, 20, kTensor + numbered),
           call("autograd::engine::evaluate_function: TanhBackward0", 300, 200, numbered.substr(1)),
           module_call("Linear_0", 310, 100), call("aten::linear", 320, 60, linear_to(4))}),
      "[Tanh_0,Linear_0.backward.dense0]");
}

TEST_F(WholeTrace, TypesAndCopiesFollowWhetherAnOperatorWorksInPlace) {
  const auto first_row = [&](const char* name, const std::string& arguments) {
    return at(described({call(name, 0, 50, arguments)}), "rows.0");
  };
  constexpr auto kMixed = R"("Input Dims": [[4],[4]], "Input type": ["c10::BFloat16","float"])";
  EXPECT_EQ(first_row("aten::mul", kMixed)["bytes"], 48);
  EXPECT_EQ(first_row("aten::mul_", kMixed)["bytes"], 24);
  EXPECT_EQ(
      first_row("aten::sum",
                R"("Input Dims": [[4],[]], "Input type": ["int",""], "Concrete Inputs": ["",""])")
          ["bytes"],
      40);
  constexpr auto kScatter =
      R"("Input Dims": [[9,9],[],[1,1],[1,1]], "Concrete Inputs": ["","0","",""],
      "Input type": ["float","Scalar","long int","float"])";
  EXPECT_EQ(first_row("aten::scatter", kScatter)["output_shapes"].text(), "[[9,9]]");
  EXPECT_EQ(first_row("aten::scatter_", kScatter)["output_shapes"].text(), "[[1,1]]");
}

TEST_F(WholeTrace, AQuickOperatorThatWorksIsNoOverhead) {
  EXPECT_EQ(names_in({call("aten::_embedding_bag", 0, 9, R"("Input Dims": [[50,8],[12],[3]],
                           "Input type": ["float","long int","long int"], "Concrete Inputs": ["","",""])"),
                      call("aten::equal", 10, 9,
                           R"("Input Dims": [[4],[4]], "Input type": ["float","float"])")}),
            "[gather0,reduce_sum0,equal0,reduce_min0]");
}

TEST_F(WholeTrace, ExpertsAndPackedWeightsAreOurLayers) {
  const Value network = described(
      {call("aten::_grouped_mm", 0, 300,
            R"("Input Dims": [[12,8],[4,8,16],[4]], "Input type": ["float","float","int"])"),
       call("aten::_weight_int4pack_mm", 400, 300,
            R"("Input Dims": [[2,64],[2,1,32,2],[],[2,16,2]], "Concrete Inputs": ["","","32",""],
               "Input type": ["c10::BFloat16","int","Scalar","c10::BFloat16"])")});
  EXPECT_EQ(at(network, "rows.0.op"), "grouped_dense");
  EXPECT_EQ(at(network, "rows.1.attributes.weights"), "int4");
  EXPECT_EQ(at(network, "totals.macs"), (12 * 8 * 16) + (2 * 64 * 16));
}

}  // namespace
}  // namespace layer_bench::testing
