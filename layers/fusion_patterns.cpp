#include "layers/fusion_patterns.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "layers/layer_graph.h"
#include "layers/ops/visit.h"
#include "support/statistics.h"

// Exporters order and spell the steps of one formula in many ways. So elementwise steps are not
// matched by their ops, but by the values that they give together.
namespace layer_bench {
namespace {

using Group = LayerGraph::Group;

bool is_op(const Layer* layer, std::string_view op) {
  return layer != nullptr && layer->op->name() == op;
}

bool is_map(const Layer* layer) {
  return is_op(layer, "relu") ||
         (layer != nullptr && dynamic_cast<const Elementwise*>(layer->op.get()) != nullptr);
}

// What a map gives for one value of each input.
double value_of_map(const Op& op, const std::vector<double>& operands) {
  struct Uniform final : InputValues {
    explicit Uniform(const std::vector<double>& each) : values(each) {}
    double at(std::size_t input, std::int64_t /*offset*/) const override {
      return values.at(input);
    }
    const std::vector<double>& values;
  };
  return op.reference(Uniform(operands), 0, Index(op.output().shape.size(), 0)).value;
}

// The last of the maps, as a function of the tensor that they all start from.
double value_of_group(const Group& maps, const std::string& source, double value) {
  std::map<std::string, double> values{{source, value}};
  for (const Layer* map : maps) {
    std::vector<double> operands;
    for (const std::string& name : map->from) operands.push_back(values.at(name));
    value = values[map->name] = value_of_map(*map->op, operands);
  }
  return value;
}

// The activation that the maps compute, if they do. The bound allows for constants in fp16.
std::shared_ptr<const Op> activation_of(const Group& maps, const std::string& source) {
  double least_error = 2e-3;
  std::shared_ptr<const Op> best;
  for (const char* kind : {"silu", "gelu", "gelu_tanh", "quick_gelu", "hard_swish", "mish"}) {
    const auto op = op_on(kind, {maps.back()->op->output().shape}, maps.back()->op->dtype());
    double error = 0;
    for (const double x : {-40.0, -4.5, -2.7, -1.3, -0.4, 0.6, 1.9, 2.7, 3.6, 9.0, 40.0}) {
      const double difference = value_of_group(maps, source, x) - value_of_map(*op, {x});
      error = std::isfinite(difference) ? std::max(error, std::abs(difference)) : HUGE_VAL;
    }
    if (error >= least_error) continue;
    least_error = error;
    best = op;
  }
  return best;
}

// The maps that lead to `last` from one tensor alone, and that tensor. It tries ever larger groups.
void join_activation(LayerGraph& graph, const Layer& last) {
  constexpr std::size_t kMostSteps = 12;
  std::set<const Layer*> maps{&last};
  while (maps.size() <= kMostSteps) {
    std::set<std::string> sources;
    for (const Layer* map : maps) {
      if (map->from.size() != map->op->inputs().size()) return;
      for (const std::string& name : map->from) {
        if (!maps.contains(graph.maker_of(name))) sources.insert(name);
      }
    }
    const Group group(maps.begin(), maps.end());
    if (sources.size() == 1 && group.size() > 1 && graph.can_replace(group)) {
      if (const auto op = activation_of(group, *sources.begin())) {
        return graph.replace(group, {LayerGraph::joined(group, op, {*sources.begin()})});
      }
    }
    const Layer* latest = nullptr;
    for (const std::string& name : sources) latest = std::max(latest, graph.maker_of(name));
    if (!is_map(latest)) return;
    maps.insert(latest);
  }
}

// The first of the last axes that it takes the mean of, if it does.
std::optional<std::int64_t> start_of_rows(const Layer* layer) {
  if (!is_op(layer, "reduce_mean")) return std::nullopt;
  const Shape& before = layer->op->input().shape;
  const Shape& after = layer->op->output().shape;
  const auto first = std::ranges::mismatch(before, after).in2;
  const bool takes_the_rest = after.size() == before.size() && first != after.end() &&
                              product(Shape(first, after.end())) == 1;
  return takes_the_rest ? std::optional(first - after.end()) : std::nullopt;
}

// Follows a norm outward from the mean of its squares.
class NormMatch {
 public:
  NormMatch(LayerGraph& graph, const Layer& mean) : graph_(graph), mean_(mean), parts_{&mean} {}

