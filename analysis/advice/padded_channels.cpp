#include "analysis/advice/padded_channels.h"

#include <fmt/format.h>

#include <algorithm>

#include "benchmarks/measure/bound_layer.h"
#include "layers/ops/fused.h"
#include "support/errors.h"
#include "support/groups.h"
#include "support/text.h"

namespace layer_bench {
namespace {

// Tensor cores load 16 bytes at a time, and oneDNN's blocks have 16 channels.
std::int64_t channel_width(const DeviceDescription& device, DType dtype) {
  constexpr std::int64_t kWidth = 16;
  return device.has_tensor_cores() ? kWidth / bytes_per_element(dtype) : kWidth;
}

std::shared_ptr<const WeightedOp> padded(const WeightedOp& op, std::int64_t width) {
  const auto filled = [&](const TensorSpec& tensor) {
    return divide_rounding_up(tensor.shape[op.channel_axis()], width) * width;
  };
  TensorSpec data = op.input();
  data.shape[op.channel_axis()] = filled(data);
  return remade(op, data, {{"channels", filled(op.output())}});
}

// "3 in and 64 out"
std::string channels_text(const WeightedOp& op) {
  return fmt::format("{} in and {} out", op.input().shape[op.channel_axis()],
                     op.output().shape[op.channel_axis()]);
}

std::string as_option(const std::string& name, const Op& op) {
  std::string text = fmt::format("--layer={{name: {}, op: {}, input: {}", name, op.name(),
                                 Value(op.input().shape).text());
  for (const auto& [key, value] : op.attributes()) text += ", " + key + ": " + value.text();
  return text + "}";
}

BoundLayer bound(Device& device, const Op& op, LayoutChoice layout) {
  const Candidate favourite = device.planner().favourite(op, layout);
  if (BoundLayer::peak_bytes(op, favourite) > device.available_bytes()) {
    throw Unsupported("there is too little memory");
  }
  return {device, op, favourite};
}

TimedPass cold_pass(const BoundLayer& layer) {
  return [kernel = layer.sampled(true)] { return take_fixed_samples(kernel, 1, 1).device_seconds; };
}

// Those that are alike together.
Groups<std::vector<const Layer*>> layers_to_pad(const LoadedVariant& variant,
                                                const DeviceDescription& device) {
  Groups<std::vector<const Layer*>> groups;
  for (const Layer& layer : variant.network->layers) {
    if (variant.engines.contains(layer.name)) continue;
    const auto* op = dynamic_cast<const WeightedOp*>(&head_of(*layer.op));
    if (op == nullptr || Attributes(op->attributes()).count("groups", 1) > 1) continue;
    if (padded(*op, channel_width(device, op->dtype()))->signature() != op->signature()) {
      groups[op->signature()].push_back(&layer);
    }
  }
  return groups;
}

}  // namespace

AdviceList try_padded_channels(Device& device, const LoadedVariant& variant,
                               const std::map<std::string, double>& shares,
                               const std::vector<std::string>& command_start) {
  constexpr double kRaceSeconds = 0.3;
  auto groups = layers_to_pad(variant, device.description());
  AdviceList list;
  std::vector<std::string> passed_over;
  for (const auto& [signature, layers] : groups) {
    const auto& op = dynamic_cast<const WeightedOp&>(head_of(*layers[0]->op));
    const auto wider = padded(op, channel_width(device.description(), op.dtype()));
    const LayoutChoice layout = layers[0]->layout_under(variant.settings.layout);
    Advice advice{.kind = "channels"};
    double share = 0;
    for (const Layer* layer : layers) {
      advice.layers.push_back(layer->name);
      if (shares.contains(layer->name)) share += shares.at(layer->name);
    }
    try {
      const BoundLayer as_given = bound(device, op, layout);
      const BoundLayer as_padded = bound(device, *wider, layout);
      advice.saving = Race(cold_pass(as_given), cold_pass(as_padded), kRaceSeconds)
                          .settle(std::ranges::distance(groups), 0, share);
    } catch (const Unsupported& reason) {
      list.not_advised.push_back(fmt::format("Padding the channels of {}: {}.",
                                             layers_text(advice.layers), reason.what()));
      continue;
    }
    if (!advice.saving.is_real) {
      passed_over.insert(passed_over.end(), advice.layers.begin(), advice.layers.end());
      continue;
    }
    advice.text = fmt::format(
        "Pad the channels of {} from {} to {}. This changes the model, and was timed alone.",
        layers_text(advice.layers), channels_text(op), channels_text(*wider));
    std::vector<std::string> words = command_start;
    words.insert(words.end(), {"--dtype=" + name_of(op.dtype()), "--layout=" + name_of(layout),
                               as_option("given", op), as_option("padded", *wider)});
    if (variant.threads() != 0) words.push_back(fmt::format("--threads={}", variant.threads()));
    advice.command = shell_command(words);
    list.advice.push_back(advice);
  }
  if (!passed_over.empty()) {
    list.not_advised.push_back("Padding the channels of " + layers_text(passed_over) +
                               ": no saving to speak of.");
  }
  return list;
}

}  // namespace layer_bench
