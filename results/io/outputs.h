#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "results/io/output_kinds.h"
#include "support/input_files.h"
#include "support/output_file.h"

namespace layer_bench {

// Decides for every command which files it may write. A command makes one after it has read its
// inputs, and claims all its outputs before it writes or measures anything:
//
//   Outputs outputs(options.forces);
//   const auto page = outputs.claim_if_given("--html", options.html_file, page_kind());
class Outputs {
 public:
  // The inputs are those that this process has read, and those of its workers.
  explicit Outputs(bool forces, const std::vector<std::string>& inputs_of_workers = {});

  // Throws InputError if the file cannot be written, is an input or is claimed already; and without
  // --force, if it holds something of another kind.
  OutputFile claim(const std::string& option, const std::string& path, const OutputKind& kind);
  std::optional<OutputFile> claim_if_given(const std::string& option, const std::string& path,
                                           const OutputKind& kind);

 private:
  bool forces_;
  std::vector<std::string> inputs_ = input_files();
  std::vector<std::pair<std::string, OutputFile>> claimed_;  // each with its option
};

}  // namespace layer_bench
