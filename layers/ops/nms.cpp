#include "layers/ops/nms.h"

#include <algorithm>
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

}  // namespace

Nms::Nms(const TensorSpec& data, const Attributes& given)
    : Op(std::vector{with_boxes(data, given)}),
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
  const auto score = [&](std::int64_t box) { return static_cast<float>(at(box, kScore)); };
  const auto shared_area = [&](std::int64_t a, std::int64_t b) {
    const auto side = [&](Field low, Field high) {
      return std::max(0.0, std::min(at(a, high), at(b, high)) - std::max(at(a, low), at(b, low)));
    };
    return side(kLeft, kRight) * side(kTop, kBottom);
  };
  std::vector<std::int64_t> best;
  for (std::int64_t box = 0; box < boxes(); ++box) {
    if (score(box) > threshold()) best.push_back(box);
  }
  std::ranges::stable_sort(best, std::greater(), score);
  best.resize(std::min(std::ssize(best), top_k_));

  std::vector<std::int64_t> kept;
  for (const std::int64_t box : best) {
    const auto hides_it = [&](std::int64_t better) {
      if (at(box, kClass) != at(better, kClass)) return false;
      const double both = shared_area(box, better);
      return both > overlap_ * (shared_area(box, box) + shared_area(better, better) - both);
    };
    if (std::ranges::none_of(kept, hides_it)) kept.push_back(box);
  }
  return kept;
}

std::map<std::int64_t, double> Nms::key_elements(const InputValues& values) const {
  std::map<std::int64_t, double> elements;
  for (std::int64_t image = 0; image < images(); ++image) {
    const std::vector<std::int64_t> kept = survivors(values, image);
    const std::int64_t start = image * boxes() * kFields;
    for (std::int64_t i = 0; i < top_k_ * kFields; ++i) {
      const bool is_kept = i / kFields < std::ssize(kept);
      elements[start + i] =
          is_kept ? values.at(0, start + (kept[i / kFields] * kFields) + (i % kFields)) : -1;
    }
  }
  return elements;
}

Expected Nms::reference(const InputValues& values, std::size_t /*output*/,
                        const Index& index) const {
  if (index[1] >= top_k_) return {.value = -1};
  return {.value = key_elements(values).at(offset_of(index, output().shape))};
}

}  // namespace layer_bench
