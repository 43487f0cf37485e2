#include <fmt/format.h>

#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// In 400 MB of address space.
void expect_refusal(const std::string& setup, const std::string& arguments,
                    const std::string& cause) {
  const Finished run = Scratch().run(setup + "\nulimit -v 400000; layer_bench " + arguments);
  EXPECT_EQ(run.status, 2) << setup;
  EXPECT_TRUE(contains(run.err, cause)) << setup;
}

void expect_refusal_of(const std::string& yaml, const std::string& cause) {
  expect_refusal("cat >net.yaml <<'END'\n" + yaml + "\nEND", "describe net.yaml", cause);
}

// Forty lines, in which {0} is the line's number and {1} the one before.
std::string chain(fmt::format_string<int, int> line) {
  std::string lines;
  for (int i = 1; i <= 40; ++i) lines += fmt::format(line, i + 0, i - 1) + "\n";
  return lines;
}

TEST(Limits, OfAFilesSize) {
  expect_refusal("yes '# a' | head -c 40M >net.yaml; truncate -s 8G net.yaml", "describe net.yaml",
                 "larger than 32 MiB");
  expect_refusal("truncate -s 8G run.json", "report run.json", "larger than 1024 MiB");
  expect_refusal("(echo -n 'layers: ['; yes 1, | head -c 30M) >net.yaml", "describe net.yaml",
                 "over 2000000 values");
}

TEST(Limits, OfNesting) {
  for (const char* text :
       {"yes [ | head -c 30M", "yes [ | head -c 9000", "yes - | head -n 9000 | tr '\\n' ' '"}) {
    expect_refusal(text + std::string(" >net.yaml"), "describe net.yaml", "nested more than 64");
  }
  expect_refusal_of(
      "blocks: {A: {layers: [{block: B}]}, B: {layers: [{block: A}]}}\nlayers: [{block: A, input: "
      "[1]}]",
      "contains itself");
}

TEST(Limits, OfAliases) {
  expect_refusal_of("a0: &a0 1\n" + chain("a{0}: &a{0} [*a{1}, *a{1}]"), "over 2000000 values");
  expect_refusal_of(
      "a0: &a0 " + std::string(9000, 'x') + "\n" + chain("a{0}: &a{0} [*a{1}, *a{1}]"),
      "over 32 MiB");
  expect_refusal_of("layers: &a [*a]", "net.yaml:1: an alias is inside its own anchor");
}

TEST(Limits, OfLoopsAndValues) {
  const std::string layer = "layers: [{op: relu, input: [1]}]";
  expect_refusal_of("layers: [{op: relu, input: [1], repeat: 1000000000}]", "at most 100000");
  expect_refusal_of(
      "blocks: {B: {layers: [{op: relu, repeat: 99999}]}}\nlayers: [{block: B, input: [1], repeat: "
      "99999}]",
      "over 100000 layers and blocks");
  expect_refusal_of("params:\n  a0: 1\n" + chain("  a{0}: [$a{1}, $a{1}]") + layer, "values grow");
  expect_refusal_of("params:\n  a0: x\n" + chain("  a{0}: $a{1}$a{1}") + layer, "values grow");
}

TEST(Limits, OfTensorsAndTheirNames) {
  expect_refusal_of("layers: [{op: split, input: [1, 65536], parts: 65536, for: {i: 1..1000}}]",
                    "over 300000 tensors");
  expect_refusal_of(
      "layers: [{op: relu, input: [1], repeat: 100000, name: " + std::string(9000, 'x') + "}]",
      "over 32 MiB");
}

TEST(Limits, OfUnzipping) {
  const std::string spaces = R"(echo '{"traceEvents": ['; head -c 100M /dev/zero | tr '\0' ' ')";
  for (const std::string command : {"report", "describe"}) {
    expect_refusal("(" + spaces + ") | gzip >t.json.gz", command + " t.json.gz",
                   "over 250 times its size");
  }
}

TEST(Limits, OfCases) {
  for (const std::string sweep : {"--batch 1..100000", "--batch 1..1000 --set size=32..10000"}) {
    expect_refusal("", "--benchmark_list_tests --network vgg19 " + sweep, "over 1000000 cases");
  }
}

}  // namespace
}  // namespace layer_bench::testing
