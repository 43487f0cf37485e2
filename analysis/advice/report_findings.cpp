#include "analysis/advice/report_findings.h"

#include <algorithm>

#include "analysis/advice/counter_findings.h"
#include "importers/selection.h"
#include "results/report/report_reader.h"
#include "results/report/run_page.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

// Of the network that has the most of the section's layers, if it has at least half.
TextbookCosts costs_for(const Section& section, const std::vector<LoadedVariant>& variants) {
  TextbookCosts best;
  for (const LoadedVariant& variant : variants) {
    TextbookCosts known;
    for (const Layer& layer : variant.network->layers) {
      known[layer.source_name.empty() ? layer.name : layer.source_name] = layer.op->cost();
    }
    TextbookCosts costs;
    for (const ReportedLayer& layer : section.layers) {
      if (known.contains(layer.name)) costs[layer.name] = known[layer.name];
    }
    if (costs.size() > best.size()) best = costs;
  }
  return 2 * best.size() >= section.layers.size() ? best : TextbookCosts();
}

// A table does not say its batch. At a larger one, even the best of its layers would seem wasteful;
// at a smaller one, most would do less than any algorithm can.
bool is_of_another_batch(const Section& section, const TextbookCosts& costs) {
  constexpr double kLargestUsualRatio = 1.5;
  constexpr double kSmallestUsualRatio = 0.2;
  std::vector<double> ratios;
  for (const ReportedLayer& layer : section.layers) {
    const auto cost = costs.find(layer.name);
    if (cost == costs.end() || cost->second.macs == 0 || !layer.work.flops.value) continue;
    ratios.push_back(layer.work.flops.value.value_or(0) / static_cast<double>(cost->second.flops));
  }
  return !ratios.empty() &&
         (std::ranges::min(ratios) > kLargestUsualRatio || median(ratios) < kSmallestUsualRatio);
}

bool needs_shapes(const Section& section) {
  return section.is_imported && std::ranges::any_of(section.layers, [](const ReportedLayer& layer) {
           return layer.work.flops.value && !layer.fields().flops;
         });
}

}  // namespace

Report report_with_findings(std::vector<Run> runs, const SweepOptions& shapes) {
  Report report = report_of(std::move(runs));
  std::vector<LoadedVariant> variants;
  if (!shapes.networks.empty() || std::ranges::any_of(report.sections, needs_shapes)) {
    variants = variants_of(load_selection(shapes).sweep);
  }
  for (const Section& section : report.sections) {
    TextbookCosts costs = needs_shapes(section) ? costs_for(section, variants) : TextbookCosts();
    if (is_of_another_batch(section, costs)) costs.clear();
    if (needs_shapes(section) && costs.empty()) {
      report.advice_notes.push_back("The flops and bytes of " + section.name +
                                    " were not judged, for want of its shapes; advise takes them "
                                    "with --shapes-from NETWORK and --batch N.");
    }
    std::ranges::move(counter_findings(section, costs), std::back_inserter(report.findings));
  }
  // Fusion has then been measured.
  if (!report.advice.is_unknown()) {
    std::erase_if(report.findings,
                  [](const Record& row) { return field_text(row, "kind") == "unfused"; });
  }
  return report;
}

std::string page_with_findings(Run run) {
  std::vector<Run> runs;
  runs.push_back(std::move(run));
  return run_page(report_with_findings(std::move(runs)), {}).html();
}

}  // namespace layer_bench
