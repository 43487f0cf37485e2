#include "layers/ops/einsum.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>

#include "layers/ops/op_table.h"

namespace layer_bench {
namespace {

constexpr std::string_view kEllipsis = "...";
constexpr std::string_view kEllipsisLabels = "01234567";  // it takes the last of these

using LabelSizes = std::map<char, std::int64_t>;

bool has_label(std::string_view labels, char label) {
  return labels.find(label) != std::string_view::npos;
}

std::string labels_among(std::string labels, std::string_view others, bool are_among = true) {
  std::erase_if(labels, [&](char label) { return has_label(others, label) != are_among; });
  return labels;
}

// `hidden` is how many dimensions an ellipsis stands for.
std::string spelled_out(const std::string& term, std::size_t hidden) {
  std::string labels = term;
  const std::size_t dots = labels.find(kEllipsis);
  if (dots != std::string::npos) labels.erase(dots, kEllipsis.size());
  if (!std::ranges::all_of(labels, [](unsigned char c) { return std::isalpha(c) != 0; })) {
    throw AttributeError("equation", "takes letters and '...' for its dimensions, not " + term);
  }
  if (dots != std::string::npos) labels.insert(dots, kEllipsisLabels.substr(kMaxRank - hidden));
  return labels;
}

std::string labels_of_input(const std::string& term, const Shape& shape) {
  const std::size_t named = spelled_out(term, 0).size();
  const std::string labels = spelled_out(term, shape.size() - std::min(named, shape.size()));
  if (labels.size() == shape.size() || (labels.empty() && shape == Shape{1})) return labels;
  throw AttributeError("equation",
                       fmt::format("has '{}' for the input {}", term, shape_text(shape)));
}

// Without an arrow: what an ellipsis stands for, and then the letters that come once, in order.
std::string labels_of_output(const std::optional<std::string>& term, const std::string& all) {
  const std::size_t hidden = labels_among(std::string(kEllipsisLabels), all).size();
  std::string labels = spelled_out(term.value_or(std::string(kEllipsis)), hidden);
  for (char letter = 'A'; !term && letter <= 'z'; ++letter) {
    if (std::ranges::count(all, letter) == 1) labels += letter;
  }
  for (const char label : labels) {
    if (has_label(all, label) && std::ranges::count(labels, label) == 1) continue;
    throw AttributeError("equation",
                         fmt::format("has '{}' twice in its output, or in no input", label));
  }
  if (labels.size() > kMaxRank) throw AttributeError("equation", "has too long an output");
  return labels;
}

Shape shape_of_labels(std::string_view labels, const LabelSizes& sizes) {
  Shape shape;
  for (const char label : labels) shape.push_back(sizes.at(label));
  return shape.empty() ? Shape{1} : shape;
}

// Turns an equation into steps. Dimensions of size 1 have no labels here, so they broadcast.
class Contraction {
 public:
  struct Tensor {
    std::size_t number = 0;
    std::string labels;
  };

  Contraction(const LabelSizes& sizes, DType dtype, std::size_t inputs)
      : sizes_(sizes), dtype_(dtype), inputs_(inputs) {}

  std::vector<Einsum::Step> steps_for(const std::vector<Tensor>& inputs,
                                      const std::string& output) && {
    Tensor result;
    for (const Tensor& input : inputs) {
      std::string later = output;
      for (const Tensor& next : std::span(inputs).subspan(input.number + 1)) later += next.labels;
      const Tensor own = summed(without_repeats(input), later + result.labels);
      result = input.number == 0 ? own : multiplied(result, own, later, output);
    }
    result = in_order(result, output);
    if (steps_.empty()) {
      add("transpose", {result}, {{count(output)}}, {{"axes", Shape{0}}}, output);
    }
    return std::move(steps_);
  }

 private:
  std::int64_t count(std::string_view labels) const {
    return product(shape_of_labels(labels, sizes_));
  }

  // The op sees its inputs in those shapes.
  Tensor add(const char* kind, const std::vector<Tensor>& inputs, const std::vector<Shape>& shapes,
             const Record& attributes, const std::string& labels) {
    Einsum::Step step;
    std::vector<Operand> data;
    for (const Tensor& input : inputs) {
      if (shapes.at(data.size()).size() > kMaxRank) {
        throw AttributeError("equation", fmt::format("needs over {} dimensions", kMaxRank));
      }
      data.push_back({{shapes[data.size()], dtype_}});
      step.inputs.push_back(input.number);
    }
    step.op = find_op_kind(kind).make(data, Attributes(attributes));
    steps_.push_back(std::move(step));
    return {inputs_ + steps_.size() - 1, labels};
  }

