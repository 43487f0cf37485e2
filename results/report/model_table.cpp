#include <algorithm>
#include <cmath>
#include <map>

#include "results/report/cells.h"
#include "results/report/tables.h"

namespace layer_bench {
namespace {

using Curve = std::map<std::int64_t, double>;  // inputs a second, by batch size

std::optional<std::int64_t> batch_of(const Section& section) {
  const Value* batch = find_field(section.settings, "batch");
  if (batch == nullptr || batch->as<std::int64_t>() == nullptr) return std::nullopt;
  return *batch->as<std::int64_t>();
}

// Equal for sections that differ only in their batch, and that timed as many layers.
std::string curve_of(const Section& section) {
  Record others = section.settings;
  std::erase_if(others, [](const auto& setting) { return setting.first == "batch"; });
  others.emplace_back("", section.timed_layers());
  return Value(others).text();
}

Figure throughput_of(const Section& section) {
  if (!section.total.is_whole()) return {};
  return Figure{batch_of(section)} / Figure{section.total.seconds};
}

// XSP's rule: past it, a doubling gains at most 5%. Every larger batch counts, so that one noisy
// step does not end the search.
std::optional<std::int64_t> best_batch(const Curve& curve) {
  constexpr double kLeastGain = 1.05;
  if (curve.size() < 2) return std::nullopt;
  return std::ranges::find_if(
             curve,
             [&](const auto& small) {
               return std::ranges::none_of(curve, [&](const auto& large) {
                 const double doublings =
                     std::log2(static_cast<double>(large.first) / static_cast<double>(small.first));
                 return doublings > 0 &&
                        large.second > small.second * std::pow(kLeastGain, doublings);
               });
             })
      ->first;
}

}  // namespace

Table model_table(const Report& report) {
  std::map<std::string, Curve> curves;
  for (const Section& section : report.sections) {
    const std::optional<std::int64_t> batch = batch_of(section);
    const std::optional<double> throughput = throughput_of(section).value;
    if (batch && throughput) curves[curve_of(section)][*batch] = *throughput;
  }
  const Columns first{"variant",    "batch_size", "latency (ms)", "throughput (input/s)",
                      "best_batch", "layers",     "left_out"};
  // A part has no latency.
  const Columns of_parts =
      report.part_text().empty() ? Columns{"coverage"} : Columns{"coverage", "model_duration (us)"};
  const auto counts_tokens = [](const Section& section) {
    return section.variant != nullptr && section.variant->tokens;
  };
  const bool has_tokens = std::ranges::any_of(report.sections, counts_tokens);
  const Columns of_tokens = has_tokens ? Columns{"tokens_per_second"} : Columns();
  Table table{.columns = first + Columns{"model_duration (us)", "model_gpu_duration (us)"} +
                         work_columns("model") + Columns{"sources", "coverage", "lacks"} +
                         of_tokens,
              .columns_for_people = first + of_tokens + of_parts + work_columns("model")};
  for (const Section& section : report.sections) {
    if (!section.adds_up()) continue;
    const Figure time{section.timed_layers() > 0 ? std::optional(section.total.seconds)
                                                 : std::nullopt};
    const Work work = section.work();
    const Curve& curve = curves[curve_of(section)];
    const std::optional<std::int64_t> best = best_batch(curve);
    if (best && *best == curve.rbegin()->first) {
      table.caption = "Where the best batch is the largest that ran, a larger one may be better.";
    }
    Cells cells(section);
    cells.text("batch_size", batch_of(section));
    if (section.total.is_whole()) cells.figure("latency (ms)", time * Figure{1e3});
    if (counts_tokens(section)) {
      cells.figure("tokens_per_second", Figure{tokens_per_second(*section.variant, section.total)});
    }
    cells.coverage();
    cells.figure("throughput (input/s)", throughput_of(section)).text("best_batch", best);
    cells.text("layers", section.timed_layers()).text("left_out", section.total.left_out);
    cells.figure("model_duration (us)", microseconds(time.value));
    if (section.is_gpu) {
      cells.figure("model_gpu_duration (us)", microseconds(work.seconds));
    }
    table.add(cells.work("model", work).row());
  }
  return table;
}

}  // namespace layer_bench
