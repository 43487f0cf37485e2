#include "layers/ops/attention.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace layer_bench {
namespace {

using enum Attention::Part;

double scale_of(const Shape& queries, const Attributes& given) {
  return given.positive_number("scale", 1 / std::sqrt(static_cast<double>(queries.back())));
}

void check_shapes(const Shape& queries, const Shape& keys, const Shape& values) {
  const bool have_rank_4 = queries.size() == 4 && keys.size() == 4 && values.size() == 4;
  if (have_rank_4 && keys[0] == queries[0] && queries[1] % keys[1] == 0 && keys[3] == queries[3] &&
      std::equal(keys.begin(), keys.end() - 1, values.begin())) {
    return;
  }
  throw InputError(fmt::format(
      "it takes queries of BxHxQxD, keys of BxGxKxD and values of BxGxKxE, where G divides H; "
      "and not {}, {} and {}",
      shape_text(queries), shape_text(keys), shape_text(values)));
}

// The scaled scores spread by about 1, so that the weights are neither even nor all on one key.
std::vector<Operand> attention_operands(std::vector<Operand> data, const Attributes& given) {
  const bool is_latent = given.find("value_depth") != nullptr;
  if (is_latent || data.size() != 4) expect_tensors(data, is_latent ? 2 : 3);
  const std::size_t values = is_latent ? kKeys : kValues;
  check_shapes(data[kQueries].shape, data[kKeys].shape, data[values].shape);
  const Shape& queries = data[kQueries].shape;
  data[kKeys].high = 3 / (scale_of(queries, given) * std::sqrt(static_cast<double>(queries[3])));
  data[kKeys].low = -data[kKeys].high;
  const std::int64_t page_size = given.count_or_0("page_size");
  for (std::size_t i = kKeys; page_size > 0 && i <= values; ++i) {
    Shape& shape = data[i].shape;
    shape[0] = checked_multiply(shape[0], divide_rounding_up(shape[2], page_size));
    shape[2] = page_size;
  }
  return data;
}

// Whole numbers from a list, whose last stands for all the rest.
Operand counts_operand(std::int64_t sequences, const Shape& counts) {
  Operand operand{{{sequences}, DType::kInt32}};
  operand.generate = [counts](std::int64_t sequence, const Random& /*random*/) {
    return static_cast<double>(counts[std::min(sequence, std::ssize(counts) - 1)]);
  };
  return operand;
}

// The sum of min(i, most) for i from 1 to `count`.
std::int64_t sum_of_clamped(std::int64_t count, std::int64_t most) {
  const std::int64_t rising = std::min(count, most);
  return (rising * (rising + 1) / 2) + ((count - rising) * most);
}

}  // namespace

Attention::Attention(const std::vector<Operand>& data, const Attributes& given)
    : Op(attention_operands(data, given)),
      is_causal_(given.flag("causal")),
      alignment_(given.choice<CausalAlignment>("align", CausalAlignment::kStart)),
      scale_(scale_of(input().shape, given)),
      window_(given.count_or_0("window")),
      softcap_(given.number("softcap", 0)),
      page_size_(given.count_or_0("page_size")) {
  while (parts_.size() < data.size()) parts_.push_back(static_cast<Part>(parts_.size()));
  const std::int64_t keys = data[kKeys].shape[2];
  if (given.flag("sinks")) {
    const double as_all_keys = std::log(static_cast<double>(window_ > 0 ? window_ : keys));
    add_part(kSinks, {{{input().shape[1]}, accumulator_of(dtype())},
                      Role::kParameter,
                      as_all_keys - 2,
                      as_all_keys});
  }
  if (given.find("lengths") != nullptr || page_size_ > 0) add_counts(keys, given);
  if (page_size_ > 0) add_page_table();

  if (softcap_ < 0) throw AttributeError("softcap", "must not be below 0");
  if (window_ > 0 || aligns_at_end()) {
    const char* key = window_ > 0 ? "window" : "align";
    if (!is_causal_) throw AttributeError(key, "needs 'causal: true'");
    if (input().shape[2] > (lengths_.empty() ? keys : std::ranges::min(lengths_))) {
      throw AttributeError(key, "needs at least as many keys as queries");
    }
  }
  Shape shape = scores_shape();
  if (has(kMask) && broadcast_shape(shape, operand(kMask).shape) != shape) {
    throw InputError(fmt::format("the mask {} does not broadcast to the scores, {}",
                                 shape_text(operand(kMask).shape), shape_text(shape)));
  }
  shape.back() = has(kValues) ? operand(kValues).shape.back() : given.count("value_depth");
  if (!has(kValues) && shape.back() > input().shape.back()) {
    throw AttributeError("value_depth", "must not be above the keys' depth");
  }
  add_output(shape);
}

