#include "importers/networks/benchdnn_problem.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "layers/ops/matmul.h"
#include "support/errors.h"
#include "support/text.h"

namespace layer_bench::benchdnn {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::int64_t kUsualBatch = 2;  // benchdnn's

bool is_key(std::string_view key) {
  const bool is_spatial = key.size() == 2 &&
                          std::string_view("iokspd").find(key[0]) != std::string_view::npos &&
                          std::string_view("dhw").find(key[1]) != std::string_view::npos;
  return is_spatial || key == "g" || key == "mb" || key == "ic" || key == "oc";
}

// Small enough that the sums and products of two of them fit.
std::int64_t number_of(std::string_view text) {
  const std::int32_t number = number_in<std::int32_t>(text).value_or(-1);
  if (number < 0) {
    throw InputError(fmt::format("'{}' is not a whole number from 0 to 2147483647", text));
  }
  return number;
}

// "mb8_ic64": each key with its number.
class Settings {
 public:
  explicit Settings(std::string_view text) {
    while (!text.empty()) {
      const std::string key(text.substr(0, text.find_first_of(kDigits)));
      if (!is_key(key)) {
        throw InputError(
            fmt::format("no setting of a convolution or an inner product starts like '{}'", text));
      }
      text.remove_prefix(key.size());
      if (text.empty()) throw InputError(key + " has no number");
      const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
      if (!values_.emplace(key, number_of(digits)).second) {
        throw InputError(key + " is given twice");
      }
      text.remove_prefix(std::min(text.size(), text.find_first_not_of('_', digits.size())));
    }
  }

  std::optional<std::int64_t> find(const std::string& key) const {
    const auto found = values_.find(key);
    return found == values_.end() ? std::nullopt : std::optional(found->second);
  }

  std::int64_t count(const std::string& key, std::optional<std::int64_t> usual = {}) const {
    const std::int64_t value = find(key).value_or(usual.value_or(0));
    if (value == 0) throw InputError(key + " must be given, and above 0");
    return value;
  }

  // "d" alone stands for a cube, and "h" alone for a square.
  std::string axes() const {
    std::string given;
    for (const char axis : {'d', 'h', 'w'}) {
      const auto is_set = [&](char kind) { return find({kind, axis}) > (kind == 's' ? 1 : 0); };
      if (std::ranges::any_of(std::string_view("iokspd"), is_set)) given += axis;
    }
    if (given == "dh" || given == "dw") {
      throw InputError("with a depth, give both h and w, or neither");
    }
    if (given == "d") return "ddd";
    return given == "h" ? "hh" : given;
  }

  bool is_inner_product() const {
    return std::ranges::all_of(values_, [](const auto& setting) {
      return setting.first == "mb" || setting.first == "oc" || setting.first.starts_with('i');
    });
  }

 private:
  std::map<std::string, std::int64_t> values_;
};

// benchdnn takes the output's size as given, and the padding after as whatever that needs.
struct Axis {
  Axis(const Settings& settings, char letter, bool is_transposed)
      : input(settings.count({'i', letter})),
        kernel(settings.count({'k', letter})),
        stride(settings.count({'s', letter}, 1)),
        dilation(settings.find({'d', letter}).value_or(0) + 1) {
    const std::int64_t extent = ((kernel - 1) * dilation) + 1;
    const std::optional<std::int64_t> pad = settings.find({'p', letter});
    const std::int64_t output = settings.find({'o', letter}).value_or(0);
    pad_before = pad_after = pad.value_or(0);
    if (output == 0) return;
    const std::int64_t both_pads = is_transposed ? ((input - 1) * stride) + extent - output
                                                 : ((output - 1) * stride) + extent - input;
    pad_before = pad.value_or(both_pads / 2);
    const std::int64_t needed_after = both_pads - pad_before;
    if (!is_transposed && output > input && needed_after - pad_before >= extent + stride) {
      throw InputError(
          fmt::format("o{} is far larger than a convolution of this input gives; for a "
                      "deconvolution, add --op conv_transpose",
                      letter));
    }
    // Even padding does the same work, if what it adds is less than a stride.
    const bool can_be_even =
        pad_before >= std::max<std::int64_t>(0, needed_after) && pad_before - needed_after < stride;
    pad_after = can_be_even ? pad_before : std::max<std::int64_t>(0, needed_after);
    surplus = pad_after - needed_after;
    if (is_transposed && (pad_before < 0 || surplus >= stride)) {
      throw InputError(
          fmt::format("o{} is a stride or more larger than the input can fill", letter));
    }
    if (!is_transposed) {
      unread = std::max<std::int64_t>(0, -pad_before) + (surplus >= stride ? surplus : 0);
    }
    pad_before = std::max<std::int64_t>(0, pad_before);
  }

  Value pad() const {
    return pad_before == pad_after ? Value(pad_before) : List{pad_before, pad_after};
  }

