#include "results/io/outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <regex>

#include "results/io/baseline.h"
#include "support/compression.h"
#include "support/errors.h"
#include "support/text.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

bool is_of_kind(const std::string& path, const OutputKind& kind) {
  try {
    return kind.recognises(path);
  } catch (const InputError&) {
    return false;
  }
}

OutputKind kind_that_starts(std::string name, const char* pattern) {
  return {std::move(name), [pattern](const std::string& path) {
            constexpr std::size_t kEnough = 2000;
            const std::string head(TextStream(path).next_piece().substr(0, kEnough));
            return std::regex_search(head, std::regex(pattern),
                                     std::regex_constants::match_continuous);
          }};
}

}  // namespace

// A run whose keys were sorted, as by jq, starts with its benchmarks.
OutputKind run_kind() {
  return kind_that_starts(
      "a run", R"re(\s*\{\s*"(context"[^]*"(num_cpus|format_version)"|benchmarks"\s*:\s*\[))re"
               R"(|name,iterations,real_time,|Case\s+Time\s+Flops)");
}

// A crash can leave only a part of its first line, or zeros.
OutputKind journal_kind() {
  return kind_that_starts("a journal", R"(\{"layer_bench_journal"|\{["a-z_]*$|\0)");
}

OutputKind page_kind() {
  return kind_that_starts("a page of layer_bench's",
                          R"(<!doctype html>[^]*<title>layer_bench</title>)");
}

OutputKind markdown_report_kind() {
  return kind_that_starts("a Markdown report of layer_bench's", R"(### layer_bench\. )");
}

OutputKind junit_kind() {
  return kind_that_starts("a JUnit report of layer_bench's",
                          R"(<\?xml[^>]*>\s*<testsuites name="layer_bench")");
}

OutputKind baseline_kind() {
  return {"a baseline", [](const std::string& path) { return is_baseline(read_text_file(path)); }};
}

OutputKind history_export_kind() {
  return kind_that_starts(
      "an export of a history",
      R"([| ]*case[|, ]+run[|, ]+date[|, ]|\{\s*"rows": \[\s*(\{"case":.*,"run":|\]\s*\}))");
}

OutputKind device_kind() {
  return kind_that_starts("a GPU's description", R"(([^]*\n)?compute_capability:)");
}

OutputKind tensor_kind() { return kind_that_starts("a NumPy array", ".{1,3}NUMPY"); }

std::string with_checksum_line(const std::string& network) {
  return fmt::format(
      "{}# `layer_bench import` replaces this file only while it is unedited ({:08x}).\n", network,
      checksum(decoded(network)));
}

OutputKind unedited_network_kind(const std::string& network) {
  return {"an imported network as it was written, with no edits",
          [network](const std::string& path) {
            const std::string text = read_text_file(path);
            const std::size_t last_line = text.rfind("\n#") + 1;
            return text == network || text == with_checksum_line(text.substr(0, last_line));
          }};
}

std::string format_by_extension(const std::string& option, const std::string& path,
                                const std::vector<std::string>& formats) {
  static const std::map<std::string, std::string> by_extension{
      {".json", "json"}, {".csv", "csv"}, {".md", "markdown"}, {".html", "html"}, {".htm", "html"},
      {".xml", "xml"},   {".tsv", "tsv"}, {".xlsx", "xlsx"},   {".xls", "xls"}};
  std::filesystem::path name = lower_case(path);
  if (name.extension() == ".gz") name = name.stem();
  const auto named = by_extension.find(name.extension());
  if (named == by_extension.end()) return formats.front();
  if (std::ranges::count(formats, named->second) != 0) return named->second;
  throw InputError(fmt::format("{} writes {}, but the name {} says {}{}", option,
                               join(formats, " or "), path, named->second,
                               named->second == "html" ? "; --html writes a page" : ""));
}

Outputs::Outputs(bool forces, const std::vector<std::string>& inputs_of_workers) : forces_(forces) {
  inputs_.insert(inputs_.end(), inputs_of_workers.begin(), inputs_of_workers.end());
}

void Outputs::expect_writable(std::initializer_list<std::string> paths) {
  for (const std::string& path : paths) {
    if (!path.empty()) const OutputFile writable(path);
  }
}

OutputFile Outputs::claim(const std::string& option, const std::string& path,
                          const OutputKind& kind) {
  for (const std::string& input : inputs_) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) &&
        std::filesystem::equivalent(input, path, ignored)) {
      throw InputError(option + " would overwrite the input " + path);
    }
  }
  const OutputFile file(path);
  for (const auto& [other_option, other] : claimed_) {
    if (!file.is_same_as(other)) continue;
    throw InputError(fmt::format("{} and {} name the same file, {}", option, other_option, path));
  }
  if (!forces_ && file.has_contents() && !is_of_kind(path, kind)) {
    throw InputError(fmt::format("{}: {} is not {}, so it is left as it is; --force replaces it",
                                 option, path, kind.name));
  }
  claimed_.emplace_back(option, file);
  return file;
}

std::optional<OutputFile> Outputs::claim_if_given(const std::string& option,
                                                  const std::string& path, const OutputKind& kind) {
  return path.empty() ? std::nullopt : std::optional(claim(option, path, kind));
}

}  // namespace layer_bench
