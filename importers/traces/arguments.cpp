#include "importers/traces/arguments.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <map>
#include <tuple>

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
  if (std::ranges::count(sizes, 0) != 0) throw EmptyTensor("it has an empty tensor");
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

std::int64_t Arguments::elements(std::size_t i) const { return product(sizes_in(item("dims", i))); }

Shape Arguments::stored_shape(std::size_t i) const {
  Shape sizes = shape(i);
  const Shape steps = strides(i).value_or(Shape());
  for (std::size_t axis = 0; axis < steps.size(); ++axis) {
    if (steps[axis] == 0) sizes[axis] = 1;
  }
  return sizes;
}

std::vector<Shape> Arguments::shapes_in_list(std::size_t i) const {
  if (!is_tensor(i)) throw Unsupported("the trace has no shapes for its list of tensors");
  std::vector<Shape> shapes;
  for (const Value& list : item("dims", i).items()) {
    if (std::ranges::count(sizes_in(list), 0) == 0) shapes.push_back(shape_in(list));
  }
  if (shapes.empty()) throw EmptyTensor("its tensors are empty");
  return shapes;
}

// Such a tensor has sizes, but an empty list of strides.
bool Arguments::has_sparse_tensor() const {
  for (std::size_t i = 0; i < count(); ++i) {
    if (is_tensor(i) && has_dtype(i) && item("strides", i) == List()) return true;
  }
  return false;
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

std::optional<DType> Arguments::dtype_asked(std::size_t i) const {
  using enum DType;
  // By the numbers of c10::ScalarType.
  static const std::map<std::int64_t, DType> all{{0, kInt8},  {1, kInt8}, {3, kInt32}, {4, kInt64},
                                                 {5, kFp16},  {6, kFp32}, {7, kFp64},  {11, kInt8},
                                                 {15, kBf16}, {24, kFp8}};
  if (!has_values() || integers(i).empty()) return std::nullopt;
  if (!all.contains(integers(i)[0])) throw Unsupported("there is no dtype for its output");
  return all.at(integers(i)[0]);
}

// Flags yield to whole numbers, and those to floating point. Within one of those, a tensor with
// dimensions comes before one without, and then the wider type. A trace shows Python's float as a
// double without dimensions, but it stands for the default type.
DType Arguments::promoted(std::initializer_list<std::size_t> operands) const {
  std::tuple<int, bool, std::int64_t, DType> best{-1, false, 0, DType::kFp32};
  for (const std::size_t i : operands) {
    const bool is_number = item("types", i) == "Scalar";
    const bool is_fraction = item("values", i).text().find_first_of(".ni") != std::string::npos;
    if (is_number && !is_fraction) continue;
    const bool is_python_float = is_number || (dtype(i) == DType::kFp64 && !is_tensor(i));
    const DType own = is_python_float ? DType::kFp32 : dtype(i);
    const int whole_kind = is_bool(i) ? 0 : 1;
    decltype(best) next{is_integer(own) ? whole_kind : 2, is_tensor(i), bytes_per_element(own),
                        own};
    if (std::get<1>(next) && std::get<1>(best) && std::get<2>(next) == 2 &&
        std::get<2>(best) == 2 && own != std::get<3>(best)) {
      next = {2, true, 4, DType::kFp32};  // fp16 with bf16
    }
    best = std::max(best, next);
  }
  return std::get<3>(best);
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

void Arguments::add_inner_call(std::string name, Arguments call) {
  inner_names_.push_back(std::move(name));
  inner_calls_.push_back(std::move(call));
}

std::vector<Arguments> Arguments::inner_calls(const std::string& name) const {
  std::vector<Arguments> found;
  for (std::size_t i = 0; i < inner_calls_.size(); ++i) {
    if (name.empty() || inner_names_[i] == name) found.push_back(inner_calls_[i]);
  }
  return found;
}

}  // namespace layer_bench::traces
