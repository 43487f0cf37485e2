#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/input_files.h"
#include "support/output_file.h"

namespace layer_bench {
// The kinds of file that commands write, and how an existing one is recognised.

struct OutputKind {
  std::string name;  // as in "notes.txt is not a page of layer_bench's"
  std::function<bool(const std::string& path)> recognises;
};

OutputKind run_kind();  // in any of its formats, or another Google Benchmark program's
OutputKind journal_kind();
OutputKind page_kind();
OutputKind markdown_report_kind();
OutputKind junit_kind();
OutputKind baseline_kind();
OutputKind history_export_kind();
OutputKind device_kind();
OutputKind tensor_kind();

// An imported network ends with a checksum, by which a later import sees that nobody has edited it.
std::string with_checksum_line(const std::string& network);
// Also a file that holds just that new network.
OutputKind unedited_network_kind(const std::string& network);

// The format that the path's extension names, or else the first of those that the option can write.
// Throws InputError if it names another format.
std::string format_by_extension(const std::string& option, const std::string& path,
                                const std::vector<std::string>& formats);

// Decides for every command which files it may write. A command makes one after it has read its
// inputs, and claims all its outputs before it writes or measures anything:
//
//   Outputs outputs(options.forces);
//   const auto page = outputs.claim_if_given("--html", options.html_file, page_kind());
class Outputs {
 public:
  // The inputs are those that this process has read, and those of its workers.
  explicit Outputs(bool forces, const std::vector<std::string>& inputs_of_workers = {});

  // For a command whose inputs take long to learn, so that a mistyped folder is refused at once.
  static void expect_writable(std::initializer_list<std::string> paths);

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
