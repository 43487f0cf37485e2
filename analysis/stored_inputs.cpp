#include "analysis/stored_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "benchmarks/cases/lists.h"
#include "benchmarks/runner/run_context.h"
#include "counters/roofline/gpu_peaks.h"
#include "importers/file_kind.h"
#include "importers/foreign_files.h"
#include "importers/networks/shape_list.h"
#include "importers/shipped_files.h"
#include "importers/tables/published_run.h"
#include "importers/tables/sanity_checks.h"
#include "importers/traces/trace_run.h"
#include "results/io/baseline.h"
#include "results/io/run_file.h"
#include "support/json.h"
#include "support/text_file.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

void add_files(const std::string& path, std::vector<std::string>& files) {
  std::error_code error;
  if (!fs::is_directory(path, error)) return files.push_back(path);
  std::vector<std::string> inside;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
    const std::string name = entry.path();
    if (name.ends_with(".json") || name.ends_with(".json.gz")) inside.push_back(name);
  }
  if (inside.empty()) throw InputError(path + " is a folder with no *.json or *.json.gz in it");
  std::ranges::sort(inside);
  files.insert(files.end(), inside.begin(), inside.end());
}

void expect_alone(const std::string& file, const char* kind, std::size_t files) {
  if (files > 1) throw InputError(fmt::format("{} is a {}, which must stand alone", file, kind));
}

bool may_be_a_run(const std::string& text) {
  return text.find("\"benchmarks\"") != std::string::npos;
}

bool starts_as_json(const std::string& text) {
  const std::size_t start = text.find_first_not_of(" \t\n");
  return start == std::string::npos || text[start] == '{';
}

Run run_in_any_file(const std::string& file, const std::string& name, Detail detail) {
  const FileKind kind = kind_of_file(file);
  if (kind == FileKind::kTrace) return traces::run_of_trace(file, name);
  std::string text = kind == FileKind::kOnnx ? "" : read_text_file(file);
  if (is_baseline(text)) throw InputError(file + " is a baseline, which keeps only times");
  if (kind != FileKind::kOther || is_shape_list(text)) {
    throw InputError(
        file +
        " lists shapes, and no times; --network runs it, and `import -o NETWORK.yaml` converts it");
  }
  return starts_as_json(text) ? completed(parse_run(std::move(text), file, detail))
                              : run_from_tables(text, file, name.empty() ? stem_of(file) : name);
}

}  // namespace

Run run_in_text(std::string text, const std::string& file, const std::string& if_not,
                Detail detail) {
  return explaining_foreign_file(file, [&] {
    if (kind_of_file(file) == FileKind::kTrace) {
      traces::run_of_trace(file, "");  // says what is wrong with one that `import` would refuse too
      throw InputError(file + " is a trace; `import -o RUN.json` makes a run of it");
    }
    if (!starts_as_json(text)) throw InputError(file + ": " + if_not);
    if (!may_be_a_run(text)) refuse_foreign_file(file);
    return parse_run(std::move(text), file, detail);
  });
}

std::vector<std::string> files_named(const std::vector<std::string>& words) {
  std::vector<std::string> files;
  for (const std::string& word : words) {
    std::error_code ignored;
    for (const std::string& path :
         fs::exists(word, ignored) ? std::vector{word} : split_lists("a list of files", {word})) {
      add_files(path, files);
    }
  }
  return files;
}

StoredSide load_side(const std::vector<std::string>& files) {
  std::vector<Run> runs;
  std::vector<std::string> warnings;
  std::map<std::size_t, std::string> files_by_hash;
  for (const std::string& file : files) {
    if (kind_of_file(file) == FileKind::kTrace) {
      runs.push_back(explaining_foreign_file(file, [&] { return traces::run_of_trace(file, ""); }));
      continue;
    }
    std::string text = read_text_file(file);
    if (is_baseline(text)) {
      expect_alone(file, "baseline", files.size());
      return {.summary = read_baseline(text, file)};
    }
    const auto [first, is_new] = files_by_hash.try_emplace(std::hash<std::string>()(text), file);
    if (!is_new) {
      warnings.push_back(fmt::format("{} is a copy of {}, and counts once", file, first->second));
      continue;
    }
    if (starts_as_json(text) && !may_be_a_run(text)) {
      Value plan = explaining_foreign_file(file, [&] { return read_run_json(text, file).value; });
      if (is_plan(plan)) {
        expect_alone(file, "plan", files.size());
        expect_readable_format(file + ": the plan", plan["format_version"], kPlanFormatVersion);
        return {.plan = StoredPlan{file, std::move(plan)}};
      }
    }
    runs.push_back(completed(
        run_in_text(std::move(text), file,
                    "not a run, a plan or a baseline. Runs are the JSON that --benchmark_out "
                    "or `import` writes, and plans that of `plan --format json`",
                    Detail::kBrief)));
  }
  StoredSide side{.summary = summarize(runs)};
  side.summary.warnings.insert(side.summary.warnings.end(), warnings.begin(), warnings.end());
  return side;
}

Run load_run(const std::string& file, const PublishedOptions& options, Detail detail) {
  Run run =
      explaining_foreign_file(file, [&] { return run_in_any_file(file, options.name, detail); });
  if (!run.is_imported()) return run;
  if (!options.target.empty()) {
    const DeviceDescription gpu = load_gpu(options.target);
    set_target(run, gpu.name, describe_peaks(gpu_peaks(gpu)));
  }
  if (options.recomputes) forget_derived_figures(run);
  flag_impossible_rows(run);
  return run;
}

}  // namespace layer_bench
