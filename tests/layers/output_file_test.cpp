#include "support/output_file.h"

#include "tests/support/checks.h"
#include "tests/support/networks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

namespace fs = std::filesystem;

TEST(OutputFile, LeavesTheOldFileAloneUntilItWritesAndNothingElseBehind) {
  const Scratch scratch;
  const fs::path path = scratch.write("run.json", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  const OutputFile file(path);
  EXPECT_EQ(scratch.read("run.json"), "old");
  file.write("new");
  EXPECT_EQ(scratch.read("run.json"), "new");
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
}

TEST(OutputFile, WritesThroughALink) {
  const Scratch scratch;
  fs::create_symlink(scratch.write("real.json", "old"), scratch.path() / "link.json");
  OutputFile(scratch.path() / "link.json").write("new");
  EXPECT_EQ(scratch.read("real.json"), "new");
}

TEST(OutputFile, RefusesAtOnceWhatItCouldNotWrite) {
  const Scratch scratch;
  const auto refusal = [](const fs::path& path) {
    return input_error([&] { const OutputFile file(path); });
  };
  EXPECT_TRUE(contains(refusal(scratch.path() / "no/run.json"), "no/run.json: No such file"));
  EXPECT_TRUE(contains(refusal(scratch.path()), "Is a directory"));
}

TEST(OutputFile, ReportsAFullDevice) {
  EXPECT_THROW(OutputFile("/dev/full").write("rows"), std::runtime_error);
}

}  // namespace
}  // namespace layer_bench::testing
