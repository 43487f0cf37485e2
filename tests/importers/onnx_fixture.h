#pragma once

#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/onnx_files.h"
#include "tests/support/reports.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {

class Onnx : public ::testing::Test {
 protected:
  void write(const std::string& graph, const OnnxExtras& extras = {}) const {
    scratch.write("m.onnx", onnx_model(graph, extras));
  }

  Value described(const std::string& arguments = "m.onnx") const {
    const Finished done = scratch.run("layer_bench describe --format json " + arguments);
    if (done.status != 0) throw std::runtime_error(done.err);
    return parse_json(done.out);
  }

  // "conv relu"
  std::string column(const std::string& name, const std::string& arguments = "m.onnx") const {
    Strings cells;
    for (const Value& cell : column_of(list_at(described(arguments), "rows"), name)) {
      cells.push_back(cell.text());
    }
    return join(cells, " ");
  }

  std::string error_of(const std::string& arguments) const {
    const Finished done = scratch.run("layer_bench " + arguments);
    EXPECT_EQ(done.status, 2) << arguments;
    return done.err;
  }

  Scratch scratch;
};

// Its weights lie in a file that is absent.
inline OnnxExtras with_weights(const Strings& declarations) {
  OnnxExtras extras;
  for (const std::string& each : declarations) extras.external[each] = "absent.bin";
  return extras;
}

}  // namespace layer_bench::testing
