#include "benchmarks/runner/google_benchmark.h"

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <functional>

#include "results/figures.h"

namespace layer_bench {
namespace {

using ReportedRun = benchmark::BenchmarkReporter::Run;

// Google Benchmark's own CPU time would be that of the body, which only hands results over. As a
// counter, the host's time goes through the same statistics.
constexpr auto kHostSeconds = " host seconds";

// Its statistics need every repetition to count as many launches as the first.
void hand_over(const Measurement& result, std::int64_t launches, benchmark::State& state) {
  if (result.outcome == Outcome::kSkipped) return state.SkipWithMessage(result.message);
  if (result.outcome == Outcome::kFailed) return state.SkipWithError(result.message);
  while (state.KeepRunningBatch(launches)) {
    state.SetIterationTime(result.seconds * static_cast<double>(launches));
  }
  state.counters[kHostSeconds] = result.host_seconds;
  for (const auto& [metric, value] : result.counters) {
    state.counters[metric] = value.as_number().value_or(0);
  }
}

Row row_of(const ReportedRun& run, std::span<const Measurement> repetitions, const Record& units) {
  const bool is_aggregate = run.run_type == ReportedRun::RT_Aggregate;
  const Measurement& result = repetitions[is_aggregate ? 0 : run.repetition_index];
  Row row{.name = run.benchmark_name(),
          .run_name = run.run_name.str(),
          .repetitions = run.repetitions,
          .iterations = is_aggregate ? run.iterations : result.launches,
          .time_unit = benchmark::GetTimeUnitString(run.time_unit),
          .layer = is_aggregate ? layer_of_aggregate(repetitions) : result.layer};
  if (is_aggregate) {
    row.run_type = "aggregate";
    row.aggregate_name = run.aggregate_name;
    row.aggregate_unit = run.aggregate_unit == benchmark::kPercentage ? "percentage" : "time";
  } else {
    row.repetition_index = run.repetition_index;
  }
  row.set_outcome(result.outcome, result.message);
  if (result.outcome != Outcome::kMeasured) return row;
  row.real_time = row.is_ratio() ? run.real_accumulated_time : run.GetAdjustedRealTime();
  row.cpu_time =
      run.counters.at(kHostSeconds) * (row.is_ratio() ? 1 : units_per_second(row.time_unit));
  for (const auto& [metric, unit] : units) {
    const auto found = run.counters.find(metric);
    if (found != run.counters.end()) {
      row.counters.emplace_back(metric, whole_if_exact(found->second));
    }
  }
  return row;
}

class Reporter final : public benchmark::BenchmarkReporter {
 public:
  explicit Reporter(std::function<void(const ReportedRun&)> report) : report_(std::move(report)) {}

  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<ReportedRun>& runs) override {
    for (const ReportedRun& run : runs) report_(run);
  }

 private:
  std::function<void(const ReportedRun&)> report_;
};

// "2026-01-31T17:05:00+01:00"
std::string local_time() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  localtime_r(&now, &parts);
  std::string text(32, '\0');
  text.resize(std::strftime(text.data(), text.size(), "%FT%T%z", &parts));
  return text.insert(text.size() - 2, ":");
}

}  // namespace

// The sampler applies the flags about time, so the body must run once for each repetition. Every
// flag is given, since its environment variable would otherwise count twice.
void initialize_google_benchmark(const RepetitionFlags& flags) {
  std::vector<std::string> words{
      "layer_bench",
      "--benchmark_min_time=1x",
      "--benchmark_min_warmup_time=0",
      "--benchmark_dry_run=false",
      "--benchmark_list_tests=false",
      "--benchmark_perf_counters=",
      "--benchmark_color=false",
      "--benchmark_format=console",
      "--benchmark_out_format=json",
      "--benchmark_out=/dev/null",  // it opens this, but our reporter writes elsewhere
      fmt::format("--benchmark_repetitions={}", flags.repetitions),
      "--benchmark_enable_random_interleaving=false",  // the runner has done that

      fmt::format("--benchmark_report_aggregates_only={}", flags.report_aggregates_only),
      fmt::format("--benchmark_display_aggregates_only={}", flags.display_aggregates_only),
      fmt::format("--benchmark_time_unit={}", flags.time_unit.empty() ? "ns" : flags.time_unit),
      fmt::format("--v={}", flags.verbosity)};
  std::vector<char*> pointers;
  pointers.reserve(words.size());
  for (std::string& word : words) pointers.push_back(word.data());
  int count = static_cast<int>(pointers.size());
  benchmark::Initialize(&count, pointers.data());
}

void report_case(const std::string& name, std::size_t index, std::vector<Measurement> repetitions,
                 const Record& units, RowSink& sink) {
  // Its statistics crash if a repetition that was skipped comes before one that was not.
  std::ranges::stable_partition(
      repetitions, [](const Measurement& each) { return each.outcome == Outcome::kMeasured; });
  std::size_t next = 0;
  benchmark::ClearRegisteredBenchmarks();
  benchmark::RegisterBenchmark(name, [&](benchmark::State& state) {
    hand_over(repetitions.at(next++), repetitions.front().launches, state);
  })->UseManualTime();
  const auto row_for = [&](const ReportedRun& run) {
    Row row = row_of(run, repetitions, units);
    row.family_index = static_cast<std::int64_t>(index);
    return row;
  };
  Reporter display([&](const ReportedRun& run) { sink.display(row_for(run)); });
  Reporter file([&](const ReportedRun& run) { sink.store(row_for(run)); });
  benchmark::RunSpecifiedBenchmarks(&display, &file, "all");
}

Record google_benchmark_context(const std::string& executable) {
  const benchmark::CPUInfo& cpu = benchmark::CPUInfo::Get();
  List caches;
  for (const auto& cache : cpu.caches) {
    caches.emplace_back(Record{{"type", cache.type},
                               {"level", cache.level},
                               {"size", cache.size},
                               {"num_sharing", cache.num_sharing}});
  }
  const bool knows_scaling = cpu.scaling != benchmark::CPUInfo::UNKNOWN;
  return {{"date", local_time()},
          {"host_name", benchmark::SystemInfo::Get().name},
          {"executable", executable},
          {"num_cpus", cpu.num_cpus},
          {"mhz_per_cpu", std::llround(cpu.cycles_per_second / 1e6)},
          {"cpu_scaling_enabled",
           knows_scaling ? Value(cpu.scaling == benchmark::CPUInfo::ENABLED) : Value()},
          {"caches", caches},
          {"load_avg", cpu.load_avg},
          {"library_version", benchmark::GetBenchmarkVersion()},
          {"json_schema_version", 1}};
}

}  // namespace layer_bench