void Attention::add_part(Part part, Operand operand) {
  parts_.push_back(part);
  add_input(std::move(operand));
}

void Attention::add_counts(std::int64_t keys, const Attributes& given) {
  const std::int64_t sequences = input().shape[0];
  const Value* lengths = given.find("lengths");
  const bool has_each = lengths != nullptr && lengths->as<List>() != nullptr;
  lengths_ = given.per_dimension("lengths", has_each ? sequences : 1, Shape{keys});
  if (std::ranges::max(lengths_) > keys) {
    throw AttributeError("lengths", fmt::format("must not be above the {} keys", keys));
  }
  add_part(kKeyCounts, counts_operand(sequences, lengths_));
  add_part(kQueryCounts, counts_operand(sequences, {input().shape[2]}));
}

// Neighbouring pages lie far apart, and each is used once.
void Attention::add_page_table() {
  const std::int64_t pages = inputs()[kKeys].shape[0];
  std::int64_t stride = std::llround(static_cast<double>(pages) / std::numbers::phi);
  while (std::gcd(stride, pages) != 1) ++stride;
  Operand table{{{input().shape[0], pages / input().shape[0]}, DType::kInt32}};
  table.generate = [=](std::int64_t place, const Random& /*random*/) {
    return static_cast<double>((place + 1) * stride % pages);
  };
  add_part(kPageTable, table);
}

bool Attention::has(Part part) const { return place_of(part) < parts_.size(); }

std::size_t Attention::place_of(Part part) const {
  return std::ranges::find(parts_, part) - parts_.begin();
}

Record Attention::attributes() const {
  Record attributes{{"causal", is_causal_}, {"scale", scale_}};
  if (aligns_at_end()) attributes.emplace_back("align", name_of(alignment_));
  if (window_ > 0) attributes.emplace_back("window", window_);
  if (softcap_ > 0) attributes.emplace_back("softcap", softcap_);
  if (has(kSinks)) attributes.emplace_back("sinks", true);
  if (!lengths_.empty()) {
    attributes.emplace_back("lengths", lengths_.size() == 1 ? Value(lengths_[0]) : Value(lengths_));
  }
  if (page_size_ > 0) attributes.emplace_back("page_size", page_size_);
  if (!has(kValues)) attributes.emplace_back("value_depth", output().shape.back());
  return attributes;
}

Shape Attention::scores_shape() const {
  const Shape& keys = inputs()[kKeys].shape;
  Shape shape = input().shape;
  shape.back() = keys[0] / shape[0] * keys[2];
  return shape;
}

std::int64_t Attention::length_of(std::int64_t sequence) const {
  return lengths_.empty() ? scores_shape()[3] : lengths_[lengths_.size() == 1 ? 0 : sequence];
}

Attention::Band Attention::band_of(std::int64_t sequence, std::int64_t query) const {
  const std::int64_t length = length_of(sequence);
  if (!is_causal_) return {0, length};
  const std::int64_t end = query + 1 + (aligns_at_end() ? length - input().shape[2] : 0);
  return {window_ > 0 ? std::max<std::int64_t>(0, end - window_) : 0, std::min(end, length)};
}

