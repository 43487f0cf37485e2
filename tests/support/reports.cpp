#include "tests/support/reports.h"

#include <fmt/format.h>

#include "support/text.h"
#include "tests/support/json.h"

namespace layer_bench::testing {
namespace {

constexpr double kPeakFlops = 100e9;
constexpr double kPeakBytes = 10e9;

MadeUpCase case_of(const MadeUpLayer& layer) {
  const auto flops = static_cast<double>(layer.flops);
  const auto bytes = static_cast<double>(layer.bytes);
  const bool is_memory_bound = flops / bytes < kPeakFlops / kPeakBytes;
  const std::string settings = fmt::format("{}/auto/b{}", layer.dtype, layer.batch);
  const Record counters{
      {"flops", flops},
      {"dram_read_bytes", bytes / 2},
      {"dram_write_bytes", bytes / 2},
      {"arithmetic_intensity", flops / bytes},
      {"memory_bound", is_memory_bound ? 1 : 0},
      {"roofline_floor_seconds", std::max(flops / kPeakFlops, bytes / kPeakBytes)}};
  Record sources;
  for (const auto& counter : counters) sources.emplace_back(counter.first, "modelled");
  return {.name = fmt::format("{}/net/{}/{}", layer.op, layer.name, settings),
          .seconds = layer.seconds,
          .layer = {{"network", "net"},
                    {"variants", List{"net/" + settings}},
                    {"name", layer.name},
                    {"op", layer.op},
                    {"module", layer.name.substr(0, layer.name.find('.'))},
                    {"dtype", layer.dtype},
                    {"flops", layer.flops},
                    {"limiter", is_memory_bound ? "memory" : "compute"},
                    {"kernels", List{Value(Record{{"name", layer.op + "_kernel"}})}},
                    {"sources", sources}},
          .fields = counters};
}

}  // namespace

List report_rows(const Scratch& scratch, const std::string& arguments) {
  const Finished report = scratch.run("layer_bench report --format json " + arguments);
  if (report.status != 0) throw std::runtime_error(arguments + ": " + report.err);
  return list_at(parse_json(report.out), "rows");
}

List column_of(const List& rows, const std::string& column) {
  List cells;
  for (const Value& row : rows) cells.push_back(row[column]);
  return cells;
}

std::string published_fixture(const std::string& name) {
  return shell_command({fixture("published/" + name)});
}

MadeUpRun run_of_layers(const std::vector<MadeUpLayer>& layers) {
  const Record peaks{{"flops_per_second", Record{{"fp32", kPeakFlops}, {"fp16", 2 * kPeakFlops}}},
                     {"bytes_per_second", kPeakBytes}};
  MadeUpRun run{.processes = 1,
                .noise = 0,
                .has_probes = false,
                .context = {{"peaks", peaks}},
                .units = {{"flops", "flop"},
                          {"arithmetic_intensity", "flop/B"},
                          {"arithmetic_throughput", "GFLOP/s"},
                          {"roofline_floor_seconds", "s"},
                          {"roofline_percent", "%"}}};
  for (const MadeUpLayer& layer : layers) run.cases.push_back(case_of(layer));
  return run;
}

}  // namespace layer_bench::testing
