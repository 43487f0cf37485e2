#include "analysis/verifier.h"

#include <algorithm>

#include "benchmarks/cases/lists.h"
#include "benchmarks/measure/layer_cache.h"
#include "benchmarks/runner/case_selection.h"
#include "benchmarks/runner/serving.h"
#include "benchmarks/runner/worker.h"
#include "importers/onnx/test_case.h"
#include "importers/piped_inputs.h"
#include "importers/selection.h"
#include "layers/spellings.h"
#include "support/fields.h"

namespace layer_bench {
namespace {

using Status = Verification::Status;

// A test brings its own shapes and types.
LayoutChoice layout_for_tests(const SweepOptions& options) {
  const auto& layouts = options.values.at("layout");
  const auto is_given = [](const auto& option) {
    return option.first != "layout" && !option.second.empty();
  };
  if (std::ranges::any_of(options.values, is_given) || !options.networks.empty() ||
      !options.layers.empty() || !options.ops.empty() || !options.assignments.empty() ||
      !options.input_shapes.empty() || split_lists("--layout", layouts).size() > 1) {
    throw InputError(
        "with test folders, verify takes one --layout, and no options that choose layers");
  }
  return layouts.empty() ? LayoutChoice::kAuto
                         : parse_enum<LayoutChoice>(respelled<LayoutChoice>(layouts.front()));
}

// The worker's side. Its checks are ONNX's test folders, or else the selected cases.
class Verifier {
 public:
  explicit Verifier(const RunOptions& options, const std::vector<std::string>& folders)
      : devices_(options) {
    if (folders.empty()) {
      cases_ = select_cases(options, load_selection(options), devices_).cases;
      std::erase_if(cases_, [](const Case& each) { return each.op().is_view(); });
    } else {
      layout_ = layout_for_tests(options.sweep);
    }
    for (const std::string& folder : folders) {
      std::ranges::copy(onnx::find_tests(folder), std::back_inserter(tests_));
    }
    layers_ = std::make_unique<LayerCache>(devices_.device_for(0));
  }

  Value reply_to(const std::string& what, const Value& about) {
    if (what == "checks") return checks();
    return to_value(check(static_cast<std::size_t>(about.as_number().value_or(0))));
  }

 private:
  Record checks() {
    std::vector<std::string> names;
    for (const Case& each : cases_) names.push_back(each.name);
    for (const std::string& test : tests_) names.push_back(onnx::name_of_test(test));
    return {{"device", devices_.device_for(0).description().name}, {"names", names}};
  }

  Verification check(std::size_t index) {
    if (cases_.empty()) return onnx::run_test(tests_.at(index), devices_.device_for(0), layout_);
    return verify(cases_.at(index).name, [&](Verification& record) {
      record.engines = layers_->layer_for(cases_[index], "").candidate().kernels;
    });
  }

  DeviceSession devices_;
  std::vector<Case> cases_;
  std::vector<std::string> tests_;
  LayoutChoice layout_ = LayoutChoice::kAuto;
  std::unique_ptr<LayerCache> layers_;
};

// A failure may have broken the device, so the next check gets a fresh process.
Verification verified_by(Worker& worker, const std::string& name, std::size_t index) {
  const std::optional<Value> reply = worker.ask("check", index, 0);
  if (!reply) return {.name = name, .status = Status::kFailed, .message = worker.loss()};
  auto found = from_value<Verification>(*reply);
  if (found.status == Status::kFailed) worker.stop();
  found.name = name;
  return found;
}

}  // namespace

Verifications verify_in_worker(const RunOptions& options) {
  keep_piped_inputs(options.sweep);
  Worker worker(WorkerCommand::of_self(options.command, options.device, 0));
  const Value checks = worker.must_answer("checks", {});
  Verifications found{.device = checks["device"].text()};
  for (const std::string& name : texts_of(checks["names"])) {
    found.results.push_back(verified_by(worker, name, found.results.size()));
  }
  return found;
}

ExitStatus serve_checks(const RunOptions& options, const std::vector<std::string>& folders) {
  return serve(true, [&](ParentLink& /*parent*/) {
    return std::bind_front(&Verifier::reply_to, std::make_shared<Verifier>(options, folders));
  });
}

}  // namespace layer_bench
