#include "benchmarks/cases/case.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/kernels/user_kernel.h"
#include "layers/device.h"
#include "results/diagnostics.h"
#include "results/settings.h"
#include "results/totals.h"

namespace layer_bench {
namespace {

Settings settings_for(const Layer& layer, Settings settings) {
  settings.dtype = layer.op->dtype();
  settings.batch = layer.batch;
  settings.pass = layer.pass;
  return settings;
}

std::string name_for(const LoadedVariant& variant, const Layer& layer, std::string engine) {
  const Settings& asked = variant.settings;
  Settings own = settings_for(layer, asked);
  // A layer that pins another pass is not named after the one that was asked for.
  if (own.pass != asked.pass) own.pass = Pass::kForward;
  if (!variant.accepted_layers.contains(layer.name)) own.kernel.clear();
  Record marks;
  // In its network, a layer that keeps its dtype or its batch is still another case in each
  // variant.
  for (const char* key : {"dtype", "batch"}) {
    const Value of_network = find_axis(key)->get(asked);
    if (asked.profile && !of_network.is_unknown() && of_network != find_axis(key)->get(own)) {
      marks.emplace_back(key, of_network);
    }
  }
  if (const auto chosen = variant.engines.find(layer.name);
      engine.empty() && chosen != variant.engines.end()) {
    engine = chosen->second;
  }
  if (!engine.empty()) marks.emplace_back("algo", engine);
  const Network& network = *variant.network;
  return case_name(layer.op->name(), network.name, layer.name, own, network.default_params, marks);
}

// A layer of unknown cost must at least move its tensors.
double work_of(const Op& op, const Value& peaks) {
  const Cost cost = op.cost();
  auto bytes = static_cast<double>(cost.needed_bytes);
  if (!op.has_known_cost()) {
    for (const TensorSpec& tensor : op.inputs()) bytes += static_cast<double>(tensor.bytes());
    for (const TensorSpec& tensor : op.outputs()) bytes += static_cast<double>(tensor.bytes());
  }
  return layer_bench::work_of(static_cast<double>(cost.needed_flops), bytes, name_of(op.dtype()),
                              peaks);
}

}  // namespace

Variant LoadedVariant::stored(const Value& peaks) const {
  Variant variant{.name = name(),
                  .network = network->name,
                  .point = point,
                  .settings = settings,
                  .adds_up = settings.algo != Algo::kAll,
                  .framework = network->framework,
                  .assumed = network->assumed,
                  .remarks = network->remarks,
                  .tokens = network->tokens};
  // A floor and a traced time cannot be weighed against each other.
  const bool is_traced = std::ranges::all_of(network->layers, [](const Layer& layer) {
    return layer.traced_seconds || layer.op->is_view();
  });
  for (const auto& param : network->default_params) {
    if (network->used_params.contains(param.first)) variant.default_params.push_back(param);
  }
  for (const Layer& layer : network->layers) {
    const Op& op = *layer.op;
    const double work = is_traced ? std::max(kShortestSeconds, layer.traced_seconds.value_or(0))
                                  : work_of(op, peaks);
    Member& member = variant.layers.emplace_back(
        Member{.layer = layer.name,
               .op = op.name() == "unsupported" ? field_text(op.attributes(), "type") : op.name(),
               .case_name = name_for(*this, layer, ""),
               .calls = layer.calls,
               .work = op.is_view() ? std::nullopt : std::optional(work),
               .role = op.is_view() ? Member::Role::kView : Member::Role::kSelected,
               .training_phase = layer.training_phase});
    if (!network->framework) continue;
    const Record fields = describe_layer(layer);
    member.signature =
        signature_of(value_of(fields, "input_shapes"), value_of(fields, "attributes"));
  }
  return variant;
}

Variant LoadedVariant::stored(const Value& peaks, std::span<const Layer> selected) const {
  std::set<std::string> names;
  for (const Layer& layer : selected) names.insert(layer.name);
  Variant variant = stored(peaks);
  for (Member& member : variant.layers) {
    if (member.role == Member::Role::kSelected && !names.contains(member.layer)) {
      member.role = Member::Role::kUnselected;
    }
  }
  return variant;
}

Case::Case(std::shared_ptr<const LoadedVariant> of, const Layer& which, std::string only_engine)
    : variant(std::move(of)),
      layer(&which),
      engine(std::move(only_engine)),
      user_kernel(variant->accepted_layers.contains(which.name) ? variant->user_kernel.get()
                                                                : nullptr),
      name(name_for(*variant, which, engine)) {}

Case Case::with_library() const {
  Case other = *this;
  other.user_kernel = nullptr;
  return other;
}

Settings Case::settings() const { return settings_for(*layer, variant->settings); }

// It is in no total, since a sum over all the engines would mean nothing.
Case Case::with_engine(const std::string& only_engine) const {
  return {variant, *layer, only_engine};
}

std::string Case::kernel_key() const {
  return fmt::format("{} {} {}{}", op().signature(), name_of(layout()), variant->threads(),
                     user_kernel == nullptr ? "" : " " + user_kernel->key());
}

// An option that changes the layers is in the op's signature. Journals hold a digest of these keys,
// so any later option enters only when it is changed.
std::string Case::work_key() const {
  const Settings& settings = variant->settings;
  std::string key = fmt::format("{} {} {} {}", kernel_key(), name_of(settings.cache),
                                name_of(settings.algo), engine);
  const Settings listed{
      .cache = settings.cache, .threads = settings.threads, .algo = settings.algo};
  for (const Axis& axis : axes()) {
    if (axis.is_fixed || axis.stage < Axis::Stage::kPlanning) continue;
    const Value value = axis.get(settings);
    if (value != axis.get(listed)) key += fmt::format(" {}:{}", axis.key, value.text());
  }
  return key;
}

}  // namespace layer_bench
