#include "importers/traces/arguments.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>

#include "importers/source_text.h"

namespace layer_bench::traces {
namespace {

std::int64_t whole_number(double number) { return std::llround(within_exact(number)); }

Shape sizes_in(const Value& list) {
  Shape sizes;
  for (const Value& size : list.items()) {
    const std::optional<double> number = size.as_number();
    if (!number) throw Unsupported("a tensor's sizes are no plain list of numbers");
    sizes.push_back(whole_number(*number));
  }
  return sizes;
}

Shape shape_in(const Value& list) {
  const Shape sizes = sizes_in(list);
  if (sizes.size() > kMaxRank ||
      std::ranges::any_of(sizes, [](std::int64_t size) { return size < 1; })) {
    throw Unsupported("there is no op for a tensor of " + shape_text(sizes));
  }
  return sizes.empty() ? Shape{1} : sizes;
}

// By the names that GCC, Clang and MSVC give the types.
const std::map<std::string, DType>& dtypes() {
  using enum DType;
  static const std::map<std::string, DType> all{{"float", kFp32},
                                                {"double", kFp64},
                                                {"c10::Half", kFp16},
                                                {"c10::BFloat16", kBf16},
                                                {"struct c10::Half", kFp16},
                                                {"struct c10::BFloat16", kBf16},
                                                {"c10::Float8_e4m3fn", kFp8},
                                                {"int", kInt32},
                                                {"long int", kInt64},
                                                {"long", kInt64},
                                                {"long long", kInt64},
                                                {"__int64", kInt64},
                                                {"signed char", kInt8},
                                                {"unsigned char", kInt8},
                                                {"bool", kInt8}};
  return all;
}

}  // namespace

const Value& Arguments::item(const char* list, std::size_t i) const {
  static const Value absent;
  const List& items = recorded_[list].items();
  return i < items.size() ? items[i] : absent;
}

bool Arguments::is_tensor(std::size_t i) const { return !item("dims", i).items().empty(); }

Shape Arguments::shape(std::size_t i) const {
  if (item("dims", i).is_unknown()) throw Unsupported("the trace has no shapes for it");
  return shape_in(item("dims", i));
}

std::vector<Shape> Arguments::shapes_in_list(std::size_t i) const {
  std::vector<Shape> shapes;
  std::ranges::transform(item("dims", i).items(), std::back_inserter(shapes), shape_in);
  if (shapes.empty()) throw Unsupported("the trace has no shapes for its list of tensors");
  return shapes;
}

bool Arguments::has_dtype(std::size_t i) const {
  return dtypes().contains(item("types", i).text());
}

DType Arguments::dtype(std::size_t i) const {
  const std::string type = item("types", i).text();
  if (!dtypes().contains(type)) {
    throw Unsupported("there is no dtype for its input of type '" + type + "'");
  }
  return dtypes().at(type);
}

std::optional<Shape> Arguments::strides(std::size_t i) const {
  const Value& list = item("strides", i);
  const bool fits = !list.items().empty() && list.items().size() == item("dims", i).items().size();
  return fits && list.items()[0].as<List>() == nullptr ? std::optional(sizes_in(list))
                                                       : std::nullopt;
}

std::string Arguments::layout(std::size_t i) const {
  const std::optional<Shape> known = strides(i);
  if (!known || known->size() < 3) return "";
  const Shape sizes = shape(i);
  const bool is_nchw = same_placement(sizes, *known, row_major_strides(sizes));
  if (is_nchw == same_placement(sizes, *known, channels_last_strides(sizes))) return "";
  return is_nchw ? "nchw" : "nhwc";
}

std::vector<double> Arguments::numbers(std::size_t i) const {
  if (!has_values()) throw Unsupported("the trace has no values for its arguments");
  std::string text = item("values", i).text();
  std::ranges::replace_if(text, [](char c) { return c == '[' || c == ']' || c == ','; }, ' ');
  std::vector<double> found;
  for (const std::string_view word : words_of(text)) {
    found.push_back(word == "True" ? 1 : std::strtod(std::string(word).c_str(), nullptr));
  }
  return found;
}

Shape Arguments::integers(std::size_t i) const {
  Shape found;
  std::ranges::transform(numbers(i), std::back_inserter(found), whole_number);
  return found;
}

}  // namespace layer_bench::traces
