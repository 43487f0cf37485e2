// How long the page takes to open and to answer, at 100 rows and at 10,000, in headless Chromium.
#include <fmt/format.h>

#include <array>

#include "support/statistics.h"
#include "support/wall_clock.h"
#include "tests/support/browser.h"
#include "tests/support/reports.h"

namespace layer_bench::testing {
namespace {

constexpr int kTries = 7;

// Each is a label, and a script in which `turn` counts the tries.
constexpr auto kActions = std::to_array<std::pair<const char*, const char*>>({
    {"sort by a number", "$('th.number button').click()"},
    {"sort by name", "$('#tables th button').click()"},
    {"turn the page", "$(`.pager button:nth-child(${turn % 2 ? 1 : 4})`).click()"},
    {"search",
     "Object.assign($('[type=search]'), {value: turn}).dispatchEvent(new Event('input'))"},
    {"choose a point",
     "for (const key of ['ArrowRight', 'Enter']) "
     "$('#roofline .chart').dispatchEvent(new KeyboardEvent('keydown', {key}))"},
    {"redraw by layer", "$('#breakdown select').dispatchEvent(new Event('change'))"},
});

std::string run_with(int rows) {
  Dice dice(1);
  std::vector<MadeUpLayer> layers;
  for (int i = 0; i < rows; ++i) {
    const std::int64_t flops = dice.between(1000, 2000) << dice.between(0, 20);
    layers.push_back({.name = fmt::format("m{}.l{}", i / 10, i),
                      .op = i % 2 == 0 ? "conv" : "relu",
                      .seconds = static_cast<double>(flops) / 100e9 / (0.05 + dice.fraction()),
                      .flops = flops,
                      .bytes = flops / dice.between(1, 300)});
  }
  return run_of_layers(layers).json();
}

double median_milliseconds(const auto& measure) {
  std::vector<double> times;
  for (int turn = 0; turn < kTries; ++turn) times.push_back(measure(turn));
  return median(times);
}

// Opening first, and then each action, until the page has been laid out again.
std::vector<double> milliseconds_at(int rows) {
  const Scratch scratch;
  scratch.write("run.json", run_with(rows));
  scratch.run("layer_bench report run.json --html page.html");
  Browser browser;
  std::vector times{median_milliseconds([&](int /*turn*/) {
    const WallClock clock;
    browser.open(scratch.path() / "page.html");
    return 1e3 * clock.seconds();
  })};
  for (const auto& action : kActions) {
    times.push_back(median_milliseconds([&](int turn) {
      const std::string script = fmt::format(
          "(($, turn, start) => {{ {}; document.body.offsetHeight; return performance.now() - "
          "start; }})"
          "((selector) => document.querySelector(selector), {}, performance.now())",
          action.second, turn);
      return std::stod(browser.evaluate(script).text());
    }));
  }
  return times;
}

}  // namespace
}  // namespace layer_bench::testing

int main() try {
  using namespace layer_bench::testing;
  const std::vector<double> few = milliseconds_at(100);
  const std::vector<double> many = milliseconds_at(10'000);
  fmt::print("{:<18}{:>10}{:>13}{:>7}\n", "ms", "100 rows", "10,000 rows", "ratio");
  for (std::size_t i = 0; i < few.size(); ++i) {
    fmt::print("{:<18}{:>10.1f}{:>13.1f}{:>7.1f}\n", i == 0 ? "open" : kActions.at(i - 1).first,
               few[i], many[i], many[i] / few[i]);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
