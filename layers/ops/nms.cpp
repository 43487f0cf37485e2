#include "layers/ops/nms.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace layer_bench {
namespace {

double read_fraction(const Attributes& given, const std::string& key, double fallback) {
  const double value = given.number(key, fallback);
  if (value < 0 || value > 1) throw AttributeError(key, "must lie between 0 and 1");
  return value;
}

// Boxes crowd around a few objects, as a detector's do. Their corners are whole numbers under 256,
// which every dtype holds exactly.
struct BoxGenerator {
  double threshold;
  double valid_share;

  double operator()(std::int64_t offset, const Random& random) const {
    constexpr double kObjects = 40;
    constexpr double kClasses = 8;
    const std::int64_t field = offset % Nms::kFields;
    const double own = random(2 * offset);
    if (field == Nms::kScore) {
      const bool is_valid = random((2 * offset) + 1) < valid_share;
      return is_valid ? std::lerp(threshold, 1.0, own) : threshold * own;
    }
    const auto object = static_cast<std::int64_t>(kObjects * random((2 * (offset - field)) + 1));
    const auto of_object = [&](std::int64_t which) {
      return random(-1 - (Nms::kFields * object) - which);
    };
    if (field == Nms::kClass) return std::floor(kClasses * of_object(0));
    const double centre = 64 + (128 * of_object(1 + (field % 2)));
    const double reach = (16 + (24 * of_object(3 + (field % 2)))) * (0.4 + (1.2 * own));
    return std::floor(field < Nms::kRight ? centre - reach : centre + reach);
  }
};

Operand with_boxes(const TensorSpec& data, const Attributes& given) {
  const Shape& shape = data.shape;
  if (shape.size() != 3 || shape[2] != Nms::kFields ||
      shape[1] > std::numeric_limits<std::int32_t>::max()) {
    throw InputError("the input must be images x boxes x 6, with under 2^31 boxes, not " +
                     shape_text(shape));
  }
  Operand boxes{data};
  boxes.generate = BoxGenerator{.threshold = read_fraction(given, "threshold", 0.01),
                                .valid_share = read_fraction(given, "valid_share", 0.01)};
  return boxes;
}

double valid_share_of(const Attributes& given) {
  return given.find("threshold") == nullptr ? 1 : read_fraction(given, "valid_share", 0.01);
}

std::vector<Operand> with_boxes_and_scores(std::vector<Operand> data, const Attributes& given) {
  expect_tensors(data, 2);
  const Shape& boxes = data[0].shape;
  const Shape& scores = data[1].shape;
  if (scores.size() != 3 || boxes != Shape{scores[0], scores[2], 4} ||
      scores[2] > std::numeric_limits<std::int32_t>::max()) {
    throw InputError("the inputs must be images x boxes x 4 and images x classes x boxes, not " +
                     shape_text(boxes) + " and " + shape_text(scores));
  }
  const BoxGenerator rows{std::clamp(given.number("threshold", 0), 0.0, 1.0),
                          valid_share_of(given)};
  data[0].generate = [rows](std::int64_t offset, const Random& random) {
    return rows((offset / 4 * Nms::kFields) + Nms::kLeft + (offset % 4), random);
  };
  data[1].generate = [rows](std::int64_t offset, const Random& random) {
    return rows((offset * Nms::kFields) + Nms::kScore, random);
  };
  return data;
}

// The ends of a box along each of its two axes.
using Extents = std::array<std::pair<double, double>, 2>;

double common_area(const Extents& one, const Extents& other) {
  double area = 1;
  for (const std::size_t axis : {0U, 1U}) {
    area *= std::max(0.0, std::min(one[axis].second, other[axis].second) -
                              std::max(one[axis].first, other[axis].first));
  }
  return area;
}

// Of boxes that come best first, the first `most` that overlap no better one of those.
std::vector<std::int64_t> unsuppressed(const std::vector<std::int64_t>& best, std::int64_t most,
                                       double overlap, const auto& extents_of,
                                       const auto& are_rivals) {
  std::vector<std::int64_t> kept;
  std::vector<Extents> places;
  for (const std::int64_t box : best) {
    const Extents own = extents_of(box);
    bool is_hidden = false;
    for (std::size_t i = 0; i < kept.size() && !is_hidden; ++i) {
      const double both = common_area(own, places[i]);
      const double either = common_area(own, own) + common_area(places[i], places[i]) - both;
      is_hidden = both > overlap * either && are_rivals(box, kept[i]);
    }
    if (is_hidden) continue;
    kept.push_back(box);
    places.push_back(own);
    if (std::ssize(kept) == most) break;
  }
  return kept;
}

std::vector<std::int64_t> best_first(std::int64_t boxes, float threshold, const auto& score) {
  std::vector<std::int64_t> best;
  for (std::int64_t box = 0; box < boxes; ++box) {
    if (score(box) > threshold) best.push_back(box);
  }
  std::ranges::stable_sort(best, std::greater(), score);
  return best;
}

}  // namespace

