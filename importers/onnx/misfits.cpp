#include "importers/onnx/misfits.h"

#include <algorithm>
#include <cmath>

namespace layer_bench::onnx {
namespace {

using SizePair = std::pair<std::int64_t, std::int64_t>;

// Where two inputs neither agree nor broadcast, or for a concat, differ beside its axis.
SizePair first_disagreement(const Translation& node) {
  const bool is_concat = node.node().type == "Concat";
  for (const Flow& one : node.inputs()) {
    for (const Flow& other : node.inputs()) {
      if (!one.shape || !other.shape) continue;
      for (std::int64_t back = 1; back <= std::min(one.rank(), other.rank()); ++back) {
        const SizePair sizes{one.sizes().end()[-back], other.sizes().end()[-back]};
        const std::int64_t axis = node.integer("axis", 0);
        const bool may_differ = is_concat ? axis == -back || axis == one.rank() - back
                                          : std::min(sizes.first, sizes.second) == 1;
        if (sizes.first != sizes.second && !may_differ) return sizes;
      }
    }
  }
  return {};
}

SizePair sizes_in_conflict(const Translation& node) {
  const std::string& type = node.node().type;
  const auto mentions = [&](const char* word) { return type.find(word) != std::string::npos; };
  const Shape data = node.input().own_shape();
  if (type == "Reshape") {
    const std::int64_t asked = std::abs(product(node.integers("shape", 1)));
    return {product(data), asked};
  }
  const Shape weights =
      node.input(type.starts_with("QLinear") || type == "QGemm" ? 3 : 1).own_shape();
  if (type == "ConvTranspose") return {data.at(1), weights[0]};
  if (mentions("Conv")) {
    return {data.at(1), checked_multiply(weights.at(1), node.integer("group", 1))};
  }
  if (mentions("Gemm")) return {data.back(), weights.at(node.integer("transB", 0) != 0 ? 1 : 0)};
  if (mentions("MatMul")) {
    return {data.back(), weights.at(std::max<std::size_t>(2, weights.size()) - 2)};
  }
  if (type == "BatchNormalization" || type == "InstanceNormalization") {
    return {data.at(1), weights[0]};
  }
  if (type == "LSTM" || type == "GRU") return {data.back(), weights.back()};
  return first_disagreement(node);
}

// A size enters another as a term or as a factor. A flattened image has two as factors.
std::vector<Record> changes_for(const Record& point, const std::vector<std::string>& free_sizes,
                                const Misfit& misfit) {
  std::vector<Record> changes;
  const auto size_of = [&](const std::string& name) {
    return value_of(point, name).as_number().value_or(0);
  };
  const auto add = [&](std::span<const std::string> names, double size) {
    if (size < 1 || size > 1e9 || size != std::round(size)) return;
    Record& changed = changes.emplace_back(point);
    for (const std::string& name : names) set_field(changed, name, std::llround(size));
    if (std::ranges::count(changes, changed) > 1) changes.pop_back();
  };
  const auto has = static_cast<double>(misfit.has);
  const auto needs = static_cast<double>(misfit.needs);
  const auto starts_with_twins = [&](std::span<const std::string> names) {
    return names.size() > 1 && size_of(names[0]) == size_of(names[1]);
  };
  for (const auto& [from, to] : {std::pair(has, needs), {needs, has}}) {
    for (std::size_t i = 0; i < free_sizes.size(); ++i) {
      const auto rest = std::span(free_sizes).subspan(i);
      const double size = size_of(rest[0]);
      if (size == from) add(rest.first(1), to);
      if (starts_with_twins(rest)) {
        add(rest.first(2), size * std::sqrt(to / from));
      }
    }
  }
  for (const std::string& name : free_sizes) {
    for (const auto& [from, to] : {std::pair(has, needs), {needs, has}}) {
      add({&name, 1}, size_of(name) + to - from);
      add({&name, 1}, size_of(name) * to / from);
    }
  }
  // Windows without padding take a margin off an image, so its side is only near that root.
  constexpr int kWidestMargin = 16;
  for (std::size_t i = 0; i + 1 < free_sizes.size(); ++i) {
    const auto sides = std::span(free_sizes).subspan(i, 2);
    const double side = std::round(size_of(sides[0]) * std::sqrt(needs / has));
    for (int step = 0; starts_with_twins(sides) && step <= kWidestMargin; ++step) {
      add(sides, side + std::copysign(step, has - needs));
    }
  }
  return changes;
}

}  // namespace

std::optional<Misfit> misfit_of(const Translation& node) {
  try {
    const auto [has, needs] = sizes_in_conflict(node);
    if (has != needs && has > 0 && needs > 0) return Misfit{.has = has, .needs = needs};
  } catch (const std::exception&) {
    return std::nullopt;  // it lacks an input, or that input's shape
  }
  return std::nullopt;
}

Record solve_sizes(Record point, const std::vector<std::string>& free_sizes, Misfit first,
                   const std::function<std::optional<Misfit>(const Record&)>& misfit_at) {
  for (std::size_t round = 0; round < free_sizes.size(); ++round) {
    const Misfit before = first;
    for (const Record& changed : changes_for(Record(point), free_sizes, before)) {
      const std::optional<Misfit> next = misfit_at(changed);
      if (!next) return changed;
      if (next->nodes_before <= first.nodes_before) continue;
      point = changed;
      first = *next;
    }
    if (first.nodes_before == before.nodes_before) break;
  }
  return point;
}

}  // namespace layer_bench::onnx
