#include "importers/onnx/refit.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "support/errors.h"

namespace layer_bench::onnx {
namespace {

// Where each axis starts in the product of those before it, and then the whole product.
Shape running_products(const Shape& shape) {
  Shape products{1};
  for (const std::int64_t size : shape) products.push_back(products.back() * size);
  return products;
}

// The output's axes that hold some of that input axis. One of size 1 lies on a border: it is the
// output's axes of size 1 there, or else part of the next axis, unless that holds the features.
std::vector<std::size_t> axes_holding(std::size_t axis, const Shape& before, const Shape& after) {
  const Shape from = running_products(before);
  const Shape to = running_products(after);
  std::vector<std::size_t> axes;
  for (std::size_t i = 0; i < after.size(); ++i) {
    const bool lies_inside = to[i] >= from[axis] && to[i + 1] <= from[axis + 1];
    const bool overlaps = to[i] < from[axis + 1] && to[i + 1] > from[axis];
    if (lies_inside || overlaps) axes.push_back(i);
  }
  if (!axes.empty() || after.empty()) return axes;
  const auto next = static_cast<std::size_t>(std::ranges::find(to, from[axis]) - to.begin());
  return {next > 0 && next + 1 >= after.size() ? next - 1 : next};
}

struct BatchAxes {
  std::size_t input;
  std::size_t output;
};

// The batch, once merged into another axis, comes out again as an axis of its old size.
std::optional<BatchAxes> find_merged_batch(const Shape& before, const Shape& after,
                                           const Shape& now, const BatchChange& batch) {
  std::optional<BatchAxes> found;
  for (std::size_t axis = 0; axis < now.size() && batch.before != batch.now; ++axis) {
    if (before[axis] == batch.before && now[axis] == batch.now) return std::nullopt;
    const std::vector<std::size_t> axes = axes_holding(axis, before, after);
    const auto own = std::ranges::find(axes, batch.before, [&](std::size_t i) { return after[i]; });
    if (own == axes.end() || axes.size() < 2 || now[axis] % batch.now != 0) continue;
    const bool grew_just_so = now[axis] * batch.before == before[axis] * batch.now;
    if (grew_just_so || (!found && now[axis] != before[axis])) found = {axis, *own};
  }
  return found;
}

}  // namespace

Shape refit_reshape(const Shape& before, const Shape& after, const Shape& now, std::size_t inferred,
                    const BatchChange& batch) {
  const auto misfit = [&] {
    return InputError(fmt::format("it made {} of {}, which tells nothing for {}", shape_text(after),
                                  shape_text(before), shape_text(now)));
  };
  if (before.size() != now.size() || product(before) == 0) throw misfit();
  const std::optional<BatchAxes> merged = find_merged_batch(before, after, now, batch);
  Shape result = after;
  for (std::size_t axis = 0; axis < now.size(); ++axis) {
    if (now[axis] == before[axis]) continue;
    std::vector<std::size_t> axes = axes_holding(axis, before, after);
    std::int64_t grown = now[axis];
    if (merged && merged->input == axis) {
      result[merged->output] = batch.now;
      std::erase(axes, merged->output);
      grown = grown / batch.now * batch.before;
    }
    if (axes.empty()) throw misfit();
    const auto likelihood = [&](std::size_t i) {
      return std::tuple(after[i] == before[axis], i == inferred, after[i] > 1);
    };
    std::int64_t& size = result[std::ranges::max(axes, {}, likelihood)];
    size = checked_multiply(size, grown);
    if (size % before[axis] != 0) throw misfit();
    size /= before[axis];
  }
  return result;
}

Shape refit_to_data(const Translation& node, Shape shape, bool broadcasts) {
  const Shape original = shape;
  for (std::size_t i = 0; i < node.inputs().size(); ++i) {
    const Flow* before = node.as_exported(node.node().inputs[i]);
    if (before == nullptr || before->is_constant) continue;
    const Shape& now = node.input(i).sizes();
    for (std::size_t back = 0; back < std::min({shape.size(), now.size(), before->sizes().size()});
         ++back) {
      const auto at = [back](auto& sizes) -> auto& { return sizes[sizes.size() - 1 - back]; };
      if (at(original) == at(before->sizes()) && (at(original) > 1 || !broadcasts)) {
        at(shape) = at(now);
      }
    }
  }
  return shape;
}

Flows refitted_inputs(const Translation& node, bool broadcasts) {
  Flows inputs = node.inputs();
  for (Flow& input : inputs) {
    if (!input.is_constant) continue;
    const Shape shape = refit_to_data(node, input.sizes(), broadcasts);
    if (shape != input.sizes()) input.forget_values();
    input.shape = shape;
  }
  return inputs;
}

}  // namespace layer_bench::onnx
