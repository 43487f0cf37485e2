#include "layers/layer_graph.h"

#include <algorithm>

namespace layer_bench {
namespace {

// The layers are in one array, so their addresses are in the network's order.
LayerGraph::Group in_order(LayerGraph::Group group) {
  std::ranges::sort(group);
  group.erase(std::ranges::unique(group).begin(), group.end());
  return group;
}

}  // namespace

LayerGraph::LayerGraph(Network& network) : network_(network) {
  for (const Layer& layer : network.layers) {
    if (layer.op->outputs().size() == 1) makers_[layer.output_name(0)] = &layer;
    for (const std::string& name : std::set(layer.from.begin(), layer.from.end())) {
      readers_[name].push_back(&layer);
    }
  }
}

const Layer* LayerGraph::maker_of(const std::string& tensor) const {
  const auto found = makers_.find(tensor);
  return found == makers_.end() || replacements_.contains(found->second) ? nullptr : found->second;
}

const Layer* LayerGraph::source_of(const Layer& layer, std::size_t input) const {
  return input < layer.from.size() ? maker_of(layer.from[input]) : nullptr;
}

LayerGraph::Group LayerGraph::readers_of(const std::string& tensor) const {
  const auto found = readers_.find(tensor);
  return found == readers_.end() ? Group() : found->second;
}

const Layer* LayerGraph::only_reader_of(const Layer& layer) const {
  const Group readers = readers_of(layer.output_name(0));
  return readers.size() == 1 && !replacements_.contains(readers[0]) ? readers[0] : nullptr;
}

bool LayerGraph::can_replace(Group group) const {
  group = in_order(group);
  const auto is_inside = [&](const Layer* layer) {
    return std::ranges::binary_search(group, layer);
  };
  return std::ranges::all_of(group, [&](const Layer* layer) {
    const std::string made = layer->output_name(0);
    const bool is_private = std::ranges::all_of(readers_of(made), is_inside) &&
                            std::ranges::count(network_.outputs, made) == 0;
    return (is_private || layer == group.back()) && !replacements_.contains(layer) &&
           layer->calls == group.back()->calls && layer->pass == Pass::kForward &&
           !is_8_bit(layer->op->dtype()) && !is_index_type(layer->op->dtype());
  });
}

Layer LayerGraph::joined(Group group, std::shared_ptr<const Op> op, std::vector<std::string> from) {
  group = in_order(group);
  Layer layer = *group.back();
  if (layer.module_type == layer.op->name()) layer.module_type = op->name();
  layer.op = std::move(op);
  layer.from = std::move(from);
  for (const Layer* part : group) layer.parts.push_back(*part);
  return layer;
}

void LayerGraph::replace(const Group& group, std::vector<Layer> layers) {
  for (const Layer* layer : group) replacements_[layer];
  replacements_[std::ranges::max(group)] = std::move(layers);
}

void LayerGraph::apply() {
  std::vector<Layer> layers;
  for (const Layer& layer : network_.layers) {
    const auto found = replacements_.find(&layer);
    if (found == replacements_.end()) {
      layers.push_back(layer);
    } else {
      std::ranges::move(found->second, std::back_inserter(layers));
    }
  }
  network_.layers = std::move(layers);
}

}  // namespace layer_bench
