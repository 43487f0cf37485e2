#include <fmt/format.h>

#include <cmath>

#include "support/text.h"
#include "tests/support/browser.h"
#include "tests/support/checks.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

constexpr auto kFirstName = "#tables tbody .link";
constexpr auto kTableStatus = "#tables [role=status]";

class PageInABrowser : public ::testing::Test {
 protected:
  void SetUp() override {
    if (Browser::find().empty()) GTEST_SKIP() << "no Chromium is installed";
    browser = std::make_unique<Browser>();
  }
  void TearDown() override {
    if (browser == nullptr) return;
    const std::string text = replace_all(browser->text("main"), "memory_bound_undefined", "");
    for (const char* slip : {"NaN", "undefined", "null", "[object"}) {
      EXPECT_FALSE(contains(text, slip));
    }
    EXPECT_EQ(browser->complaints(), Strings());
  }

  void open(const std::string& command) {
    const Finished made = scratch.run("layer_bench " + command + " --html page.html");
    ASSERT_LE(made.status, 1) << made.err;
    browser->open(scratch.path() / "page.html");
  }
  void open_run(const std::vector<MadeUpLayer>& layers, const std::string& options = "") {
    scratch.write("run.json", run_of_layers(layers).json());
    open("report run.json " + options);
  }
  void open_three_layers() {
    open_run({{.name = "a.conv", .seconds = 1e-3},
              {.name = "a.relu", .op = "relu", .seconds = 2e-3, .flops = 1000},
              {.name = "b.conv", .seconds = 5e-3}});
  }
  void open_sweep(const std::string& options) {
    std::vector<MadeUpLayer> layers;
    for (const auto& [dtype, seconds] : {std::pair("fp32", 2e-3), {"fp16", 1e-3}}) {
      for (const int batch : {1, 2, 4}) {
        layers.push_back(
            {.name = "conv", .seconds = seconds * batch, .batch = batch, .dtype = dtype});
        layers.push_back(
            {.name = "act", .op = "relu", .seconds = seconds, .batch = batch, .dtype = dtype});
      }
    }
    open_run(layers, options);
  }
  void tab_to(const std::string& selector) {
    for (int presses = 0; browser->count(selector + ":focus") == 0; ++presses) {
      ASSERT_LT(presses, 100) << "Tab does not reach " << selector;
      browser->press("Tab");
    }
  }

  Scratch scratch;
  std::unique_ptr<Browser> browser;
};

TEST_F(PageInABrowser, DrawsAPlansChoicesAndNamesThoseWithNoPrediction) {
  open("plan --layer '{op: relu, input: [$batch, 4096]}' --batch 1,64 --target h100,l4,rtx5090");
  EXPECT_EQ(browser->count("#summary .curve"), 2);
  EXPECT_TRUE(contains(browser->text("#summary"), "with no prediction: 2 choices"));
  EXPECT_TRUE(contains(browser->text("#summary"), "every figure is modelled"));
}

TEST_F(PageInABrowser, PointsOutACliffOfAMeasuredSweep) {
  open_run({{.name = "fc", .seconds = 1e-3, .flops = 8'000'000, .batch = 8},
            {.name = "fc", .seconds = 4e-3, .flops = 9'000'000, .batch = 9}});
  EXPECT_TRUE(contains(browser->text("main"), "at batch 9 as at 8; 9 is not a multiple of 8"));
}

TEST_F(PageInABrowser, ShowsAdviceWithItsCommandsAndTheWholeNetworksTime) {
  open("report " + shell_command({fixture("advised_v1.json")}));
  EXPECT_TRUE(contains(browser->text(".tiles"), "End to end"));
  EXPECT_FALSE(contains(browser->text("#summary"), "ran alone"));
  EXPECT_TRUE(contains(browser->text("#advice .headline"), "The prediction was ~"));
  EXPECT_TRUE(contains(browser->text("#advice li code"), "--fuse=true"));
}

TEST_F(PageInABrowser, CountsEveryCallAndGroupsIdenticalLayers) {
  MadeUpRun run = run_of_layers({{.name = "head", .seconds = 3e-3},
                                 {.name = "q", .seconds = 1e-3},
                                 {.name = "k", .seconds = 1e-3}});
  run.cases[1].layer.emplace_back("calls", 4);
  scratch.write("run.json", run.json());
  open("report run.json");
  EXPECT_TRUE(browser->text("h1").starts_with("net on "));
  EXPECT_TRUE(
      contains(browser->text("#summary .headline"), "5 identical calls, such as q, take 63%."));
  EXPECT_TRUE(contains(browser->text("#summary .columns"), "q ×55 ms63%head3 ms38%"));
  EXPECT_TRUE(contains(browser->text("#breakdown .columns"), "8 ms100%"));
}

