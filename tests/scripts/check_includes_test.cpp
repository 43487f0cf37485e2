#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

TEST(CheckIncludes, NamesEachThatPointsTheWrongWay) {
  const Scratch tree;
  tree.write("cli/fine.cpp", "#include \"layers/op.h\"\n#include \"cli/fine.h\"");
  tree.write("layers/cuda/fine.cu", "#include <cudnn.h>");
  tree.write("layers/up.h", "\n#include \"results/run.h\"");
  tree.write("results/across.cpp", "#include \"counters/plugin.h\"");
  tree.write("results/vendor.cpp", "#include <oneapi/dnnl/dnnl.hpp>");
  const Finished run = tree.run(shell_command({source_file("scripts/check_includes.py"), "."}));
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(split(run.err),
            (Strings{"layers/up.h:2: layers/ may not include results/run.h",
                     "results/across.cpp:1: results/ may not include counters/plugin.h",
                     "results/vendor.cpp:1: only layers/cpu/ may include oneapi/dnnl/dnnl.hpp"}));
}

}  // namespace
}  // namespace layer_bench::testing
