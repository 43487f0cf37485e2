#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "results/report/work.h"
#include "results/run.h"
#include "results/totals.h"

// Runs, measured or imported, arranged for reports.
namespace layer_bench {

struct ReportedKernel {
  const KernelFields* fields = nullptr;
  Work work;
  std::int64_t launches = 1;  // over all the calls of its layer
};

struct ReportedLayer {
  const LayerFields& fields() const { return row->layer; }
  Figure counter(std::string_view metric) const { return Figure::counter(*row, metric); }
  // The slowest. It must have one.
  const ReportedKernel& main_kernel() const;
  // "compute", "memory" or "latency"; empty if unknown. If imported, its main kernel's.
  std::string limiter() const;
  bool has_modelled_limiter() const;

  // Of all its calls, which is what counts in a sum.
  std::optional<double> total_seconds() const;
  double calls() const { return static_cast<double>(member->calls); }

  // Of its time in the trace, what the GPU did not take.
  Figure cpu_seconds() const;

  const Member* member = nullptr;
  const Row* row = nullptr;  // the middle one of its repetitions
  std::int64_t index = 0;
  std::string name;
  std::string type;
  std::optional<double> seconds;  // on the device; none if it did not run
  double host_seconds = 0;
  Work work;
  std::vector<ReportedKernel> kernels;
  std::vector<std::string> flags;  // see flags.h
};

// One network under one value of each option, or one imported table.
struct Section {
  enum class Kind : std::uint8_t {
    kLayers,
    kAlternatives,  // every engine, or another program's rows, whose sums mean nothing
    kModules,       // as imported; its layers are whole modules
    kOperators,
  };

  bool has_layer_rows() const { return kind == Kind::kLayers || kind == Kind::kAlternatives; }
  bool adds_up() const { return kind == Kind::kLayers || kind == Kind::kModules; }

  // Sets `total`, from the layers that it has now.
  void sum_up();
  // Over the layers that ran.
  Work work() const;
  std::int64_t timed_layers() const;

  // That of the layer's dtype if its row says so, and otherwise of the section's.
  std::optional<double> ridge_for(const ReportedLayer& layer) const;

  std::string name;
  const Variant* variant = nullptr;
  Total total;
  Record settings;  // network, dtype, layout, batch, and all else that can be swept
  Kind kind = Kind::kLayers;
  bool is_imported = false;
  bool is_gpu = false;
  bool is_filtered = false;  // by `report --filter`
  const Value* peaks = nullptr;
  const EndToEnd* end_to_end = nullptr;  // null unless its layers ran in their network
  std::vector<ReportedLayer> layers;     // in the network's order

  // An imported table of PyTorch's.
  List operators;
  Record operator_units;
  Record operator_totals;
};

// Its sections point into its runs.
struct Report {
  // The first line of any output: what the first partial total lacks. Empty if none does.
  std::string part_text() const;

  std::shared_ptr<const std::vector<Run>> runs;
  Record origins;  // by file, what it ran on
  Record commands;
  Record units;  // of the counters
  std::vector<Section> sections;
  std::vector<std::string> notes;
  Value advice;                           // what `advise` measured, as a run's context holds it
  std::vector<Record> findings;           // what the counters point to, as rows of advice
  std::vector<std::string> advice_notes;  // what they could not be asked
};

}  // namespace layer_bench
