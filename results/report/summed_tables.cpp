#include <algorithm>

#include "results/report/cells.h"
#include "results/report/tables.h"
#include "support/groups.h"

namespace layer_bench {
namespace {

struct TypeSum {
  void add(const ReportedLayer& layer) {
    layers += layer.member->calls;
    if (layer.row->outcome() != Outcome::kMeasured) left_out += layer.member->calls;
    if (!layer.seconds) return;
    seconds = seconds.value_or(0) + (layer.calls() * *layer.seconds);
    allocated = allocated + (Figure{layer.calls()} *
                             Figure{layer.fields().memory["allocated_bytes"].as_number()});
  }

  std::int64_t layers = 0;
  std::int64_t left_out = 0;
  std::optional<double> seconds;
  Figure allocated{0};
};

struct KernelSum {
  std::int64_t launches = 0;
  Work work = Work::none();
  std::optional<double> ridge;
};

// The slowest first.
template <class Sum>
auto ranked(Groups<Sum> groups, const auto& seconds_of) {
  std::vector<std::pair<std::string, Sum>> sums(groups.begin(), groups.end());
  std::ranges::stable_sort(sums, std::greater(),
                           [&](const auto& each) { return seconds_of(each.second); });
  return sums;
}

}  // namespace

Table types_table(const Report& report) {
  Table table{.columns = {"type", "occurrences", "occurrence percentage (%)", "duration (us)",
                          "duration percentage (%)", "allocated memory (bytes)",
                          "allocated memory percentage (%)", "left_out", "variant", "sources"}};
  for (const Section& section : report.sections) {
    if (!section.adds_up()) continue;
    Groups<TypeSum> types;
    TypeSum all;
    for (const ReportedLayer& layer : section.layers) {
      types[layer.type].add(layer);
      all.add(layer);
    }
    for (const auto& [type, sum] : ranked(types, [](const TypeSum& sum) { return sum.seconds; })) {
      const Figure allocated{.value = sum.seconds ? sum.allocated.value : std::nullopt,
                             .is_modelled = !section.is_imported};
      Cells cells(section);
      cells.text("type", type).text("occurrences", sum.layers);
      cells.figure("occurrence percentage (%)", percent_of({sum.layers}, {all.layers}));
      cells.figure("duration (us)", microseconds(sum.seconds));
      cells.figure("duration percentage (%)", percent_of({sum.seconds}, {all.seconds}));
      cells.figure("allocated memory (bytes)", allocated);
      cells.figure("allocated memory percentage (%)", percent_of(allocated, all.allocated));
      table.add(cells.text("left_out", sum.left_out).row());
    }
  }
  return table;
}

Table kernel_names_table(const Report& report) {
  Table table{.columns = Columns{"kernel_name", "kernel_count", "kernel_duration (us)",
                                 "model_duration_percentage"} +
                         work_columns("kernel") + Columns{"variant", "sources"}};
  for (const Section& section : report.sections) {
    if (!section.adds_up()) continue;
    Groups<KernelSum> kernels;
    for (const ReportedLayer& layer : section.layers) {
      for (const ReportedKernel& kernel : layer.kernels) {
        KernelSum& sum = kernels[kernel.fields->name];
        sum.launches += kernel.launches;
        sum.work.add(kernel.work, layer.calls());
        sum.ridge = section.ridge_for(layer);
      }
    }
    const Figure total{section.work().seconds};
    for (auto& [name, sum] :
         ranked(kernels, [](const KernelSum& sum) { return sum.work.seconds; })) {
      sum.work.derive(sum.ridge);
      Cells cells(section);
      cells.text("kernel_name", name).text("kernel_count", sum.launches);
      cells.figure("kernel_duration (us)", microseconds(sum.work.seconds));
      cells.figure("model_duration_percentage", percent_of({sum.work.seconds}, total));
      table.add(cells.work("kernel", sum.work).row());
    }
  }
  return table;
}

}  // namespace layer_bench
