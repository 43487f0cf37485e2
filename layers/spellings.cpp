#include "layers/spellings.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "support/text.h"

namespace layer_bench {
namespace {

// Ours, and then the others' without case or separators. One of theirs may stand for several.
constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    // Ops
    {"conv", "convolution"},
    {"conv_transpose",
     "deconv deconvolution transposedconv conv1dtranspose conv2dtranspose conv3dtranspose"},
    {"dense", "linear fc fullyconnected innerproduct"},
    {"mul", "multiply"},
    {"sub", "subtract"},
    {"matmul", "bmm batchmatmul"},
    {"attention", "sdpa scaleddotproductattention"},
    {"max_pool", "maxpooling"},
    {"avg_pool", "averagepool averagepooling avgpooling"},
    {"batchnorm", "bn batchnormalization"},
    {"layer_norm", "layernormalization"},
    {"group_norm", "groupnormalization"},
    {"instance_norm", "instancenormalization"},
    {"lrn", "localresponsenorm"},
    {"silu", "swish"},
    {"clip", "clamp"},
    {"concat", "cat concatenate"},
    {"transpose", "permute"},
    {"reshape", "view"},
    {"resize", "interpolate"},
    {"upsample", "upsampling"},
    // Keys
    {"channels", "outchannels outputchannels outfeatures filters numfilters units numoutput"},
    {"in_channels", "inputchannels infeatures numfeatures"},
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
  for (const auto& [ours, theirs] : kSynonyms) {
    if (is_choice(ours) && std::ranges::count(parts_of(theirs, ' '), bare) != 0) {
      return std::string(ours);
    }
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
