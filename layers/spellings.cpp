#include "layers/spellings.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "layers/ops/op_table.h"
#include "support/text.h"

namespace layer_bench {
namespace {

// Ours, and then the others' without case or separators. One of theirs may stand for several.
// An op's synonyms are in its OpKind.
constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    // Keys
    {"channels",
     "outchannels outputchannels outfeatures filters numfilters units numoutput hiddensize"},
    {"in_channels", "inputchannels infeatures numfeatures inputsize"},
    {"kernel", "kernelsize kernelshape poolsize ksize"},
    {"stride", "strides"},
    {"pad", "padding pads"},
    {"output_pad", "outputpadding"},
    {"dilation", "dilations dilationrate"},
    {"groups", "group numgroups"},
    {"bias", "usebias biasterm"},
    {"ceil", "ceilmode"},
    {"count_pad", "countincludepad"},
    {"epsilon", "eps"},
    {"axis", "dim dims axes"},
    {"axes", "dims perm"},
    {"keep", "keepdim keepdims"},
    {"slope", "negativeslope"},
    {"scale", "scalefactor"},
    {"shift", "shifts"},
    {"repeats", "reps multiples"},
    {"causal", "iscausal"},
    {"input", "inputshape"},
    {"batch", "batchsize"},
    {"dtype", "datatype precision"},
    {"layout", "memoryformat"},
    // Values
    {"fp32", "float32 float f32 single"},
    {"tf32", "tensorfloat32"},
    {"fp16", "float16 half f16"},
    {"bf16", "bfloat16"},
    {"fp64", "float64 double f64"},
    {"fp8", "e4m3 fp8e4m3 float8e4m3fn"},
    {"int8", "s8 i8 qint8"},
    {"int32", "s32 i32 int"},
    {"int64", "s64 i64 long"},
    {"nchw", "channelsfirst contiguousformat"},
    {"nhwc", "channelslast"},
    {"same", "sameupper"},
    {"linear", "bilinear trilinear"},
    {"edge", "replicate"},
    {"wrap", "circular"},
});

}  // namespace

std::string folded(const std::string& word) {
  std::string bare = lower_case(word);
  for (const std::string_view prefix :
       {"torch.", "tf.", "nn.", "functional.", "f.", "np.", "keras.", "layers."}) {
    if (bare.starts_with(prefix)) bare.erase(0, prefix.size());
  }
  std::erase_if(bare, [](char c) { return c == '_' || c == '-'; });
  return bare;
}

std::string respelled(const std::string& word, const std::vector<std::string>& choices) {
  const auto is_choice = [&](std::string_view name) {
    return std::ranges::find(choices, name) != choices.end();
  };
  if (is_choice(word)) return word;
  // NumPy's are Python's own types.
  const std::string bare = folded(word) + (word == "np.float" || word == "np.int" ? "64" : "");
  if (const auto same = std::ranges::find(choices, bare, folded); same != choices.end()) {
    return *same;
  }
  const auto stands_for = [&](std::string_view ours, std::string_view theirs) {
    return is_choice(ours) && std::ranges::count(parts_of(theirs, ' '), bare) != 0;
  };
  for (const OpKind& kind : op_kinds()) {
    if (stands_for(kind.name, kind.names.synonyms)) return kind.name;
  }
  for (const auto& [ours, theirs] : kSynonyms) {
    if (stands_for(ours, theirs)) return std::string(ours);
  }
  return word;
}

int dimensions_named_by(const std::string& word) {
  const std::string bare = lower_case(word);
  for (const int count : {1, 2, 3}) {
    const std::string suffix = std::to_string(count) + "d";
    if (bare.size() > 2 && (bare.ends_with(suffix) || bare.ends_with(suffix + "transpose"))) {
      return count;
    }
  }
  return 0;
}

}  // namespace layer_bench