  Tensor in_order(const Tensor& tensor, const std::string& labels) {
    if (tensor.labels == labels) return tensor;
    Shape axes;
    for (std::string rest = tensor.labels; const char label : labels) {
      axes.push_back(static_cast<std::int64_t>(rest.find(label)));
      rest[axes.back()] = ' ';
    }
    return add("transpose", {tensor}, {shape_of_labels(tensor.labels, sizes_)}, {{"axes", axes}},
               labels);
  }

  // A label that comes twice takes a diagonal.
  Tensor without_repeats(const Tensor& tensor) {
    const auto repeated = std::ranges::find_if(
        tensor.labels, [&](char label) { return std::ranges::count(tensor.labels, label) > 1; });
    if (repeated == tensor.labels.end()) return tensor;
    const char label = *repeated;
    const std::int64_t size = sizes_.at(label);
    std::string others = tensor.labels;
    for (int i = 0; i < 2; ++i) others.erase(others.find(label), 1);
    return without_repeats(add("slice", {in_order(tensor, others + label + label)},
                               {{count(others), size * size}}, {{"axis", 1}, {"step", size + 1}},
                               others + label));
  }

  Tensor summed(const Tensor& tensor, const std::string& needed) {
    Shape axes;
    for (std::int64_t axis = 0; axis < std::ssize(tensor.labels); ++axis) {
      if (!has_label(needed, tensor.labels[axis])) axes.push_back(axis);
    }
    if (axes.empty()) return tensor;
    return add("reduce_sum", {tensor}, {shape_of_labels(tensor.labels, sizes_)}, {{"axis", axes}},
               labels_among(tensor.labels, needed));
  }

  Tensor multiplied(Tensor left, Tensor right, const std::string& needed,
                    const std::string& output) {
    const std::string shared = labels_among(left.labels, right.labels);
    const std::string batch = labels_among(shared, needed);
    const std::string depth = labels_among(shared, needed, false);
    std::string rows = labels_among(left.labels, shared, false);
    std::string columns = labels_among(right.labels, shared, false);
    if (batch + columns + rows == output) {
      std::swap(left, right);
      std::swap(rows, columns);
    }
    const bool turns_left =
        left.labels != batch + rows + depth && left.labels == batch + depth + rows;
    const bool turns_right = right.labels != batch + depth + columns;
    if (!turns_left) left = in_order(left, batch + rows + depth);
    if (turns_right) right = in_order(right, batch + columns + depth);
    const auto matrices = [&](const std::string& above, const std::string& beside, bool is_turned) {
      return Shape{count(batch), count(is_turned ? beside : above),
                   count(is_turned ? above : beside)};
    };
    if (depth.empty()) {
      return add("mul", {left, right}, {matrices(rows, "", false), matrices("", columns, false)},
                 {}, batch + rows + columns);
    }
    return add("matmul", {left, right},
               {matrices(rows, depth, turns_left), matrices(depth, columns, turns_right)},
               {{"transpose_a", turns_left}, {"transpose_b", turns_right}}, batch + rows + columns);
  }

  const LabelSizes& sizes_;
  DType dtype_;
  std::size_t inputs_;
  std::vector<Einsum::Step> steps_;
};

std::string labels_above_one(const std::string& labels, const Shape& shape) {
  std::string kept;
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (shape[axis] > 1) kept += labels[axis];
  }
  return kept;
}

// How far a tensor's offset moves with each of the `walked` labels.
Shape strides_along(std::string_view walked, std::string_view labels, const Shape& shape) {
  const Shape own = broadcast_strides(shape, row_major_strides(shape), shape.size());
  Shape strides(std::max<std::size_t>(walked.size(), 1));
  for (std::size_t axis = 0; axis < labels.size(); ++axis) {
    if (has_label(walked, labels[axis])) strides[walked.find(labels[axis])] += own[axis];
  }
  return strides;
}

// Calls `visit` with the offsets that each place of `extent` has in three tensors.
void for_each_place(const Shape& extent, const std::array<Shape, 3>& strides, const auto& visit) {
  for (std::int64_t row = 0; row < product(extent); row += extent.back()) {
    const Index place = index_at(row, extent);
    const auto start = [&](const Shape& own) {
      return std::inner_product(place.begin(), place.end(), own.begin(), std::int64_t{0});
    };
    const std::array starts{start(strides[0]), start(strides[1]), start(strides[2])};
    for (std::int64_t i = 0; i < extent.back(); ++i) {
      visit(starts[0] + (i * strides[0].back()), starts[1] + (i * strides[1].back()),
            starts[2] + (i * strides[2].back()));
    }
  }
}

}  // namespace

