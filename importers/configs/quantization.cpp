#include "importers/configs/quantization.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <regex>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench::configs {
namespace {

struct Scheme {
  std::string format;
  Value group_size = 0;
  bool has_zero_points = false;
  bool keeps_activations = false;
};

[[noreturn]] void refuse(const std::string& key, const Value& value) {
  throw InputError(
      fmt::format("its quantization_config has the {} {}, which is not modelled; without that "
                  "section, --weights gives the model a format",
                  key, value.is_unknown() ? "of no name" : "'" + value.text() + "'"));
}

Scheme integer_scheme(const char* key, const Value& bits, const Value& group_size) {
  if (bits != 4 && bits != 8) refuse(key, bits);
  return {"int" + bits.text(), group_size.as_number().value_or(0) > 0 ? group_size : "channel"};
}

Scheme scheme_of_weights(const Value& weights) {
  if (weights["type"] == "int") {
    Scheme scheme = integer_scheme("num_bits", weights["num_bits"], weights["group_size"]);
    scheme.has_zero_points = weights["symmetric"] == false;
    return scheme;
  }
  if (weights["num_bits"] == 4) return {weights["group_size"] == 16 ? "nvfp4" : "mxfp4"};
  if (weights["num_bits"] != 8) refuse("num_bits", weights["num_bits"]);
  if (weights["strategy"] == "block") return {"fp8", weights["block_structure"]};
  if (weights["strategy"] == "group" && weights["group_size"] == 32) return {"mxfp8"};
  if (weights["strategy"] != "tensor" && weights["strategy"] != "channel") {
    refuse("strategy", weights["strategy"]);
  }
  return {"fp8", weights["strategy"]};
}

Scheme compressed_tensors_scheme(const Value& config) {
  const Record& groups = config["config_groups"].fields();
  if (groups.size() != 1) refuse("number of config_groups", std::ssize(groups));
  const Value& group = groups[0].second;
  for (const std::string& target : texts_of(group["targets"])) {
    if (target != "Linear") refuse("target", target);
  }
  const Value& activations = group["input_activations"];
  if (activations["type"] == "int") {
    refuse("input_activations", "int" + activations["num_bits"].text());
  }
  Scheme scheme = scheme_of_weights(group["weights"]);
  scheme.keeps_activations = activations.is_unknown();
  return scheme;
}

Scheme scheme_of(const Value& config) {
  const std::string method = lower_case(config["quant_method"].text());
  if (method == "mxfp4" || method == "mxfp8") return {method};
  if (method == "fbgemm_fp8") return {"fp8", "channel"};
  if (method == "compressed-tensors") return compressed_tensors_scheme(config);
  if (method == "fp8") {
    const Value& block = config["weight_block_size"];
    return {"fp8", block.is_unknown() ? "tensor" : block};
  }
  if (method == "gptq" || method == "awq") {
    Scheme scheme = integer_scheme("bits", config["bits"], config["group_size"]);
    scheme.has_zero_points =
        method == "awq" ? config["zero_point"] != false : config["sym"] == false;
    return scheme;
  }
  // MLX names no method, and nor do the files that GPTQ and ModelOpt write beside a config.
  if (config["quant_method"].is_unknown() && !config["bits"].is_unknown()) {
    if (config["mode"] == "mxfp4") return {"mxfp4"};
    Scheme scheme = integer_scheme("bits", config["bits"], config["group_size"]);
    scheme.has_zero_points = config["sym"] != true;
    return scheme;
  }
  if (method != "modelopt" && config["quant_algo"].is_unknown()) {
    refuse("quant_method", config["quant_method"]);
  }
  const std::string algorithm = lower_case(config["quant_algo"].text());
  if (algorithm != "fp8" && algorithm != "nvfp4" && algorithm != "mxfp8") {
    refuse("quant_algo", config["quant_algo"]);
  }
  return {algorithm};
}

// The products that one parameter gives a format, by transformers' names within a decoder layer.
// Routers, norms, embeddings and the head always keep the model's dtype.
struct Group {
  const char* param;
  const char* owner;
  std::vector<std::string> products;
};

const std::vector<Group>& groups() {
  static const std::vector<std::string> of_mlp{"gate_proj", "up_proj", "down_proj"};
  static const std::vector<Group> all{
      {"attention_weights", "self_attn", {"q_proj", "k_proj", "v_proj", "o_proj"}},
      {"mlp_weights", "mlp", of_mlp},
      {"shared_weights", "mlp.shared_experts", of_mlp},
      {"expert_weights", "mlp.experts.0", of_mlp}};
  return all;
}

// A pattern is a regular expression after "re:", a glob, or some whole parts of a module's name.
std::function<bool(const std::string&)> matcher_of(const char* key, const std::string& entry) {
  constexpr std::size_t kLongest = 500;  // matching recurses
  if (entry.size() > kLongest) refuse(fmt::format("entry of {}", key), entry);
  if (entry.starts_with("re:")) {
    try {
      return [pattern = std::regex(entry.substr(3))](const std::string& name) {
        return std::regex_search(name, pattern, std::regex_constants::match_continuous);
      };
    } catch (const std::regex_error&) {
      refuse(fmt::format("entry of {}", key), entry);
    }
  }
  return [glob = "*." + replace_all(entry, "language_model.", "") + ".*"](const std::string& name) {
    return fnmatch(glob.c_str(), ("." + name + ".").c_str(), 0) == 0;
  };
}

// Whether the config leaves all of the group's products wide. It must do so for all or for none.
bool is_exempt(const Group& group, const Value& config, std::int64_t layers) {
  std::vector<std::string> others;
  for (std::int64_t layer = 0; layer < layers; ++layer) {
    for (const std::string& product : group.products) {
      others.push_back(fmt::format("model.layers.{}.{}.{}", layer, group.owner, product));
    }
  }
  std::optional<std::pair<std::string, std::string>> first;  // key and entry
  for (const char* key :
       {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules"}) {
    for (const std::string& entry : texts_of(config[key])) {
      if (std::erase_if(others, matcher_of(key, entry)) > 0 && !first) first = {key, entry};
    }
  }
  if (first && !others.empty()) refuse("entry of " + first->first, first->second);
  return first.has_value();
}

}  // namespace

Quantization read_quantization(const Value& config, std::int64_t layers) {
  constexpr std::int64_t kMostLayers = 1000;  // whose names are tried
  for (const char* key : {"kv_cache_scheme", "kv_cache_quant_algo", "sparsity_config", "dynamic",
                          "modules_in_block_to_quantize"}) {
    const Value& value = config[key];
    if (!value.fields().empty() || !value.items().empty() || value.as<std::string>() != nullptr) {
      refuse(key, value);
    }
  }
  if (config["lm_head"] == true) refuse("lm_head", true);
  const Scheme scheme = scheme_of(config);
  Quantization result{.params = {{"group_size", scheme.group_size}}};
  for (const Group& group : groups()) {
    const bool is_wide = is_exempt(group, config, std::min(layers, kMostLayers));
    result.params.emplace_back(group.param, is_wide ? "native" : scheme.format);
  }
  if (scheme.has_zero_points) result.remarks.emplace_back("The weights' zero points are left out.");
  if (scheme.keeps_activations && (scheme.format.ends_with("fp8") || scheme.format == "nvfp4")) {
    result.remarks.push_back(
        "The config keeps its activations wide, but a GPU that multiplies in " + scheme.format +
        " rounds them here.");
  }
  return result;
}

}  // namespace layer_bench::configs
