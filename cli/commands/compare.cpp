#include "analysis/regressions/compare_runs.h"
#include "analysis/stored_inputs.h"
#include "cli/commands.h"
#include "cli/commands/gate.h"

namespace layer_bench {
namespace {

struct Sides {
  std::vector<std::string> old_files;
  std::vector<std::string> new_files;  // none for a comparison within one run
};

Sides sides_of(const CompareOptions& options) {
  const std::vector<std::string>& words = options.sides;
  const bool has_flags = !options.old_files.empty() || !options.new_files.empty();
  if (words.empty() && !options.old_files.empty() && !options.new_files.empty()) {
    return {files_named(options.old_files), files_named(options.new_files)};
  }
  if (!has_flags && words.size() == 2) return {files_named({words[0]}), files_named({words[1]})};
  if (!has_flags && words.size() == 1 && !options.gate.across.empty()) return {files_named(words)};
  throw InputError(
      "compare takes OLD NEW; or, for several runs a side, --old FILE... --new FILE...; or one "
      "run and --across KEY");
}

}  // namespace

ExitStatus compare_command(const CompareOptions& options) {
  const auto [old_files, new_files] = sides_of(options);
  Gate gate(options.gate);

  StoredSide old_side = load_side(old_files);
  StoredSide new_side = new_files.empty() ? StoredSide() : load_side(new_files);
  gate.claim_reports();
  if (old_side.plan && new_side.plan) {
    return gate.report(compare_plans(*old_side.plan, *new_side.plan, gate.rules(), gate.filter()));
  }
  if (old_side.plan || new_side.plan) {
    throw InputError((old_side.plan ? old_files : new_files).front() +
                     " is a plan, which has no times, and can only be set against another plan");
  }
  const Summary before = selected(std::move(old_side.summary), gate.filter());
  const Summary after = selected(std::move(new_side.summary), gate.filter());
  // A framework's times are no gate for ours, even on the same machine.
  Rules rules = gate.rules();
  const bool has_one_trace = (before.platform.kind == "trace") != (after.platform.kind == "trace");
  if (has_one_trace && !new_files.empty() && !rules.across.has("device")) {
    rules.across.keys.emplace_back("device");
  }
  return gate.report(compare_runs(before, new_files.empty() ? before : after, rules));
}

}  // namespace layer_bench