Einsum::Einsum(const std::vector<Operand>& data, const Attributes& given) : Op(data) {
  if (given.find("equation") == nullptr) throw AttributeError("equation", "is missing");
  equation_ = replace_all(given.find("equation")->text(), " ", "");
  const std::size_t arrow = equation_.find("->");
  std::vector<std::string> terms = parts_of(equation_.substr(0, arrow) + ",end", ',');
  terms.pop_back();
  expect_tensors(data, terms.size());
  std::vector<Contraction::Tensor> tensors;
  for (std::size_t i = 0; i < data.size(); ++i) {
    const Shape& shape = data[i].shape;
    const std::string& labels = input_labels_.emplace_back(labels_of_input(terms[i], shape));
    for (std::size_t axis = 0; axis < labels.size(); ++axis) {
      std::int64_t& size = sizes_[labels[axis]];
      if (std::min(size, shape[axis]) > 1 && size != shape[axis]) {
        throw InputError(fmt::format("the equation makes one dimension of the sizes {} and {}",
                                     size, shape[axis]));
      }
      size = std::max(size, shape[axis]);
    }
    tensors.push_back({i, labels_above_one(labels, shape)});
  }
  output_labels_ = labels_of_output(
      arrow == std::string::npos ? std::nullopt : std::optional(equation_.substr(arrow + 2)),
      join(input_labels_, ""));
  add_output(shape_of_labels(output_labels_, sizes_));
  steps_ = Contraction(sizes_, dtype(), data.size())
               .steps_for(tensors, labels_above_one(output_labels_, output().shape));
}

Cost Einsum::cost() const {
  Cost cost = cost_with_flops(0);
  for (const Step& step : steps_) {
    cost.macs = checked_add(cost.macs, step.op->cost().macs);
    cost.flops = cost.needed_flops = checked_add(cost.flops, step.op->cost().flops);
  }
  return cost;
}

// With the output's labels fixed, each input is multiplied into the sums so far. A label is summed
// once no later input has it, since a sum over all labels at once grows as their product.
Expected Einsum::reference(const InputValues& values, std::size_t /*output*/,
                           const Index& index) const {
  std::string open;
  std::vector<Expected> sums{{.value = 1, .sum_of_squares = 1}};
  std::int64_t terms = 0;
  for (std::size_t i = 0; i < inputs().size(); ++i) {
    std::string walked = open;
    for (const char label : input_labels_[i]) {
      if (!has_label(output_labels_ + walked, label)) walked += label;
    }
    std::string later;
    for (const std::string& labels : std::span(input_labels_).subspan(i + 1)) later += labels;
    const std::string kept = labels_among(walked, later);
    const Shape extent = shape_of_labels(walked, sizes_);
    const Shape at_output = strides_along(output_labels_, input_labels_[i], inputs()[i].shape);
    const std::int64_t first =
        std::inner_product(index.begin(), index.end(), at_output.begin(), std::int64_t{0});
    std::vector<Expected> next(product(shape_of_labels(kept, sizes_)));
    for_each_place(extent,
                   {strides_along(walked, open, shape_of_labels(open, sizes_)),
                    strides_along(walked, input_labels_[i], inputs()[i].shape),
                    strides_along(walked, kept, shape_of_labels(kept, sizes_))},
                   [&](std::int64_t so_far, std::int64_t own, std::int64_t target) {
                     const double factor = values.at(i, first + own);
                     next[target].value += sums[so_far].value * factor;
                     next[target].sum_of_squares += sums[so_far].sum_of_squares * factor * factor;
                   });
    terms += product(extent);
    open = kept;
    sums = std::move(next);
  }
  return {sums[0].value, terms, sums[0].sum_of_squares};
}

}  // namespace layer_bench