  void join() {
    const Layer* square = graph_.source_of(mean_, 0);
    const std::optional<std::int64_t> axis = start_of_rows(&mean_);
    if (!axis || !is_square(square)) return;
    parts_.push_back(square);
    source_ = square->from[0];
    const Layer* last = take_division();
    if (last == nullptr) return;
    const bool is_centred = take_centring(*last, *axis);
    if (!is_centred && std::ranges::count(last->from, source_) == 0) return;

    const Shape& shape = square->op->output().shape;
    const Shape row(shape.end() + *axis, shape.end());
    if (const Layer* cast = graph_.only_reader_of(*last); is_op(cast, "cast")) {
      const Layer* widening = graph_.maker_of(source_);
      if (!is_op(widening, "cast") || widening->from.empty()) return;
      parts_.insert(parts_.end(), {widening, last = cast});
      source_ = widening->from[0];
    }
    std::vector from{source_};
    for (const char* op : {"mul", "add"}) {
      const Layer* next = graph_.only_reader_of(*last);
      const std::string weights = is_op(next, op) ? weights_of(*next, row) : "";
      if (weights.empty()) break;
      from.push_back(weights);
      parts_.push_back(last = next);
    }
    if (from.size() == 1 || !graph_.can_replace(parts_)) return;
    const auto op = op_on(is_centred ? "layer_norm" : "rms_norm", {shape}, last->op->dtype(),
                          {{"axis", *axis}, {"epsilon", epsilon_}, {"bias", from.size() == 3}});
    graph_.replace(parts_, {LayerGraph::joined(parts_, op, from)});
  }

 private:
  static bool is_square(const Layer* layer) {
    return is_map(layer) && !layer->from.empty() && layer->from.front() == layer->from.back() &&
           layer->from.size() == layer->op->inputs().size() &&
           value_of_group({layer}, layer->from[0], -3) == 9 &&
           value_of_group({layer}, layer->from[0], 0.5) == 0.25;
  }

  // The layer that divides by the root of the mean, or multiplies by its inverse; or null.
  const Layer* take_division() {
    Group steps;
    const Layer* next = graph_.only_reader_of(mean_);
    for (; is_map(next) && next->op->inputs().size() == 1; next = graph_.only_reader_of(*next)) {
      steps.push_back(next);
    }
    const bool divides =
        is_op(next, "div") && !steps.empty() && next->from.back() == steps.back()->name;
    if (steps.empty() || (!divides && !is_op(next, "mul"))) return nullptr;
    const auto square_of_divisor = [&](double mean) {
      return std::pow(value_of_group(steps, mean_.name, mean), divides ? 2 : -2);
    };
    epsilon_ = rounded(square_of_divisor(0), 6);
    if (!(epsilon_ > 0) || std::abs(square_of_divisor(7) - 7 - epsilon_) > 1e-6) return nullptr;
    parts_.insert(parts_.end(), steps.begin(), steps.end());
    parts_.push_back(next);
    return next;
  }

  // Some models subtract the mean once for the squares, and again for the division.
  bool take_centring(const Layer& division, std::int64_t axis) {
    const Layer* centred = graph_.maker_of(source_);
    const Layer* mean = is_op(centred, "sub") ? graph_.source_of(*centred, 1) : nullptr;
    if (mean == nullptr || centred == nullptr || start_of_rows(mean) != axis ||
        mean->from != std::vector{centred->from[0]}) {
      return false;
    }
    const std::array inputs{graph_.source_of(division, 0), graph_.source_of(division, 1)};
    const auto* const again = std::ranges::find_if(inputs, [&](const Layer* input) {
      return is_op(input, "sub") && input->from == centred->from;
    });
    if (again == inputs.end()) return false;
    parts_.insert(parts_.end(), {centred, mean, *again});
    source_ = centred->from[0];
    return true;
  }

  // The name of the layer's input that has a learned value for each place in a row; or empty.
  static std::string weights_of(const Layer& layer, const Shape& row) {
    for (std::size_t i = 0; i < layer.from.size(); ++i) {
      const Operand& operand = layer.op->inputs()[i];
      if (operand.role == Role::kParameter && operand.elements() == product(row) &&
          operand.shape.back() == row.back()) {
        return layer.from[i];
      }
    }
    return "";
  }

  LayerGraph& graph_;
  const Layer& mean_;
  Group parts_;
  std::string source_;
  double epsilon_ = 0;
};

// Follows attention outward from its softmax.
class AttentionMatch {
 public:
  AttentionMatch(LayerGraph& graph, const Layer& softmax)
      : graph_(graph), softmax_(softmax), parts_{&softmax}, scores_(softmax.op->input().shape) {}

