#include "layers/yaml/frameworks.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <regex>

#include "layers/ops/op_table.h"
#include "layers/spellings.h"
#include "support/text.h"

namespace layer_bench::yaml {

enum class Framework : std::uint8_t {
  kTorchModule,
  kTorchFunction,
  kOnnx,
  kCaffe,
  kKeras,
  kTensorFlow,
  kNumPy,
  kKerasOrOnnx,
  kNumPyOrKeras
};

// Where a framework's op differs from ours. All that is not listed has the same defaults there.
struct Dialect::Meaning {
  Framework framework;
  std::string_view names;     // a pattern for the folded op
  std::string_view defaults;  // in our words; ~ makes the key required
  std::string_view refusal;
};

namespace {

using enum Framework;

// The patterns are for the op as it was typed, and the keys as folded() gives them.
struct Evidence {
  Framework framework;
  std::string_view prefix;
  std::string_view name;
  std::string_view keys;  // these count only if the framework has an op of that name
};

// Where the words of two are mixed, the first wins.
constexpr auto kEvidence = std::to_array<Evidence>({
    {kTorchFunction, R"((f|(torch\.)?(nn\.)?functional|torch)\.[^.]*)", "cat|avg_pool[123]d", ""},
    {kTorchModule, R"((torch\.)?nn\.[^.]*)", "[A-Z][A-Za-z]*[123]d|Linear",
     "outchannels outfeatures infeatures numfeatures affine hiddensize"},
    {kOnnx, "", "AveragePool", "kernelshape pads dilations"},
    {kCaffe, "", "InnerProduct", "numoutput biasterm"},
    {kKeras, R"((.*\.)?(keras|layers)\..*)", "[A-Z][a-z][A-Za-z]*[123]D(Transpose)?|Concatenate",
     "filters units poolsize usebias dilationrate dataformat"},
    {kTensorFlow, R"(tf\..*)", "", "ksize"},
    {kNumPy, R"(np\..*)", "", ""},
    {kKerasOrOnnx, "", "(Batch|Group|Layer)Normalization", ""},
    {kNumPyOrKeras, "", "concatenate", ""},
});

constexpr std::string_view kSoftmaxes = "(log)?softmax";

constexpr auto kMeanings = std::to_array<Dialect::Meaning>({
    {kTorchModule, "conv(transpose)?[123]d|linear", "bias: true", ""},
    {kTorchModule, "avgpool[123]d", "count_pad: true", ""},
    {kTorchModule, "rmsnorm", "epsilon: 1.1920929e-7", ""},
    {kTorchModule, "softmax2d", "axis: -3", ""},
    {kTorchModule, kSoftmaxes, "", ""},
    {kTorchModule, "lstm|gru", "batch_first: false", ""},
    {kTorchModule, "instancenorm[123]d", "",
     "it has no scale or bias, and ours has both; give affine: true, or write instance_norm"},
    {kTorchFunction, "avgpool[123]d", "count_pad: true", ""},
    {kTorchFunction, "rmsnorm", "epsilon: 1.1920929e-7", ""},
    {kTorchFunction, "cat|concat|concatenate|split", "axis: 0", ""},
    {kTorchFunction, kSoftmaxes, "", ""},
    {kTorchFunction, "argm(ax|in)|logsumexp", "{axis: ~, keep: false}", ""},
    {kTorchFunction, "transpose", "",
     "it swaps two dimensions; write transpose, with the new order of them all as its axes"},
    {kTorchFunction, "gather", "",
     "it picks single elements; write gather_elements, or gather for whole slices"},
    {kTorchFunction, "equal", "", "it gives one flag; write equal to compare each element"},
    {kOnnx, "maxpool|averagepool", "stride: 1", ""},
    {kCaffe, "convolution|deconvolution|innerproduct", "bias: true", ""},
    {kKeras, "conv(olution)?[123]d(transpose)?|dense", "bias: true", ""},
    {kKeras, "(max|average|avg)pool(ing)?[123]d", "kernel: 2", ""},
    {kKeras, "upsampling[123]d", "scale: 2", ""},
    {kKeras, "(batch|layer)normalization", "epsilon: 1e-3", ""},
    {kKeras, "groupnormalization", "{groups: 32, epsilon: 1e-3}", ""},
    {kKeras, "leakyrelu", "slope: 0.3", ""},
    {kKeras, "permute", "",
     "it leaves out the batch; write transpose, with the new order of all dimensions as its axes"},
    {kKeras, "reshape", "", "it leaves out the batch; write reshape, with the whole shape"},
    {kKeras, "attention", "",
     "it is Luong's, with no heads; write attention, with queries, keys and values"},
    {kTensorFlow, "(max|avg)pool([123]d)?", "stride: ~", ""},
    {kTensorFlow, "reduce(sum|mean|max|min|prod|logsumexp)", "keep: false", ""},
    {kTensorFlow, "argm(ax|in)", "{axis: 0, keep: false}", ""},
    {kTensorFlow, "cum(sum|prod)", "axis: 0", ""},
    {kTensorFlow, "concat", "axis: ~", ""},
    {kTensorFlow, "split", "axis: 0", ""},
    {kTensorFlow, "leakyrelu", "slope: 0.2", ""},
    {kTensorFlow, "l2normalize", "{axis: ~, epsilon: 1e-12}", ""},
    {kTensorFlow, "lrn", "", "it has a radius, and does not divide alpha by the size; write lrn"},
    {kNumPy, "concat|concatenate|split", "axis: 0", ""},
    {kNumPy, "argm(ax|in)", "{axis: ~, keep: false}", ""},
    {kNumPy, "cum(sum|prod)", "axis: ~", ""},
    {kNumPy, "max|min", "",
     "it reduces; write reduce_max or reduce_min, or max or min for two inputs"},
    {kNumPyOrKeras, "concatenate", "axis: ~", ""},
});

bool fits(const std::string& word, std::string_view pattern) {
  // A sweep reads its network again for each variant, and compiling a pattern is slow.
  thread_local std::map<std::string_view, std::regex> compiled;
  return std::regex_match(
      word, compiled.try_emplace(pattern, pattern.begin(), pattern.end()).first->second);
}

const Dialect::Meaning* meaning_in(Framework framework, const std::string& op) {
  const std::string name = folded(op);
  const auto* const found = std::ranges::find_if(kMeanings, [&](const Dialect::Meaning& meaning) {
    return meaning.framework == framework && fits(name, meaning.names);
  });
  return found == kMeanings.end() ? nullptr : found;
}

const Node* key_among(const Node& entry, std::string_view keys) {
  const std::vector<std::string> words = parts_of(keys, ' ');
  const auto found = std::ranges::find_if(entry.children, [&](const Node& key) {
    return std::ranges::count(words, folded(key.key)) != 0;
  });
  return found == entry.children.end() ? nullptr : &*found;
}

std::optional<Framework> framework_of(const Node& entry, const std::string& op) {
  constexpr std::size_t kLongestName = 100;  // std::regex recurses for each letter
  if (op.size() > kLongestName) return std::nullopt;
  if (op.find('.') != std::string::npos) {
    for (const Evidence& each : kEvidence) {
      if (!fits(lower_case(op), each.prefix)) continue;
      return each.framework == kTorchFunction && fits(op, R"(.*\.([A-Z][a-z].*|LSTM|GRU))")
                 ? kTorchModule
                 : each.framework;
    }
  }
  // Of our own names, only one that is written as a class's, as Dense is, may be another's too.
  if (std::ranges::count(op_names(), lower_case(op)) != 0 && !fits(op, "[A-Z][a-z]+|LSTM|GRU")) {
    return std::nullopt;
  }
  for (const Evidence& each : kEvidence) {
    const bool is_named = fits(op, each.name);
    // Both frameworks know that name, but only Keras this key.
    if (is_named && each.framework == kKerasOrOnnx && key_among(entry, "inputshape") != nullptr) {
      return kKeras;
    }
    if (is_named) return each.framework;
    if (key_among(entry, each.keys) != nullptr && meaning_in(each.framework, op) != nullptr) {
      return each.framework;
    }
  }
  return std::nullopt;
}

// Gives its value in lower case; empty if the entry lacks it.
std::string take_key(Node& entry, std::string_view key) {
  const Node* found = key_among(entry, key);
  if (found == nullptr) return "";
  std::string value = folded(found->scalar());
  entry.children.erase(entry.children.begin() + (found - entry.children.data()));
  return value;
}

std::string convention_of_keras(Node& entry) {
  const std::string format = take_key(entry, "dataformat");
  if (format.empty()) {
    const bool has_only_the_name =
        entry.at("op").text.find('.') == std::string::npos &&
        key_among(entry, "filters units poolsize usebias dilationrate ksize inputshape") == nullptr;
    return has_only_the_name ? kLikelyChannelsLast : kChannelsLast;
  }
  if (fits(format, "channelslast|nd?h?wc")) return kStatedChannelsLast;
  if (fits(format, "channelsfirst|ncd?h?w")) return "";
  entry.fail("'data_format' must be channels_last or channels_first");
}

}  // namespace

Dialect::Dialect(Node& entry) {
  const std::string op = entry.at("op").scalar();
  const std::optional<Framework> framework = framework_of(entry, op);
  if (!framework) return;
  meaning_ = meaning_in(*framework, op);
  if (framework == kKeras || framework == kTensorFlow) convention_ = convention_of_keras(entry);
  may_lack_batch_ = framework == kKeras && key_among(entry, "inputshape") != nullptr;
  if (framework == kKerasOrOnnx) convention_ = kEitherOrder;
  if (meaning_ == nullptr) return;
  if (meaning_->names == kSoftmaxes) convention_ = kImplicitSoftmaxAxis;
  const bool is_affine = meaning_->names.starts_with("instancenorm") &&
                         fits(take_key(entry, "affine"), "true|yes|on|1");
  if (meaning_->refusal.empty() || is_affine) return;
  entry.at("op").fail(
      fmt::format("{} is not our {}: {}", op, find_op_kind(op).name, meaning_->refusal));
}

void Dialect::complete(Node& entry) const {
  const auto add = [&](const char* key, const std::string& text) {
    entry.children.push_back(
        {.kind = Node::Kind::kScalar, .place = entry.place, .key = key, .text = text});
  };
  if (!convention_.empty()) add(kConventionKey, convention_);
  if (may_lack_batch_) add(kInputShapeKey, "");
  // A global pool takes none of a window's keys.
  if (meaning_ == nullptr || entry.find("global") != nullptr) return;
  for (Node fallback : parse(std::string(meaning_->defaults), "").children) {
    if (entry.find(fallback.key) != nullptr) continue;
    if (fallback.kind == Node::Kind::kEmpty) {
      entry.fail(fmt::format("{} needs its '{}', since the frameworks do not default to ours",
                             entry.at("op").text, fallback.key));
    }
    fallback.place = entry.place;
    entry.children.push_back(std::move(fallback));
  }
}

}  // namespace layer_bench::yaml
