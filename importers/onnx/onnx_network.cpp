#include "importers/onnx/onnx_network.h"

#include <algorithm>

#include "importers/networks/generalize.h"
#include "importers/onnx/converter.h"
#include "importers/onnx/library.h"
#include "importers/onnx/network_writer.h"

namespace layer_bench::onnx {

OnnxNetwork::OnnxNetwork(const std::string& path, const std::vector<std::string>& input_shapes)
    : model_(library().read_model(path, kMostValuesForShapes)), sizes_(model_, input_shapes) {}

Program OnnxNetwork::program_at(const Record& point, Context context) const {
  const auto declared_shape = [&](const Declaration& tensor) {
    return sizes_.shape_at(tensor, point);
  };
  const Flows inputs = sizes_.inputs_at(point);
  const Flows fixed = sizes_.inputs_as_exported(point);
  Program as_exported;
  if (!std::ranges::equal(inputs, fixed, {}, &Flow::shape, &Flow::shape)) {
    as_exported = convert({.model = model_}, fixed, declared_shape);
    context.as_exported = &as_exported;
    if (sizes_.exported_batch() > 0) {
      context.batch = {sizes_.exported_batch(), inputs.front().sizes().front()};
    }
  }
  return convert(context, inputs, declared_shape);
}

ImportedNetwork OnnxNetwork::network_at(const Record& point) const {
  return network_of(model_, program_at(point, {.model = model_}), sizes_.inputs_at(point));
}

StoredValues OnnxNetwork::values_at(const NetworkSettings& settings) const {
  constexpr std::int64_t kMostWeights = 200'000'000;  // each takes about 32 bytes on the way
  std::int64_t weights = 0;
  for (const Tensor& tensor : model_.graph.constants) {
    weights += product(tensor.shape.value_or(Shape()));
  }
  if (weights > kMostWeights) throw Unsupported("there are over 200 million of them");
  const Model whole = library().read_model(model_.path, kMostWeights);
  const Record point = sizes_.point(settings.batch, settings.params);
  return values_of(
      whole,
      program_at(point,
                 {.model = whole, .most_values = kMostWeights, .has_flags_for_integers = true}),
      sizes_.inputs_at(point));
}

void OnnxNetwork::add_notes(const NetworkSettings& settings, ImportedNetwork& network) const {
  std::ranges::copy(model_.notes, std::back_inserter(network.notes));
  std::ranges::copy(sizes_.notes(settings.batch, settings.params),
                    std::back_inserter(network.notes));
}

ImportedNetwork OnnxNetwork::exactly_at(const NetworkSettings& settings) const {
  const Record point = sizes_.point(settings.batch, settings.params);
  ImportedNetwork network = network_at(point);
  Record inputs = value_of(network.header, "inputs").fields();
  auto next = inputs.begin();
  for (const Flow& input : sizes_.inputs_at(point)) {
    if (!input.is_constant) (next++)->second = sizes_.written_shape(input.name, settings.params);
  }
  set_field(network.header, "inputs", inputs);
  network.declare(sizes_.point({}, {}));
  add_notes(settings, network);
  return network;
}

ImportedNetwork OnnxNetwork::generally_at(const NetworkSettings& settings) const {
  ImportedNetwork network = generalize(sizes_.point(settings.batch, settings.params),
                                       [&](const Record& point) { return network_at(point); });
  add_notes(settings, network);
  network.sizes = sizes_.names();
  return network;
}

}  // namespace layer_bench::onnx