Nms::Nms(const TensorSpec& data, const Attributes& given)
    : WholeOp(std::vector{with_boxes(data, given)}),
      overlap_(read_fraction(given, "overlap", 0.45)),
      threshold_(read_fraction(given, "threshold", 0.01)),
      valid_share_(read_fraction(given, "valid_share", 0.01)),
      top_k_(std::min(given.count("top_k", 400), boxes())) {
  add_output(data.shape);
}

Record Nms::attributes() const {
  return {{"overlap", overlap_},
          {"threshold", threshold_},
          {"top_k", top_k_},
          {"valid_share", valid_share_}};
}

// One comparison for each box. The rest depends on the data, and only the scores must be read.
Cost Nms::cost() const {
  Cost cost = cost_with_flops(images() * boxes());
  cost.needed_bytes = cost.write_bytes + (cost.read_bytes / kFields);
  return cost;
}

std::vector<std::int64_t> Nms::survivors(const InputValues& values, std::int64_t image) const {
  const auto at = [&](std::int64_t box, Field field) {
    return values.at(0, (((image * boxes()) + box) * kFields) + field);
  };
  std::vector<std::int64_t> best = best_first(
      boxes(), threshold(), [&](std::int64_t box) { return static_cast<float>(at(box, kScore)); });
  best.resize(std::min(std::ssize(best), top_k_));
  const auto extents_of = [&](std::int64_t box) {
    return Extents{{{at(box, kLeft), at(box, kRight)}, {at(box, kTop), at(box, kBottom)}}};
  };
  return unsuppressed(best, top_k_, overlap_, extents_of, [&](std::int64_t a, std::int64_t b) {
    return at(a, kClass) == at(b, kClass);
  });
}

// Every row that a box may take is checked.
ExpectedElements Nms::references(const InputValues& values, std::size_t /*output*/,
                                 std::span<const std::int64_t> sampled) const {
  ExpectedElements elements;
  for (const std::int64_t offset : sampled) elements[offset].value = -1;
  for (std::int64_t image = 0; image < images(); ++image) {
    const std::vector<std::int64_t> kept = survivors(values, image);
    const std::int64_t start = image * boxes() * kFields;
    for (std::int64_t i = 0; i < top_k_ * kFields; ++i) {
      const bool is_kept = i / kFields < std::ssize(kept);
      elements[start + i].value =
          is_kept ? values.at(0, start + (kept[i / kFields] * kFields) + (i % kFields)) : -1;
    }
  }
  return elements;
}

BoxSelection::BoxSelection(const std::vector<Operand>& data, const Attributes& given)
    : WholeOp(with_boxes_and_scores(data, given)),
      overlap_(read_fraction(given, "overlap", 0.45)),
      threshold_(given.number("threshold", -HUGE_VAL)),
      valid_share_(valid_share_of(given)),
      top_k_(std::min(given.count("top_k", boxes()), boxes())),
      is_centred_(given.flag("centred")) {
  add_output({given.count("count", images() * classes() * top_k_), 3}, DType::kInt64);
}

Record BoxSelection::attributes() const {
  Record attributes{{"overlap", overlap_},
                    {"top_k", top_k_},
                    {"count", output().shape[0]},
                    {"centred", is_centred_}};
  if (std::isfinite(threshold_)) {
    append(attributes, {{"threshold", threshold_}, {"valid_share", valid_share_}});
  }
  return attributes;
}

// As for Nms.
Cost BoxSelection::cost() const {
  Cost cost = cost_with_flops(inputs()[1].elements());
  cost.needed_bytes -= input().bytes();
  return cost;
}

std::vector<Index> BoxSelection::selected(const InputValues& values) const {
  std::vector<Index> rows;
  for (std::int64_t line = 0; line < images() * classes(); ++line) {
    const std::int64_t image = line / classes();
    const auto extents_of = [&](std::int64_t box) {
      Extents extents;
      for (const std::int64_t axis : {0, 1}) {
        const double first = values.at(0, (((image * boxes()) + box) * 4) + axis);
        const double second = values.at(0, (((image * boxes()) + box) * 4) + axis + 2);
        extents[axis] = is_centred_ ? std::minmax({first - (second / 2), first + (second / 2)})
                                    : std::minmax({first, second});
      }
      return extents;
    };
    const auto score = [&](std::int64_t box) { return values.at(1, (line * boxes()) + box); };
    for (const std::int64_t box :
         unsuppressed(best_first(boxes(), threshold(), score), top_k_, overlap_, extents_of,
                      [](std::int64_t /*a*/, std::int64_t /*b*/) { return true; })) {
      rows.push_back({image, line % classes(), box});
    }
  }
  return rows;
}

ExpectedElements BoxSelection::references(const InputValues& values, std::size_t /*output*/,
                                          std::span<const std::int64_t> sampled) const {
  const std::vector<Index> rows = selected(values);
  ExpectedElements elements;
  for (const std::int64_t offset : sampled) elements[offset].value = 0;
  for (std::int64_t i = 0; i < std::min(3 * std::ssize(rows), output().elements()); ++i) {
    elements[i].value = static_cast<double>(rows[i / 3][i % 3]);
  }
  return elements;
}

}  // namespace layer_bench