TEST_F(PageInABrowser, ASweepOpensOnItsCurves) {
  open_sweep("");
  EXPECT_EQ(browser->text("section h2"), "Sweep");
}

TEST_F(PageInABrowser, StartsWithTheSummaryAndSetsModelledFiguresApart) {
  open_three_layers();
  EXPECT_EQ(browser->text("section .headline"),
            "net/fp32/auto/b1 takes 8 ms, ~75% of it compute-bound. Its slowest layer is b.conv, "
            "with 63%.");
  EXPECT_EQ(browser->text(".tile b"), "8 ms");
  EXPECT_EQ(browser->text(".tile .modelled"), "~8 MFLOP");
  EXPECT_EQ(browser->count("#roofline .point.hollow"), 3);
  EXPECT_EQ(browser->count("#breakdown rect"), 3);
  EXPECT_TRUE(contains(browser->text("#breakdown .columns"),
                       "By typeconv ×26 ms75%relu ×12 ms25%By moduleb5 ms63%a3 ms38%"));
}

// a.conv has 40 flop/B and 4 GFLOP/s; the ridge is at 10 flop/B and 100 GFLOP/s.
TEST_F(PageInABrowser, TheRooflineIsLogLog) {
  open_three_layers();
  const List places = browser
                          ->evaluate(R"((() => {
    const [slow, relu, fast] = document.querySelectorAll("#roofline .point");
    const [, ridge] = document.querySelector("#roofline .roof").points;
    const [x, y] = [(point) => point.cx.baseVal.value, (point) => point.cy.baseVal.value];
    return [(x(fast) - ridge.x) / (x(fast) - x(relu)), (y(fast) - ridge.y) / (y(slow) - y(fast))];
  })())")
                          .items();
  EXPECT_NEAR(places.at(0).as_number().value_or(0), std::log(4) / std::log(4000), 0.01);
  EXPECT_NEAR(places.at(1).as_number().value_or(0), std::log(25) / std::log(5), 0.01);
}

TEST_F(PageInABrowser, APointLeadsToItsRowAndKernels) {
  open("report --target v100 " + published_fixture("kernels.txt"));
  EXPECT_EQ(browser->count("#roofline .point:not(.hollow)"), 2);
  browser->click("#roofline .point:nth-of-type(2)");
  EXPECT_EQ(browser->text("#details h3"), "net/relu");
  browser->click("#details button", "Go to its row");
  EXPECT_TRUE(contains(browser->text("#tables .chosen"), "net/relu"));
  browser->click("#roofline .point");
  EXPECT_EQ(browser->count("#details .kernel"), 2);
  browser->click("#details button", "Go to its kernels");
  EXPECT_EQ(browser->count("#tables .chosen"), 2);
  EXPECT_TRUE(contains(browser->text("#tables .chosen"), "void gemm<float, 128, true>"));
}

TEST_F(PageInABrowser, TheKeyboardReachesPointsAndSortsTables) {
  open_three_layers();
  tab_to("#roofline .chart");
  browser->press("ArrowRight");
  browser->press("ArrowRight");
  EXPECT_TRUE(contains(browser->text("#tooltip"), "a.relu"));
  browser->press("Enter");
  EXPECT_EQ(browser->text("#details h3"), "a.relu");
  tab_to("th.number button");
  browser->press("Enter");
  EXPECT_EQ(browser->text(kFirstName), "b.conv");
  browser->press("Enter");
  EXPECT_EQ(browser->text(kFirstName), "a.conv");
}

TEST_F(PageInABrowser, TablesAreSearchedNarrowedAndDownloaded) {
  open_three_layers();
  browser->click(".tabs button", "Kernels by layer");
  browser->click("#tables input[type=search]");
  browser->type("CONV");
  EXPECT_EQ(browser->text(kTableStatus), "1 to 2 of 2 rows");
  const std::int64_t columns = browser->count("#tables th");
  browser->click("#tables summary");
  browser->click(".chooser label", " layer_type");
  EXPECT_EQ(browser->count("#tables th"), columns - 1);
  browser->click("#tables summary");
  browser->click("#tables button", "Download as CSV");
  EXPECT_EQ(
      browser->downloaded("layer-kernels.csv"),
      scratch.run("layer_bench report run.json --table layer-kernels --filter conv --format csv")
          .out);
}

TEST_F(PageInABrowser, OddNamesStayText) {
  const std::string name = "</script><!--<img src=x onerror=alert(1)>/*DATA*/";
  open_run({{.name = name, .seconds = 2e-3}, {.name = "=1+1"}});
  EXPECT_EQ(browser->text(kFirstName), name);
  EXPECT_EQ(browser->text("#details h3"), name);
  EXPECT_EQ(browser->count("img"), 0);
  browser->click("#tables button", "Download as CSV");
  EXPECT_TRUE(contains(browser->downloaded("cases.csv"), ",'=1+1,"));
}