  void join() {
    const auto& normalize = dynamic_cast<const Normalize&>(*softmax_.op);
    if (normalize.axis() + 1 != scores_.size() || scores_.size() < 3) return;
    const Layer* products = take_scores();
    const Layer* mixing = take_mixing();
    if (products == nullptr || mixing == nullptr) return;
    const Shape& own = products->op->output().shape;
    if (!std::equal(own.end() - 2, own.end(), scores_.end() - 2) || scores_.size() > 4) return;
    parts_.insert(parts_.end(), {products, mixing});
    if (scores_.size() == 3) scores_.insert(scores_.begin(), 1);

    const Tensor queries = unscaled(operand_of(*products, 0));
    const std::optional<Tensor> keys = take_keys(*products);
    if (!keys || scale_ <= 0 || !graph_.can_replace(parts_)) return;
    std::vector<std::string> from;
    std::vector<Shape> shapes;
    for (const Tensor& tensor : {queries, *keys, operand_of(*mixing, 1)}) {
      const bool has_one_head = !shapes.empty() && tensor.shape.size() == 4 && tensor.shape[1] == 1;
      const Shape& shape =
          shapes.emplace_back(Shape{scores_[0], has_one_head ? 1 : scores_[1],
                                    tensor.shape.rbegin()[1], tensor.shape.back()});
      if (product(shape) != product(tensor.shape)) return;
      from.push_back(tensor.name);
      if (shape == tensor.shape) continue;
      from.back() = mixing->name + ".heads" + std::to_string(from.size());
      layers_.push_back(step_like(*mixing, from.back(), "reshape", {tensor}, {{"shape", shape}}));
    }
    if (shapes[1][1] != shapes[2][1]) return;
    if (!masks_.empty()) {
      const Tensor mask = sum_of_masks(*mixing);
      from.push_back(mask.name);
      shapes.push_back(mask.shape);
    }
    add_attention(*mixing,
                  op_on("attention", shapes, mixing->op->dtype(), {{"scale", rounded(scale_, 7)}}),
                  from);
  }

 private:
  struct Tensor {
    std::string name;
    Shape shape;
  };

  // What the softmax gets of it is `factor * (tensor + offset)`.
  struct Mask {
    Tensor tensor;
    double factor = 1;
    double offset = 0;
  };

  static Tensor operand_of(const Layer& layer, std::size_t input) {
    return {layer.from.at(input), layer.op->inputs()[input].shape};
  }

  static bool is_product(const Layer* layer) {
    return is_op(layer, "matmul") && layer->from.size() == 2 &&
           !dynamic_cast<const Matmul&>(*layer->op).is_transposed(0);
  }

  static bool is_scaling(const Layer* layer) {
    return (is_op(layer, "mul") || is_op(layer, "div")) && layer->op->inputs().size() == 1 &&
           layer->from.size() == 1;
  }

  static Layer step_like(const Layer& model, const std::string& name, const char* kind,
                         const std::vector<Tensor>& inputs, const Record& attributes) {
    Layer layer = model;
    layer.name = name;
    layer.from.clear();
    std::vector<Shape> shapes;
    for (const Tensor& input : inputs) {
      layer.from.push_back(input.name);
      shapes.push_back(input.shape);
    }
    layer.op = op_on(kind, shapes, model.op->dtype(), attributes);
    return layer;
  }

  // Attention takes one mask, to add. The steps that make it are as small as the masks.
  Tensor sum_of_masks(const Layer& mixing) {
    const auto step = [&](const char* kind, const std::vector<Tensor>& inputs,
                          const Record& given) {
      const std::string name = mixing.name + ".mask" + std::to_string(layers_.size());
      layers_.push_back(step_like(mixing, name, kind, inputs, given));
      return Tensor{name, layers_.back().op->output().shape};
    };
    Tensor sum;
    for (auto [tensor, factor, offset] : masks_) {
      if (offset != 0) tensor = step("add", {tensor}, {{"scalar", offset}});
      if (factor != 1) tensor = step("mul", {tensor}, {{"scalar", factor}});
      sum = sum.name.empty() ? tensor : step("add", {sum, tensor}, {});
    }
    return sum;
  }

  Tensor unscaled(const Tensor& tensor) {
    const Layer* maker = graph_.maker_of(tensor.name);
    if (!is_scaling(maker) || graph_.only_reader_of(*maker) == nullptr) return tensor;
    scale_ *= value_of_map(*maker->op, {1});
    parts_.push_back(maker);
    return unscaled(operand_of(*maker, 0));
  }

  // Back to the product of the queries and the keys; or null.
  const Layer* take_scores() {
    const Layer* step = graph_.source_of(softmax_, 0);
    while (step != nullptr && !is_product(step)) {
      const std::optional<std::size_t> input = input_with_scores(*step);
      if (!input) return nullptr;
      if (is_scaling(step)) scale_ *= value_of_map(*step->op, {1});
      if (step->from.size() > 1 && !take_mask(*step, *input)) return nullptr;
      parts_.push_back(step);
      step = graph_.source_of(*step, *input);
    }
    return step;
  }

