#pragma once

#include "layers/provenance.h"
#include "results/row.h"
#include "results/settings.h"

namespace layer_bench {

constexpr int kRunFormatVersion = 1;

// One layer of a variant. Variants that a setting does not tell apart at this layer, as when it
// pins its dtype, name the same case.
struct Member {
  enum class Role : std::uint8_t { kSelected, kUnselected, kView };

  std::string layer;
  std::string op;  // of an unsupported layer, its type
  std::string case_name;
  std::int64_t calls = 1;
  std::optional<double> work;  // its weight in the coverage, in seconds a call: see work_of
  Role role = Role::kSelected;
  Record params;  // that tell a layer's alternatives apart, such as its engines
  std::optional<TrainingPhase> training_phase;
  std::string signature;  // of an imported layer, whose name may change: see signature_of
};

inline EnumWords words_of(Member::Role /*enum*/) {
  return {"role", {"selected", "unselected", "view"}};
}

// One network under one value of each setting, such as vgg19 in fp16 at a batch of 8. It lists all
// its layers, also those that a filter, a shard or a skip left without a time. So a total can say
// what it covers, and a comparison can tell a layer that is gone from one that was not measured.
struct Variant {
  bool has_layer(Member::Role role) const {
    return std::ranges::count(layers, role, &Member::role) > 0;
  }
  // What is equal for the same variant of two runs. Another program's is named after its file.
  std::string key() const { return network.empty() ? "" : name; }

  std::string name;
  std::string network;
  std::string point;                 // of a sweep file, or an imported table's title
  std::optional<Settings> settings;  // none for a table, or for another program's benchmarks
  Record default_params;
  bool adds_up = true;  // false for alternatives: every engine, or another program's benchmarks
  bool lists_all_layers = true;  // an older file may show only those that it measured
  std::optional<Framework> framework;
  std::vector<std::string> assumed;  // for these three, see Network
  std::vector<std::string> remarks;
  std::optional<std::int64_t> tokens;
  std::vector<Member> layers;
};

// All that a run file holds, whether layer_bench measured it, imported it, or another Google
// Benchmark program wrote it. The variants say what was to be measured, and the rows what was. They
// meet at `Member::case_name` and `LayerFields::case_name`. A shard is a run with fewer rows.
struct Run {
  std::string origin;  // for messages
  Record context;
  Record units;  // of the counters
  std::vector<Variant> variants;
  std::vector<Row> rows;
  std::vector<Row> views;
  List operator_tables;      // imported ones, which name no layers
  bool was_cut_off = false;  // or was merged with gaps

  bool is_imported() const { return find_field(context, "imported") != nullptr; }
  std::int64_t count(Outcome outcome) const {
    return std::ranges::count(rows, outcome, &Row::outcome);
  }
};

// Prints a run while it goes on. Its constructor takes the run with no rows yet, which must outlive
// it, and prints whatever comes before them.
class RunWriter {
 public:
  virtual ~RunWriter() = default;
  virtual void add(const Row& row) = 0;
  // With the views.
  virtual void finish() = 0;

  void write_all(const Run& run) {
    for (const Row& row : run.rows) add(row);
    finish();
  }
};

}  // namespace layer_bench
