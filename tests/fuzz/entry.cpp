#include <cstddef>

#include "support/errors.h"
#include "tests/fuzz/targets.h"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  try {
    layer_bench::testing::FUZZ_TARGET({bytes, size});
  } catch (const layer_bench::InputError&) {  // NOLINT(bugprone-empty-catch): a refusal is right
  }
  return 0;
}
