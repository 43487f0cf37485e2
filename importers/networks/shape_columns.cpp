#include "importers/networks/shape_columns.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

#include "layers/ops/op_table.h"
#include "layers/spellings.h"

namespace layer_bench {
namespace {

using Words = std::vector<std::string>;
// A key, and its titles as folded() gives them.
using Titles = std::pair<std::string_view, std::string_view>;

constexpr auto kTitlesOfAnyForm =
    std::to_array<Titles>({{"name", "name layer layername"},
                           {"dtype", "dtype precision datatype"},
                           {"calls", "calls count times #calls #ofcalls"},
                           {"module", "module"}});
constexpr auto kGemmTitles = std::to_array<Titles>({
    {"m", "m"},
    {"n", "n"},
    {"k", "k"},
    {"batch", "b batch batchsize batchcount"},
    {"transpose_a", "at transa transposea atranspose"},
    {"transpose_b", "bt transb transposeb btranspose"},
});
// R is the filter's height and S its width, as in cuDNN.
constexpr auto kConvolutionTitles = std::to_array<Titles>({
    {"w", "w"},
    {"h", "h"},
    {"c", "c"},
    {"n", "n"},
    {"k", "k"},
    {"f_h", "r fh filterh"},
    {"f_w", "s fw filterw"},
    {"pad_h", "padh"},
    {"pad_w", "padw"},
    {"stride_h", "strideh hstride verticalstride"},
    {"stride_w", "stridew wstride horizontalstride"},
    {"pad", "pad padding"},
    {"stride", "stride"},
    {"dilation", "dilation"},
    {"groups", "groups group"},
    {"bias", "bias"},
});

// "K (number of filters)" gives "k", and "Out channels" "out_channels".
std::string key_in(const std::string& title) {
  return replace_all(lower_case(std::string(trimmed(title.substr(0, title.find('('))))), " ", "_");
}

std::string key_among(std::span<const Titles> table, const std::string& title) {
  const auto found = std::ranges::find_if(table, [&](const Titles& each) {
    return std::ranges::count(parts_of(each.second, ' '), folded(key_in(title))) != 0;
  });
  return std::string(found == table.end() ? "" : found->first);
}

const Words& keys_of_layers() {
  static const Words keys = [] {
    Words all{"op",   "input",       "in_channels", "layout",      "pass",
              "from", "source_name", "module_type", "data_format", "affine"};
    for (const std::string& op : op_names()) {
      std::ranges::copy(find_op_kind(op).attributes, std::back_inserter(all));
    }
    return all;
  }();
  return keys;
}

// Notes, and what was measured elsewhere.
bool is_commentary(const std::string& title) {
  static const Words anywhere = parts_of(
      "note notes comment comments remark remarks description application owner time latency usec "
      "flops gflops tflops teraflops algo algorithm",
      ' ');
  static const Words alone = parts_of("source model network id index no no. ms us unnamed:_0", ' ');
  const std::string key = key_in(title);
  return key.empty() || key.starts_with('#') || std::ranges::count(alone, key) != 0 ||
         std::ranges::find_first_of(anywhere, parts_of(key, '_')) != anywhere.end();
}

// Some sheets call the filter's width R, and say so.
std::string with_side_of_remark(const std::string& key, const std::string& title) {
  if (!key.starts_with("f_")) return key;
  const std::string remark = lower_case(title);
  if (remark.find("width") != std::string::npos) return "f_w";
  return remark.find("height") != std::string::npos ? "f_h" : key;
}

Value cell_of(const Record& row, const std::string& key) {
  const Value* cell = find_field(row, key);
  if (cell == nullptr) throw InputError("the row has no " + key);
  return *cell;
}

// BLAS writes T and N.
bool is_transposed(const Record& row, const char* key) {
  const std::string word = lower_case(value_of(row, key).text());
  return word == "t" || (!word.empty() && word != "n" && Attributes({{key, word}}).flag(key));
}

Record gemm_of(const Record& row) {
  const auto factor = [&](const char* rows, const char* columns, const char* flag) {
    List shape{cell_of(row, rows), cell_of(row, columns)};
    if (is_transposed(row, flag)) std::ranges::reverse(shape);
    if (const Value* batch = find_field(row, "batch")) shape.insert(shape.begin(), *batch);
    return shape;
  };
  Record layer{{"op", "matmul"},
               {"input", List{factor("m", "k", "transpose_a"), factor("k", "n", "transpose_b")}}};
  for (const char* flag : {"transpose_a", "transpose_b"}) {
    if (is_transposed(row, flag)) layer.emplace_back(flag, true);
  }
  return layer;
}

// The row gives both sides, one value for the two, or nothing.
List sides_of(const Record& row, const std::string& key, std::int64_t fallback) {
  if (find_field(row, key + "_h") != nullptr || find_field(row, key + "_w") != nullptr) {
    return {cell_of(row, key + "_h"), cell_of(row, key + "_w")};
  }
  const Value both = find_field(row, key) != nullptr ? cell_of(row, key) : fallback;
  return {both, both};
}

Record convolution_of(const Record& row) {
  Record layer{
      {"op", "conv"},
      {"input", List{cell_of(row, "n"), cell_of(row, "c"), cell_of(row, "h"), cell_of(row, "w")}},
      {"channels", cell_of(row, "k")},
      {"kernel", List{cell_of(row, "f_h"), cell_of(row, "f_w")}},
      {"stride", sides_of(row, "stride", 1)},
      {"pad", sides_of(row, "pad", 0)}};
  for (const char* key : {"dilation", "groups", "bias"}) {
    if (const Value* cell = find_field(row, key)) layer.emplace_back(key, *cell);
  }
  return layer;
}

}  // namespace

// A layer's own keys stay as they were typed, since they may show whose words the row is in.
ShapeColumns::ShapeColumns(Form form, const Words& cells) : form_(form), titles_(cells) {
  for (const std::string& title : cells) {
    std::string key = key_among(kTitlesOfAnyForm, title);
    if (key.empty() && form == Form::kGemms) key = key_among(kGemmTitles, title);
    if (key.empty() && form == Form::kConvolutions) {
      key = with_side_of_remark(key_among(kConvolutionTitles, title), title);
    }
    if (key.empty() && form == Form::kLayers &&
        std::ranges::count(keys_of_layers(), usual_key(key_in(title))) != 0) {
      key = key_in(title);
    }
    if (key.empty() && !is_commentary(title)) unknown_.push_back(title);
    keys_.push_back(key);
  }
}

std::optional<ShapeColumns> ShapeColumns::of(const Words& cells) {
  constexpr std::size_t kMostColumns = 200;
  if (cells.size() < 2 || cells.size() > kMostColumns) return std::nullopt;
  if (ShapeColumns columns(Form::kConvolutions, cells); columns.has({"w", "h", "c", "n", "k"})) {
    return columns;
  }
  if (ShapeColumns columns(Form::kGemms, cells); columns.has({"m", "n", "k"})) return columns;
  const auto has_title = [&](const Words& keys) {
    return std::ranges::any_of(cells, [&](const std::string& title) {
      return std::ranges::count(keys, folded(key_in(title))) != 0;
    });
  };
  if (!has_title({"op", "type"}) || !has_title({"input", "inputshape"})) return std::nullopt;
  return ShapeColumns(Form::kLayers, cells);
}

void ShapeColumns::check() const {
  for (std::size_t i = 0; i < keys_.size(); ++i) {
    std::string letters = lower_case(titles_[i]);
    std::erase_if(letters, [](char c) { return c == ' ' || c == ',' || c == 'x'; });
    if (keys_[i].starts_with("input") && letters.find("hwc") != std::string::npos) {
      throw InputError(
          fmt::format("'{}' ends in channels, but a shape is read as N, C, H, W", titles_[i]));
    }
    if (keys_[i].empty() || std::ranges::count(keys_, keys_[i]) == 1) continue;
    throw InputError(fmt::format("two columns say what '{}' says", titles_[i]));
  }
  if (!unknown_.empty()) {
    const std::string hint =
        form_ == Form::kLayers ? suggestion(key_in(unknown_[0]), keys_of_layers()) : "";
    throw InputError(fmt::format("unknown column '{}'{} To have it ignored, put # before its title",
                                 unknown_[0], hint.empty() ? "." : hint));
  }
  if (form_ == Form::kConvolutions && !has({"f_h", "f_w"})) {
    throw InputError("a table of convolutions needs the filter's size, as f_w and f_h, or S and R");
  }
}

bool ShapeColumns::has(std::initializer_list<const char*> keys) const {
  return std::ranges::all_of(keys,
                             [&](const char* key) { return std::ranges::count(keys_, key) != 0; });
}

std::string ShapeColumns::usual_key(const std::string& key) const {
  return form_ == Form::kLayers ? respelled(key, keys_of_layers()) : key;
}

bool ShapeColumns::holds_text(const std::string& key) const {
  constexpr std::array kTexts{"name", "module", "module_type", "source_name", "type", "reason"};
  return std::ranges::count(kTexts, usual_key(key)) != 0;
}

bool ShapeColumns::holds_counts(const std::string& key) const {
  constexpr std::array kCounts{"channels", "in_channels", "groups", "calls", "top_k"};
  constexpr std::array kOthers{"dtype", "bias", "transpose_a", "transpose_b"};
  if (form_ == Form::kLayers) return std::ranges::count(kCounts, usual_key(key)) != 0;
  return !holds_text(key) && std::ranges::count(kOthers, key) == 0;
}

bool ShapeColumns::holds_shapes(const std::string& key) const {
  constexpr std::array kLists{"input", "kernel", "stride", "pad",   "output_pad", "dilation",
                              "axis",  "axes",   "shape",  "size",  "parts",      "begin",
                              "end",   "step",   "before", "after", "from",       "output"};
  return form_ == Form::kLayers && std::ranges::count(kLists, usual_key(key)) != 0;
}

Record ShapeColumns::layer_of(const Record& row) const {
  if (form_ == Form::kLayers) return row;
  Record layer = form_ == Form::kGemms ? gemm_of(row) : convolution_of(row);
  if (form_ == Form::kGemms && find_field(row, "name") == nullptr) {
    layer.emplace(layer.begin(), "name",
                  fmt::format("m{}_n{}_k{}", cell_of(row, "m").text(), cell_of(row, "n").text(),
                              cell_of(row, "k").text()));
  }
  for (const auto& [key, titles] : kTitlesOfAnyForm) {
    const Value* cell = find_field(row, key);
    if (cell != nullptr) layer.emplace(key == "name" ? layer.begin() : layer.end(), key, *cell);
  }
  return layer;
}

}  // namespace layer_bench