  // A `where` before a softmax is taken to rule scores out, as masked_fill with -inf does.
  bool take_mask(const Layer& step, std::size_t scores) {
    constexpr double kRulesOut = 1e4;  // two of these still fit in fp16
    const Shape& shape = step.op->output().shape;
    if (masks_.empty()) scores_ = shape;
    if (is_op(&step, "add")) {
      masks_.push_back({operand_of(step, 1 - scores), scale_});
    } else if (step.op->inputs()[3 - scores].elements() == 1) {
      masks_.push_back(
          {operand_of(step, 0), scores == 1 ? kRulesOut : -kRulesOut, scores == 1 ? -1.0 : 0.0});
    } else {
      return false;
    }
    return step.op->inputs()[scores].shape == shape && shape == scores_;
  }

  // The input that leads to a product within a few steps, if the step may stand before a softmax.
  std::optional<std::size_t> input_with_scores(const Layer& step, int most_steps = 8) const {
    std::vector<std::size_t> inputs;
    if (is_scaling(&step) || is_op(&step, "reshape") || is_op(&step, "cast")) inputs = {0};
    if (is_op(&step, "add") && step.from.size() == 2) inputs = {0, 1};
    if (is_op(&step, "where") && step.from.size() == 3) inputs = {1, 2};
    for (const std::size_t input : inputs) {
      const Layer* source = graph_.source_of(step, input);
      if (is_product(source) ||
          (source != nullptr && most_steps > 1 && input_with_scores(*source, most_steps - 1))) {
        return input;
      }
    }
    return std::nullopt;
  }

  // On to the product with the values, past any guard against rows that are masked whole; or null.
  const Layer* take_mixing() {
    for (const Layer* step = &softmax_; step != nullptr;) {
      const Group readers = graph_.readers_of(step->name);
      const bool is_guarded = readers.size() == 2 && is_op(readers[0], "is_nan") &&
                              is_op(readers[1], "where") && readers[1]->from[0] == readers[0]->name;
      if (readers.empty() || (readers.size() > 1 && !is_guarded)) break;
      if (is_product(readers[0]) && readers[0]->from[0] == step->name) {
        return dynamic_cast<const Matmul&>(*readers[0]->op).is_transposed(1) ? nullptr : readers[0];
      }
      if (!is_guarded && !is_op(readers[0], "reshape") && !is_op(readers[0], "cast")) break;
      parts_.insert(parts_.end(), readers.begin(), readers.end());
      step = readers.back();
    }
    return nullptr;
  }

  // With a row for each key. The transpose that made them columns goes, or keeps its other moves.
  std::optional<Tensor> take_keys(const Layer& products) {
    Tensor given = unscaled(operand_of(products, 1));
    if (dynamic_cast<const Matmul&>(*products.op).is_transposed(1)) return given;
    const Layer* turn = graph_.maker_of(given.name);
    for (; is_op(turn, "reshape"); turn = graph_.source_of(*turn, 0)) parts_.push_back(turn);
    if (!is_op(turn, "transpose") || turn->from.empty()) return std::nullopt;
    const Shape& turned = turn->op->output().shape;
    if (turned.size() < 2 || !std::equal(turned.end() - 2, turned.end(), given.shape.end() - 2)) {
      return std::nullopt;
    }
    parts_.push_back(turn);
    Shape axes = Attributes(turn->op->attributes()).integers("axes");
    std::swap(axes.rbegin()[0], axes.rbegin()[1]);
    if (std::ranges::is_sorted(axes)) return unscaled(operand_of(*turn, 0));
    layers_.push_back(
        step_like(*turn, turn->name, "transpose", {operand_of(*turn, 0)}, {{"axes", axes}}));
    kept_turn_ = turn;
    return Tensor{turn->name, layers_.back().op->output().shape};
  }

  void add_attention(const Layer& mixing, const std::shared_ptr<const Op>& op,
                     const std::vector<std::string>& from) {
    Group own = parts_;
    std::erase(own, kept_turn_);
    Layer& attention = layers_.emplace_back(LayerGraph::joined(own, op, from));
    if (const Shape& wanted = mixing.op->output().shape; op->output().shape != wanted) {
      attention.name = attention.parts.back().name = mixing.name + ".attention";
      layers_.push_back(step_like(mixing, mixing.name, "reshape",
                                  {{attention.name, op->output().shape}}, {{"shape", wanted}}));
    }
    graph_.replace(parts_, std::move(layers_));
  }

  LayerGraph& graph_;
  const Layer& softmax_;
  Group parts_;
  Shape scores_;
  double scale_ = 1;
  std::vector<Mask> masks_;
  const Layer* kept_turn_ = nullptr;
  std::vector<Layer> layers_;
};

}  // namespace

void join_patterns(Network& network) {
  LayerGraph graph(network);
  for (const Layer& layer : network.layers) {
    if (is_op(&layer, "reduce_mean")) NormMatch(graph, layer).join();
    if (is_op(&layer, "softmax")) AttentionMatch(graph, layer).join();
    if (is_op(&layer, "mul") || is_op(&layer, "div")) join_activation(graph, layer);
  }
  graph.apply();
}

}  // namespace layer_bench
