#include "analysis/memory_need.h"

#include <algorithm>
#include <map>

namespace layer_bench {
namespace {

// A view's tensor is its input's, so the two count once.
std::int64_t peak_of_activations(const Network& network) {
  std::map<std::string, std::string> storage_of;
  std::map<std::string, std::size_t> last_use;
  std::map<std::string, std::int64_t> sizes;
  for (const std::string& input : network.inputs) storage_of[input] = input;
  for (std::size_t i = 0; i < network.layers.size(); ++i) {
    const Layer& layer = network.layers[i];
    for (const std::string& name : layer.from) last_use[storage_of[name]] = i;
    for (std::size_t output = 0; output < layer.op->outputs().size(); ++output) {
      const std::string name = layer.output_name(output);
      storage_of[name] =
          layer.op->is_view() && !layer.from.empty() ? storage_of[layer.from[0]] : name;
      last_use[storage_of[name]] = i;
    }
  }
  std::int64_t peak = 0;
  for (std::size_t i = 0; i < network.layers.size(); ++i) {
    const Layer& layer = network.layers[i];
    const Op& op = *layer.op;
    std::int64_t held = 0;
    for (std::size_t input = 0; input < op.inputs().size(); ++input) {
      const Operand& operand = op.inputs()[input];
      if (input < layer.from.size()) {
        sizes.try_emplace(storage_of[layer.from[input]], operand.bytes());
      } else if (operand.role == Role::kData) {
        held = checked_add(held, operand.bytes());
      }
    }
    for (std::size_t output = 0; output < op.outputs().size(); ++output) {
      sizes.try_emplace(storage_of[layer.output_name(output)], op.outputs()[output].bytes());
    }
    sizes.erase("");  // weights, constants and the cache
    for (const auto& [name, bytes] : sizes) held = checked_add(held, bytes);
    peak = std::max(peak, held);
    std::erase_if(sizes, [&](const auto& tensor) { return last_use[tensor.first] <= i; });
  }
  return peak;
}

}  // namespace

std::optional<MemoryNeed> MemoryNeed::of(const Network& network) {
  if (network.framework == Framework::kPyTorch) return std::nullopt;
  MemoryNeed need{.cache = network.cache_bytes, .activations = peak_of_activations(network)};
  for (const Layer& layer : network.layers) {
    if (!layer.op->has_known_cost()) return std::nullopt;
    need.weights =
        checked_add(need.weights, checked_multiply(layer.copies, layer.op->cost().weight_bytes));
  }
  return need;
}

}  // namespace layer_bench
