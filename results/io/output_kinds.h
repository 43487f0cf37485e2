#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

// The kinds of file that commands write, and how an existing one is recognised.
namespace layer_bench {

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

}  // namespace layer_bench
