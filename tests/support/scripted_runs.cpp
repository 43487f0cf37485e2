#include "tests/support/scripted_runs.h"

#include <sstream>

#include "benchmarks/cases/case_groups.h"
#include "benchmarks/runner/run_context.h"
#include "benchmarks/runner/runner.h"
#include "results/io/console_writer.h"
#include "results/io/run_file.h"
#include "tests/support/networks.h"

namespace layer_bench::testing {
namespace {

class ScriptedExecutor final : public Executor {
 public:
  ScriptedExecutor(std::span<const Case> cases, double end_to_end_seconds)
      : end_to_end_seconds_(end_to_end_seconds) {
    for (const Case& each : cases) cases_[each.name] = &each;
  }

  std::vector<Measurement> rows(const RowsRequest& request) override {
    std::vector<Measurement> results;
    for (const std::string& name : request.cases) {
      const Case& each = *cases_.at(name);
      const std::optional<double> seconds = ScriptedRun::seconds_of(each);
      const double factor = std::array{1.0, 1.002, 0.998}[turns_[name]++ % 3];
      Measurement& result = results.emplace_back();
      result.layer = describe_case(each, {.command_start = {"layer_bench"}});
      result.outcome = seconds ? Outcome::kMeasured : Outcome::kSkipped;
      result.message = seconds ? "" : "no kernel";
      result.launches = 1;
      result.seconds = factor * seconds.value_or(0);
      if (end_to_end_seconds_ > 0) {
        result.layer.end_to_end = {.variant = each.variant->name(),
                                   .seconds = factor * end_to_end_seconds_};
      }
    }
    return results;
  }

 private:
  double end_to_end_seconds_;
  std::map<std::string, const Case*> cases_;
  std::map<std::string, int> turns_;
};

struct WriterSink final : RowSink {
  explicit WriterSink(RunWriter& to) : writer(to) {}
  void store(const Row& row) override { writer.add(row); }

  RunWriter& writer;
};

}  // namespace

ScriptedRun::ScriptedRun(const std::string& network_yaml)
    : selection{.sweep = sweep_of(network_yaml)} {}

std::optional<double> ScriptedRun::seconds_of(const Case& each) {
  const Op& op = each.op();
  if (!op.why_missing().empty() || (op.name() == "softmax" && op.dtype() == DType::kFp16)) {
    return std::nullopt;
  }
  const double warmth = each.variant->settings.cache == CacheMode::kWarm ? 0.5 : 1;
  return warmth * 1e-9 * static_cast<double>(op.cost().bytes());
}

SelectedCases ScriptedRun::select() const {
  const RunOptions options{.filter = filter};
  DeviceSession unopened(options);
  Selection chosen = selection;
  // With no device there is no schedule, so a profile has just the network's own layers.
  chosen.sweep.base.settings.profile = end_to_end_seconds > 0;
  return select_cases(options, chosen, unopened);
}

std::string ScriptedRun::written(bool is_console) const {
  const SelectedCases selected = select();
  std::vector<Case> cases = selected.cases;
  Manifest manifest{
      .context = {{"format_version", 1},
                  {"date", date},
                  {"arguments", filter.empty() ? List() : List{"--benchmark_filter=" + filter}},
                  {"device", Record{{"kind", "cuda"}, {"name", "Scripted"}}},
                  {"settings", Record{{"cases", digest_of(cases)}}}},
      .variants = selected.stored_variants({})};
  set_field(manifest.context, "shard", Shard(shard).select(cases, true));
  while (!cases.empty() && cases.back().op().is_view()) {
    manifest.views.emplace_back(
        fields_of(describe_case(cases.back(), {.command_start = {"layer_bench"}})));
    cases.pop_back();
  }
  for (const Case& each : cases) manifest.cases.push_back({each.name});
  manifest.groups = units_of(cases, true);

  const Run outline = manifest.run();
  std::ostringstream out;
  std::unique_ptr<RunWriter> writer;
  if (is_console) {
    writer = std::make_unique<ConsoleWriter>(out, outline, ConsoleStyle());
  } else {
    writer = std::make_unique<JsonWriter>(out, outline);
  }
  WriterSink sink(*writer);
  ScriptedExecutor executor(cases, end_to_end_seconds);
  Runner(manifest, {&executor}, {.processes = processes, .flags = {.repetitions = repetitions}})
      .run(sink);
  writer->finish();
  return out.str();
}

Summary ScriptedRun::summary() const {
  const Run run = read_run(json(), "run.json");
  return summarize({&run, 1});
}

}  // namespace layer_bench::testing