TEST_F(PageInABrowser, OptionsAndControlsPickTheSweepsAxes) {
  open_sweep("--x batch --y throughput --series dtype");
  EXPECT_EQ(browser->count("#roofline .roof"), 2);
  EXPECT_EQ(browser->text("#sweep .legend"), "dtype fp32dtype fp16");
  tab_to("#sweep .chart");
  browser->press("End");
  EXPECT_EQ(browser->text("#tooltip"), "dtype fp16\nbatch 4: 800 inputs/s");
  browser->evaluate("document.querySelector('select[aria-label=Series]').focus()");
  browser->press("ArrowDown");
  EXPECT_EQ(browser->text("#sweep .legend"),
            "conv, dtype fp32relu, dtype fp32conv, dtype fp16relu, dtype fp16");
  browser->click("#summary .variants .link", "net/fp16/auto/b2");
  EXPECT_TRUE(contains(browser->text(".headline"), "net/fp16/auto/b2 takes 3 ms"));
  EXPECT_TRUE(contains(scratch.run("layer_bench report run.json --html p.html --x size").err,
                       "--x: 'size' is not on offer here; the choices are dtype, batch"));
}

TEST_F(PageInABrowser, FollowsTheSystemsColoursUntilTold) {
  open_three_layers();
  const auto brightness = [&] {
    return browser->evaluate("parseInt(getComputedStyle(document.body).backgroundColor.slice(4))")
        .as_number();
  };
  browser->prefer_colours("light");
  EXPECT_GT(brightness(), 200);
  browser->prefer_colours("dark");
  EXPECT_LT(brightness(), 50);
  browser->click("#theme");
  EXPECT_GT(brightness(), 200);
}

TEST_F(PageInABrowser, TenThousandRowsMakeASmallDocument) {
  Dice dice(1);
  std::vector<MadeUpLayer> layers;
  for (int i = 0; i < 10'000; ++i) {
    layers.push_back({.name = fmt::format("m{}.l{}", i / 10, i),
                      .seconds = 1e-3 * (1 + dice.fraction()),
                      .flops = dice.between(1, 50) * 100'000});
  }
  open_run(layers);
  EXPECT_LT(browser->count("*"), 10'000);
  browser->click("#tables button", "Last");
  EXPECT_EQ(browser->text(kTableStatus), "9976 to 10000 of 10,000 rows");
  browser->click("#tables input[type=search]");
  browser->type("l7777");
  EXPECT_EQ(browser->text(kFirstName), "m777.l7777");
}

TEST_F(PageInABrowser, EveryVariantAndTableOfAnImportDraws) {
  open("report " + shell_command({fixture("imported_v1.json")}));
  const std::int64_t variants = browser->count("#bar option");
  EXPECT_EQ(variants, 5);
  for (std::int64_t i = 0; i < variants; ++i) {
    browser->evaluate(
        fmt::format("(select => (select.selectedIndex = {}, select.dispatchEvent(new "
                    "Event('change'))))(document.querySelector('#bar select'))",
                    i));
    EXPECT_GT(browser->count("#summary .bar"), 0);
  }
  for (std::int64_t tab = 1; tab <= browser->count(".tabs button"); ++tab) {
    browser->click(fmt::format(".tabs button:nth-child({})", tab));
    EXPECT_GT(browser->count("#tables tbody tr"), 0);
  }
}

TEST_F(PageInABrowser, ShowsAComparison) {
  MadeUpRun run = MadeUpRun::of(30);
  scratch.write("old.json", run.json());
  run.seed = 2;
  run.cases[27].seconds *= 2;
  scratch.write("new.json", run.json());
  open("compare old.json new.json");
  EXPECT_TRUE(contains(browser->text(".headline.bad"), "FAILED: 1 regressed"));
  browser->click("#summary .link");
  EXPECT_TRUE(contains(browser->text("#tables .chosen"), "layer27"));
  EXPECT_GT(browser->count("#changes .point"), 10);
}

TEST_F(PageInABrowser, ShowsAHistory) {
  MadeUpRun run = MadeUpRun::of(3);
  for (run.seed = 10; run.seed < 40; ++run.seed) {
    if (run.seed == 25) run.cases[1].seconds *= 2;
    scratch.write(fmt::format("runs/{}.json", run.seed), run.json());
  }
  scratch.run("layer_bench history add runs");
  for (const char* command : {"history", "history show", "history check"}) {
    open(command);
    EXPECT_TRUE(contains(browser->text("#summary li"), "layer1/fp32/auto/b1 regressed"));
    EXPECT_TRUE(contains(browser->text("#trend p"), "at run 16"));
    EXPECT_EQ(browser->count("#trend .point"), 30);
  }
}

}  // namespace
}  // namespace layer_bench::testing