  std::int64_t input;
  std::int64_t kernel;
  std::int64_t stride;
  std::int64_t dilation;
  std::int64_t pad_before = 0;
  std::int64_t pad_after = 0;
  std::int64_t surplus = 0;  // of the padding after, over what the output needs
  std::int64_t unread = 0;   // what a negative padding cuts off the input
};

// One number if all the axes share it, and nothing if that is the default.
void add_per_axis(const std::string& key, const std::vector<Axis>& axes, const auto& value_of,
                  const Value& usual, Record& layer) {
  List values;
  for (const Axis& axis : axes) values.emplace_back(std::invoke(value_of, axis));
  const bool is_one_number = values.front().as_number() &&
                             std::ranges::count(values, values.front()) == std::ssize(values);
  if (!is_one_number || values.front() != usual) {
    layer.emplace_back(key, is_one_number ? values.front() : values);
  }
}

void read_convolution(const Settings& settings, bool is_transposed, Problem& problem) {
  std::vector<Axis> axes;
  Shape input{settings.count("mb", kUsualBatch), settings.count("ic")};
  for (const char letter : settings.axes()) {
    const Axis& axis = axes.emplace_back(settings, letter, is_transposed);
    if (axis.unread >= axis.input) throw InputError("its output reads nothing but padding");
    input.push_back(axis.input - axis.unread);
    if (axis.unread > 0) problem.comment = "without the part of the input that no output reads";
  }
  if (axes.empty()) throw InputError("a convolution needs a spatial size, such as ih");
  Record& layer = problem.layer;
  layer = {{"op", is_transposed ? "conv_transpose" : "conv"},
           {"input", input},
           {"channels", settings.count("oc")}};
  add_per_axis("kernel", axes, &Axis::kernel, {}, layer);
  add_per_axis("stride", axes, &Axis::stride, 1, layer);
  add_per_axis("pad", axes, &Axis::pad, 0, layer);
  if (is_transposed) add_per_axis("output_pad", axes, &Axis::surplus, 0, layer);
  add_per_axis("dilation", axes, &Axis::dilation, 1, layer);
  if (settings.count("g", 1) > 1) layer.emplace_back("groups", settings.count("g"));
}

Record inner_product(const Settings& settings) {
  std::int64_t depth = settings.count("ic");
  for (const char letter : settings.axes()) {
    depth = checked_multiply(depth, settings.count({'i', letter}));
  }
  return {{"op", "dense"},
          {"input", Shape{settings.count("mb", kUsualBatch), depth}},
          {"channels", settings.count("oc")}};
}

// "12x128x64:12x64x128", and perhaps the output's shape, which follows from those.
Record matmul(std::string_view text) {
  std::vector<Shape> shapes;
  for (const auto part : std::views::split(text.substr(0, text.find_last_not_of('_') + 1), ':')) {
    Shape shape;
    for (const auto size : std::views::split(part, 'x')) {
      shape.push_back(number_of({size.begin(), size.end()}));
    }
    shapes.emplace_back(shape);
  }
  if (shapes.size() != 2 && shapes.size() != 3) {
    throw InputError("a matmul has two shapes, as in 8x64:64x32");
  }
  if (shapes.size() == 3) {
    const Matmul product({{{shapes[0]}}, {{shapes[1]}}}, Attributes({}));
    if (product.output().shape != shapes[2]) {
      throw InputError("the output's shape is " + shape_text(product.output().shape));
    }
  }
  return {{"op", "matmul"}, {"input", List{shapes[0], shapes[1]}}};
}

void read_name(std::string_view text, Problem& problem) {
  problem.name = replace_all(text, "\"", "");
  const std::size_t star = problem.name.rfind('*');
  if (star == std::string::npos || star + 1 == problem.name.size() ||
      problem.name.find_first_not_of(kDigits, star + 1) != std::string::npos) {
    return;
  }
  problem.repeats = std::max<std::int64_t>(1, number_of(problem.name.substr(star + 1)));
  problem.name.erase(star);
}

}  // namespace

bool starts_like_a_problem(std::string_view word) {
  const std::size_t digit = word.find_first_of(kDigits);
  if (digit != 0) return digit != std::string_view::npos && is_key(word.substr(0, digit));
  const std::size_t end = word.find_first_not_of(kDigits);
  return end != std::string_view::npos && word[end] == 'x';
}

Problem read_problem(std::string_view word, bool is_transposed) {
  Problem problem;
  // No key has an n, so the first starts the name.
  const std::string_view sizes = word.substr(0, word.find('n'));
  if (sizes.size() < word.size()) read_name(word.substr(sizes.size() + 1), problem);
  if (sizes.find_first_of(kDigits) == 0) {
    problem.layer = matmul(sizes);
  } else if (const Settings settings(sizes); settings.is_inner_product()) {
    problem.layer = inner_product(settings);
  } else {
    read_convolution(settings, is_transposed, problem);
  }
  return problem;
}

}  // namespace layer_bench::benchdnn
