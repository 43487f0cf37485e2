#include "benchmarks/runner/session.h"

#include <algorithm>

#include "benchmarks/cases/case_groups.h"
#include "benchmarks/measure/revisits.h"
#include "benchmarks/runner/case_selection.h"
#include "benchmarks/runner/options.h"
#include "benchmarks/runner/run_context.h"
#include "counters/derive.h"
#include "counters/metrics.h"
#include "results/totals.h"
#include "support/input_files.h"

namespace layer_bench {

namespace {

bool has_given_length(const RunOptions& options) {
  return !options.min_time.empty() || options.is_dry_run;
}

// What the first total that is sure to be a part will lack; empty if none is.
std::string first_part_of(std::span<const Variant> variants, std::span<const Case> cases) {
  std::unordered_map<std::string_view, Outcome> expected;
  for (const Case& each : cases) {
    expected[each.name] = each.op().why_missing().empty() ? Outcome::kMeasured : Outcome::kSkipped;
  }
  for (const Variant& variant : variants) {
    const Total total = total_of(variant, [&](const Member& member) {
      const auto found = expected.find(member.case_name);
      return found == expected.end() ? LayerTime() : LayerTime::of(found->second, 0);
    });
    if (variant.adds_up && total.layers > 0 && !total.lacks.empty()) {
      return part_text(variant.name, total);
    }
  }
  return "";
}

}  // namespace

Session::Session(const RunOptions& options, const Selection& selection)
    : options_(options), rule_(stopping_rule(options)), devices_(options) {
  const Shard shard(options.shard);
  selected_ = select_cases(options, selection, devices_);
  cases_and_views_ = selected_.cases;
  digest_ = digest_of(cases_and_views_);
  for (const Case& each : cases_and_views_) {
    const int threads = each.variant->threads();
    if (std::ranges::count(thread_counts_, threads) == 0) thread_counts_.push_back(threads);
  }
  shard_ = shard.select(cases_and_views_, !options.never_shares);
}

std::span<const Case> Session::cases() const {
  return {cases_and_views_.begin(),
          std::ranges::partition_point(cases_and_views_,
                                       [](const Case& each) { return !each.op().is_view(); })};
}

DeviceSession& Session::open() {
  for (const int threads : thread_counts_) devices_.capacity_for(threads);
  if (!options_.profile.is_on) devices_.plugins_for(thread_counts_.front());  // see PluginSource
  return devices_;
}

Manifest Session::manifest() {
  const std::span<const Case> all = cases_and_views_;
  std::vector<Capacity> capacities;
  open();
  std::map<int, Value> peaks;
  for (const int threads : thread_counts_) {
    peaks[threads] = describe_peaks(capacities.emplace_back(devices_.capacity_for(threads)).peaks);
  }
  const PluginSet& plugins = devices_.plugins_for(thread_counts_.front());
  check_metric_names(plugins.metrics());
  Manifest manifest{.context = run_context(options_, capacities, plugins.names(), digest_, shard_),
                    .banner = banner(capacities, all, shard_),
                    .variants = selected_.stored_variants(peaks),
                    .inputs = input_files()};
  const std::string part = first_part_of(manifest.variants, cases());
  if (!part.empty()) manifest.banner.insert(0, on_one_line(part) + "\n");
  for (const auto& [name, unit] : with_derived_metrics(plugins.metrics())) {
    manifest.units.emplace_back(name, unit);
  }
  if (!options_.kernels.empty()) {
    for (const auto& [name, unit] : metrics::kOfUserKernels) set_field(manifest.units, name, unit);
  }
  for (const Case& view : all.subspan(cases().size())) {
    manifest.views.emplace_back(fields_of(describe_case(view, facts_for(view))));
  }
  const bool shares = !options_.never_shares;
  const bool is_for_ab = options_.is_worker && options_.own_worker_device.empty();
  for (const Case& each : cases()) {
    ListedCase& listed = manifest.cases.emplace_back(ListedCase{each.name});
    if (is_for_ab) {
      listed = {each.name, each.sharing_key(shares),
                fields_of(describe_case(each, facts_for(each)))};
    }
  }
  const bool revisits =
      !has_given_length(options_) && (options_.runs > 0 || options_.repetition.repetitions == 1);
  manifest.groups = revisits ? groups_to_revisit(cases(), shares, options_.device_count)
                             : units_of(cases(), shares);
  return manifest;
}

LocalExecutor Session::executor(LocalExecutor::Announce announce) {
  const auto ask = [this](const Request& request) {
    const int threads = cases()[request.case_index].variant->threads();
    return devices_.sampler_for(threads, cases()).answer(request);
  };
  return {cases(),
          {.rule = rule_,
           .has_given_length = has_given_length(options_),
           .min_warm_up_seconds = options_.min_warm_up_seconds,
           .shares = !options_.never_shares,
           .is_dry_run = options_.is_dry_run,
           .ask = ask,
           .facts_for = std::bind_front(&Session::facts_for, this),
           .announce = std::move(announce)}};
}

RunFacts Session::facts_for(const Case& each) {
  const Capacity& capacity = devices_.capacity_for(each.variant->threads());
  // A dry run's times mean nothing.
  if (!predictor_ && !capacity.device.is_host() && !options_.is_dry_run) {
    predictor_.emplace(capacity.device);
  }
  return {.command_start = command_start(options_, capacity.device),
          .launch_seconds = capacity.launch_seconds,
          .probed_peaks = capacity.peaks.source == Source::kMeasured ? &capacity.peaks : nullptr,
          .is_host = capacity.device.is_host(),
          .full_clock_hz = capacity.device.gpu.clock_hz,
          .predictor = predictor_ ? &*predictor_ : nullptr,
          .bytes_per_second = options_.is_dry_run ? std::nullopt : capacity.peaks.bytes_per_second};
}

}  // namespace layer_bench