// Beside the two products, a score takes a multiply, any mask's add, any cap's three, and a
// softmax's five. Keys past a sequence's length are not there, and cost nothing.
Cost Attention::cost() const {
  const Shape scores = scores_shape();
  const std::int64_t queries = scores[2];
  const std::int64_t macs_each = input().shape[3] + output().shape[3];
  const std::int64_t flops_each = (2 * macs_each) + (has(kMask) ? 7 : 6) + (softcap_ > 0 ? 3 : 0);
  const std::int64_t cache_bytes =
      checked_add(inputs()[kKeys].bytes(), has(kValues) ? operand(kValues).bytes() : 0);
  const std::int64_t bytes_of_a_key = cache_bytes / scores[0] / scores[3];
  checked_multiply(product(scores), flops_each);  // none of the sums below is larger

  std::int64_t keys = 0;
  std::int64_t seen_keys = 0;
  std::int64_t seen_pairs = 0;
  const std::int64_t alike = lengths_.size() > 1 ? 1 : scores[0];
  for (std::int64_t sequence = 0; sequence < scores[0]; sequence += alike) {
    const std::int64_t length = length_of(sequence);
    const std::int64_t before = aligns_at_end() ? length - queries : 0;
    const std::int64_t widest = window_ > 0 ? window_ : length;
    keys += alike * length;
    seen_keys += alike * (band_of(sequence, queries - 1).end - band_of(sequence, 0).begin);
    seen_pairs += alike * (is_causal_ ? sum_of_clamped(before + queries, widest) -
                                            sum_of_clamped(before, widest)
                                      : queries * length);
  }
  Cost cost = cost_with_flops(scores[1] * queries * keys * flops_each);
  cost.macs = scores[1] * queries * keys * macs_each;
  cost.read_bytes -= cache_bytes - (keys * bytes_of_a_key);
  cost.needed_flops = scores[1] * seen_pairs * flops_each;
  cost.needed_bytes = cost.bytes() - ((keys - seen_keys) * bytes_of_a_key);
  if (has(kMask)) {
    cost.needed_bytes -= operand(kMask).bytes() / queries / scores[3] *
                         ((queries * scores[3]) - divide_rounding_up(seen_pairs, scores[0]));
  }
  return cost;
}

std::int64_t Attention::row_of_key(const InputValues& values, std::int64_t sequence,
                                   std::int64_t head, std::int64_t key) const {
  const Shape& shape = inputs()[kKeys].shape;
  const std::int64_t place = (sequence * (shape[0] / input().shape[0])) + (key / shape[2]);
  const std::int64_t page =
      page_size_ > 0 ? std::llround(values.at(place_of(kPageTable), place)) : sequence;
  return (((page * shape[1]) + (head / (input().shape[1] / shape[1]))) * shape[2]) +
         (key % shape[2]);
}

Expected Attention::reference(const InputValues& values, std::size_t /*output*/,
                              const Index& index) const {
  const std::int64_t depth = input().shape[3];
  const std::int64_t query = offset_of({index[0], index[1], index[2], 0}, input().shape);
  const auto [begin, end] = band_of(index[0], index[2]);
  Shape rows;
  std::vector<double> weights;
  for (std::int64_t key = begin; key < end; ++key) {
    rows.push_back(row_of_key(values, index[0], index[1], key));
    double score = 0;
    for (std::int64_t i = 0; i < depth; ++i) {
      score +=
          scale_ * values.at(kQueries, query + i) * values.at(kKeys, (rows.back() * depth) + i);
    }
    if (softcap_ > 0) score = softcap_ * std::tanh(score / softcap_);
    if (has(kMask)) {
      score += values.at(
          kMask, broadcast_offset({index[0], index[1], index[2], key}, operand(kMask).shape));
    }
    weights.push_back(score);
  }
  if (has(kSinks)) weights.push_back(values.at(place_of(kSinks), index[1]));
  const double largest = std::ranges::max(weights);
  double total = 0;
  for (double& weight : weights) {
    weight = std::exp(weight - largest);
    total += weight;
  }

  const std::size_t source = has(kValues) ? kValues : kKeys;
  Expected sum;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    sum.add(weights[i] / total *
            values.at(source, (rows[i] * inputs()[source].shape[3]) + index[3]));
  }
  sum.terms += scores_shape()[3] * depth;
  sum.sum_of_squares *= 4;  // the exponential magnifies the rounding of a score
  return sum;
}

}  // namespace layer_bench
