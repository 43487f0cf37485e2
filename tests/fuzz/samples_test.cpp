#include "tests/fuzz/targets.h"
#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

// The samples named "valid..." seed the fuzzer. The others once broke the parser, and may be
// refused.
void expect_every_sample_to_be_survived(const std::string& target,
                                        void (*read)(const std::string&)) {
  int valid = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(source_file("tests/fuzz/" + target))) {
    SCOPED_TRACE(file.path());
    const std::string error = input_error([&] { read(read_file(file)); });
    if (!file.path().filename().string().starts_with("valid")) continue;
    EXPECT_EQ(error, "no error");
    ++valid;
  }
  EXPECT_GT(valid, 0);
}

TEST(FuzzSamples, Expressions) {
  expect_every_sample_to_be_survived("expressions", read_expressions);
}
TEST(FuzzSamples, Networks) { expect_every_sample_to_be_survived("networks", read_networks); }
TEST(FuzzSamples, ShapeTables) {
  expect_every_sample_to_be_survived("shape_tables", read_shape_tables);
}
TEST(FuzzSamples, Tables) { expect_every_sample_to_be_survived("tables", read_tables); }
TEST(FuzzSamples, ShapeLists) {
  expect_every_sample_to_be_survived("shape_lists", read_shape_lists);
}

}  // namespace
}  // namespace layer_bench::testing
