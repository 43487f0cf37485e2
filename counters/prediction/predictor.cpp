#include "counters/prediction/predictor.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "counters/roofline/gpu_peaks.h"
#include "layers/gpu_file.h"
#include "layers/modules.h"
#include "layers/yaml/expression.h"

namespace layer_bench {
namespace {

double constant_in(const yaml::Node& node) {
  const double number = evaluate(node, yaml::no_variables).as_number().value_or(0);
  if (!(number > 0) || !std::isnormal(number)) node.fail("this must be a number above 0");
  if (node.key.ends_with("_share") && number > 1) node.fail("a share is at most 1");
  return number;
}

// 0 for the same compute capability, and 1 for the same generation. GPUs before Ampere have other
// kernels than later ones, so they are the farthest from those.
int distance_between(int capability, int other) {
  constexpr int kAmpere = 80;
  if (capability == other) return 0;
  if (capability / 10 == other / 10) return 1;
  return (capability < kAmpere) == (other < kAmpere) ? 2 : 3;
}

}  // namespace

Predictor::Fits Predictor::fits_in(const yaml::Node& file) {
  const auto range_in = [](const yaml::Node& node) {
    if (node.items().size() != 2) node.fail("a range is two factors, such as [0.8, 1.25]");
    const Range range{constant_in(node.items()[0]), constant_in(node.items()[1])};
    if (range.low > 1 || range.high < 1) node.fail("a range must hold the factor 1");
    return range;
  };
  std::vector<std::string> keys{"rows", "range", "borrowed_range"};
  for (const auto& [key, member] : kTimeConstants) keys.emplace_back(key);
  Fits fits;
  for (const yaml::Node& entry : file.entries_under("timing")) {
    entry.allow_only(keys, "constant");
    Fit& fit = fits[entry.blame([&] { return parse_enum<KernelFamily>(entry.key); })];
    for (const auto& [key, member] : kTimeConstants) {
      if (const yaml::Node* node = entry.find(key)) fit.constants.*member = constant_in(*node);
    }
    if (const yaml::Node* rows = entry.find("rows")) constant_in(*rows);
    fit.range = range_in(entry.at("range"));
    fit.borrowed_range = range_in(entry.at("borrowed_range"));
  }
  return fits;
}

// The constants' geometric means, with the widest of the ranges.
Predictor::Fit Predictor::borrowed(const std::vector<Fit>& lenders) {
  Fit mean;
  for (const auto& [key, member] : kTimeConstants) {
    mean.constants.*member = 1;
    for (const Fit& lender : lenders) {
      mean.constants.*member *=
          std::pow(lender.constants.*member, 1 / static_cast<double>(lenders.size()));
    }
  }
  for (const auto range : {&Fit::range, &Fit::borrowed_range}) {
    for (const Fit& lender : lenders) {
      mean.*range = {std::min((mean.*range).low, (lender.*range).low),
                     std::max((mean.*range).high, (lender.*range).high)};
    }
  }
  return mean;
}

// Another card with the same chip has a range halfway to that of a different GPU.
Predictor::Predictor(const DeviceDescription& device, const yaml::Node* file)
    : model_(device, gpu_peaks(device)) {
  if (file != nullptr) fits_ = fits_in(*file);
  std::map<int, std::map<KernelFamily, std::vector<Fit>>> lenders;  // by distance
  for (const auto& entry : std::filesystem::directory_iterator(shipped_folder() / "devices")) {
    if (entry.path().extension() != ".yaml") continue;
    const yaml::Node root = yaml::parse_file(entry.path());
    const DeviceDescription other = read_gpu(root);
    const int distance =
        distance_between(device.gpu.compute_capability, other.gpu.compute_capability);
    const bool is_same_chip =
        distance == 0 && 4 * std::abs(other.gpu.multiprocessors - device.gpu.multiprocessors) <=
                             device.gpu.multiprocessors;
    for (auto [family, fit] : fits_in(root)) {
      if (other.name == device.name && distance == 0) fits_.emplace(family, fit);
      if (is_same_chip) {
        fit.range = {std::sqrt(fit.range.low * fit.borrowed_range.low),
                     std::sqrt(fit.range.high * fit.borrowed_range.high)};
      } else {
        fit.range = fit.borrowed_range;
      }
      lenders[distance][family].push_back(fit);
    }
  }
  if (!lenders.contains(0) && !lenders.contains(1)) return;
  for (const auto& [distance, families] : lenders) {
    for (const auto& [family, fits] : families) fits_.emplace(family, borrowed(fits));
  }
}

std::optional<Prediction> Predictor::predict(const Op& op, const EngineTraits& engine) const {
  const std::vector<Workload> works = workloads_of(op, engine);
  if (works.empty()) return std::nullopt;
  Prediction sum;
  for (const Workload& work : works) {
    const auto fit = fits_.find(work.family);
    if (fit == fits_.end() || !model_.covers(work)) return std::nullopt;
    const double seconds = model_.seconds_of(work, fit->second.constants);
    const bool is_doubtful = work.is_stand_in || work.is_extrapolated;
    const Range& range = is_doubtful ? fit->second.borrowed_range : fit->second.range;
    sum = {sum.time + seconds, sum.low + (seconds * range.low), sum.high + (seconds * range.high)};
  }
  const double least = engine.is_transform == true ? 0 : model_.floor_of(op, works.front());
  const double time = std::max(sum.time, least);
  const double raised = time / sum.time;
  return Prediction{time, std::clamp(sum.low * raised, least, time),
                    std::max(time, sum.high * raised)};
}

}  // namespace layer_bench
