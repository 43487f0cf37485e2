#include "layers/fusion.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "layers/fusion_patterns.h"
#include "layers/ops/conv.h"
#include "layers/ops/dense.h"
#include "layers/ops/fused.h"
#include "layers/ops/op_table.h"

namespace layer_bench {
namespace {

bool is_activation(const Op& op) {
  const auto kind = std::ranges::find(op_kinds(), op.name(), &OpKind::name);
  // A steep one would magnify the rounding errors of the sum.
  return kind != op_kinds().end() && kind->is_fusable &&
         std::abs(Attributes(op.attributes()).number("slope", 0)) <= 1;
}

bool adds_two_tensors(const Op& op) { return op.name() == "add" && op.inputs().size() == 2; }

// As ONNX writes the bias of a matrix product, and a frozen batch norm.
bool has_learned_value_by_channel(const Op& op, const WeightedOp& head) {
  const Shape& shape = head.output().shape;
  const std::size_t from_end = shape.size() - head.channel_axis();
  const bool scales_a_conv = op.name() == "mul" && head.name() == "conv";
  return (adds_two_tensors(op) || scales_a_conv) &&
         std::ranges::any_of(op.inputs(), [&](const Operand& addend) {
           return addend.role == Role::kParameter && addend.shape.size() >= from_end &&
                  addend.shape[addend.shape.size() - from_end] == addend.elements() &&
                  addend.elements() == shape[head.channel_axis()];
         });
}

bool runs_alike(const Layer& head, const Layer& next) {
  const Op& op = *next.op;
  // In 8 bits, the libraries take only these two before the output saturates.
  const bool keeps_meaning = !is_8_bit(op.dtype()) || op.name() == "bias" || op.name() == "relu";
  const ProductForm& form = dynamic_cast<const WeightedOp&>(*head.op).form();
  if (form.output_dtype() != head.op->dtype() || form.scales() == Scales::kRow) return false;
  // A dense layer works in row-major order, whatever layout it names.
  const bool shares_layout = next.layout == head.layout ||
                             (head.op->name() == "dense" && next.layout == LayoutChoice::kNchw);
  return keeps_meaning && op.why_missing().empty() && op.stays_in_range() &&
         op.dtype() == head.op->dtype() && op.output().shape == head.op->output().shape &&
         next.calls == head.calls && shares_layout;
}

// A fused layer in the making.
class Chain {
 public:
  explicit Chain(const Layer& head) : parts_{head} {}

  // False if the layer cannot follow those so far.
  bool take(const Layer& next) {
    const Op& op = *next.op;
    if (!runs_alike(parts_.front(), next)) return false;
    if (is_folded(next, parts_.front())) {
      if (!steps_.empty()) return false;
      has_folded_ = true;
    } else if (is_activation(op)) {
      steps_.push_back(next.op);
    } else if (adds_two_tensors(op) && !residual_ && op.inputs()[0].shape == op.inputs()[1].shape) {
      residual_ = next.from[next.from[0] == parts_.back().name ? 1 : 0];
      steps_.push_back(next.op);
    } else {
      return false;
    }
    parts_.push_back(next);
    return true;
  }

  Layer as_layer() const {
    Layer layer = parts_.front();
    auto head = std::dynamic_pointer_cast<const WeightedOp>(layer.op);
    if (has_folded_) head = remade(*head, head->input(), {{"bias", true}});
    layer.op = head;
    if (!steps_.empty()) layer.op = std::make_shared<Fused>(head, steps_);
    if (residual_) {
      layer.from.resize(head->inputs().size());
      layer.from.push_back(*residual_);
    }
    layer.parts = parts_;
    for (const Layer& part : std::span(parts_).subspan(1)) {
      if (layer.traced_seconds) *layer.traced_seconds += part.traced_seconds.value_or(0);
    }
    return layer;
  }

 private:
  std::vector<Layer> parts_;
  bool has_folded_ = false;
  Fused::Steps steps_;
  std::optional<std::string> residual_;
};

}  // namespace

bool is_folded(const Layer& part, const Layer& head) {
  const auto& weighted = dynamic_cast<const WeightedOp&>(*head.op);
  const bool is_by_channel = part.op->name() == "bias" || part.op->name() == "batchnorm";
  return is_by_channel ? weighted.channel_axis() == 1
                       : has_learned_value_by_channel(*part.op, weighted);
}

Network fused(Network network, Fusion how) {
  if (how == Fusion::kAll) {
    join_patterns(network);
  } else if (std::ranges::none_of(network.layers, &Layer::is_marked_fused)) {
    return network;
  }
  std::vector<Layer>& layers = network.layers;
  std::map<std::string, std::vector<std::size_t>> readers;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    for (const std::string& name : layers[i].from) readers[name].push_back(i);
  }
  std::set<std::size_t> taken;
  std::map<std::size_t, Layer> by_place;
  for (std::size_t i = 0; i < layers.size(); ++i) {
    if (taken.contains(i)) continue;
    const Op* op = layers[i].op.get();
    const bool is_head =
        dynamic_cast<const Conv*>(op) != nullptr || dynamic_cast<const Dense*>(op) != nullptr;
    Chain chain(layers[i]);
    std::size_t last = i;
    while (is_head) {
      const std::vector<std::size_t>& next = readers[layers[last].name];
      if (next.size() != 1 || std::ranges::count(network.outputs, layers[last].name) != 0 ||
          taken.contains(next[0]) || (how == Fusion::kMarked && !layers[next[0]].is_marked_fused) ||
          !chain.take(layers[next[0]])) {
        break;
      }
      last = next[0];
      taken.insert(last);
    }
    by_place[last] = last == i ? layers[i] : chain.as_layer();
  }
  layers.clear();
  for (auto& [place, layer] : by_place) layers.push_back(std::move(layer));
  return network;
}

}  // namespace layer_bench
