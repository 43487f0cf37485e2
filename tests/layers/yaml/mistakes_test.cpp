#include "tests/support/checks.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

void expect_error(const std::string& yaml, int line, const std::string& cause) {
  const std::string error = input_error([&] { network_from(yaml); });
  EXPECT_TRUE(contains(error, "net.yaml:" + std::to_string(line) + ": ")) << yaml;
  EXPECT_TRUE(contains(error, cause)) << yaml;
}

// The layer is on line 4.
void expect_layer_error(const std::string& fields, const std::string& cause) {
  expect_error(
      "inputs: {image: [1, 6, 8, 8]}\nlayers:\n  - {name: a, op: relu}\n  - {" + fields + "}", 4,
      cause);
}

TEST(Mistakes, UnknownWordsGetASuggestion) {
  expect_layer_error("op: cnov", "unknown op 'cnov'; did you mean 'conv'?");
  expect_layer_error("op: conv, chanels: 4, kernel: 1", "did you mean 'channels'?");
  expect_layer_error("opp: conv", "did you mean 'op'?");
  expect_layer_error("op: relu, from: imag", "did you mean 'image'?");
  expect_layer_error("op: dense, channels: $bacth", "did you mean 'batch'?");
  expect_layer_error("op: relu, dtype: fp61", "did you mean 'fp16'?");
  expect_error("name: x\nlayer: []", 2, "did you mean 'layers'?");
}

TEST(Mistakes, Duplicates) {
  expect_layer_error("name: a, op: relu", "duplicate name 'a', first at net.yaml:3");
  expect_layer_error("op: dense, channels: 1, channels: 2", "duplicate key 'channels'");
  expect_error("layers:\n- {name: a/b, op: relu, input: [1]}\n- {name: a.b, op: relu}", 3,
               "duplicate name");
}

TEST(Mistakes, ShapesThatDoNotFit) {
  expect_layer_error("op: conv, channels: 4, kernel: 9", "does not fit");
  expect_layer_error("op: conv, channels: 4, kernel: 1, groups: 4", "must divide the 6 input");
  expect_layer_error("op: conv, channels: 4, kernel: [1, 1, 1]", "3 values for 2 dimensions");
  expect_layer_error("op: reshape, shape: [5, -1]", "does not fit the 384 elements");
  expect_layer_error("op: transpose, axes: [0, 1, 1, 2]", "each of 0 to 3 once");
  expect_layer_error("op: max_pool, kernel: 2, pad: 2", "less than the kernel");
}

TEST(Mistakes, ReadingWhatIsNotThere) {
  const std::string start = "layers:\n- {name: a, op: relu, input: [1], ";
  expect_error(start + "for: {i: 0..1}}\n- {op: relu}", 3, "reads 1 tensor, but is given 2");
  expect_error(start + "if: false}\n- {op: relu, from: a}", 3, "'a' is switched off");
}

TEST(Mistakes, NumbersOutOfRange) {
  expect_layer_error("op: conv, channels: 4, kernel: 1, stride: 0",
                     "'stride' must be at least 1, not 0");
  expect_layer_error("op: conv, channels: 4.5, kernel: 1", "whole number");
  expect_layer_error("op: conv, kernel: 1", "'channels' is missing");
  expect_layer_error("op: reshape, shape: [1, 1, 1, 1, 1, 1, 1, 1, -1]", "at most 8");
  expect_layer_error("op: relu, input: [1, 0]", "at least 1");
  expect_layer_error("op: relu, input: [4000000000, 4000000000]", "overflows");
  expect_layer_error("op: conv, channels: 90000000000000000, kernel: 3", "overflows");
}

TEST(Mistakes, AnAttributeOnItsOwnLineIsFoundThere) {
  expect_error("layers:\n  - op: max_pool\n    input: [1, 1, 4]\n    kernel: 2\n    stride: 0", 5,
               "'stride'");
}

TEST(Mistakes, InABlockTheyNameItsUseToo) {
  const std::string block =
      "blocks:\n  B:\n    params: {k: ~}\n    layers: [{op: max_pool, kernel: $k}]\n";
  expect_error(block + "layers:\n  - {block: B, input: [1, 1, 4], k: 5}", 4,
               "is used at net.yaml:6");
  expect_error(block + "layers:\n  - {block: B, input: [1, 1, 4]}", 6, "needs a value for 'k'");
  expect_error("blocks: {B: {layers: [{block: B}]}}\nlayers: [{block: B, input: [1]}]", 1,
               "contains itself");
}

TEST(Mistakes, SlipsOfTypingAndPastingAreNamed) {
  expect_error("layers:\n  - op: relu\n\tinput: [1]", 3, "spaces, not tabs");
  expect_error("```yaml\nlayers: []\n```", 1, "Markdown fence");
  expect_error("name:\u00a0a\nlayers: []", 2, "line 1 has a no-break space");
  expect_error("layers:\n  - {name: a${i}b, op: relu}", 2, "quotes around");
}

TEST(Mistakes, FilesThatAreNoNetwork) {
  expect_error("name: ''\nlayers: [{op: relu, input: [1]}]", 1, "cannot be empty");
  expect_error("", 1, "'layers'");
  expect_error("layers:\n  - {op: relu, input: [1}", 2, "not valid YAML");
  expect_error("format: 2\nlayers: []", 1, "has format 2");
  expect_error("layers:\n  - {op: relu}", 2, "give it 'input'");
}

}  // namespace
}  // namespace layer_bench::testing
