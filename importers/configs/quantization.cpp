#include "importers/configs/quantization.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "support/errors.h"
#include "support/text.h"

namespace layer_bench::configs {
namespace {

struct Scheme {
  std::string format;
  Value group_size = 0;
  bool has_zero_points = false;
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

Scheme compressed_tensors_scheme(const Value& config) {
  const Record& groups = config["config_groups"].fields();
  if (groups.size() != 1) refuse("number of config_groups", std::ssize(groups));
  const Value& weights = groups[0].second["weights"];
  const Value& activations = groups[0].second["input_activations"];
  if (activations["type"] == "int")
    refuse("input_activations", "int" + activations["num_bits"].text());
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
  if (method != "modelopt") refuse("quant_method", config["quant_method"]);
  const std::string algorithm = lower_case(config["quant_algo"].text());
  if (algorithm != "fp8" && algorithm != "nvfp4" && algorithm != "mxfp8") {
    refuse("quant_algo", config["quant_algo"]);
  }
  return {algorithm};
}

// Leaves the products that a pattern of modules names in the model's own dtype. Routers, norms,
// embeddings and the head always are, and other towers are no part of the network.
void exempt(const char* key, const std::string& modules, Record& params) {
  static const std::regex never_quantized(
      R"(lm_head|embed|norm|router|gate(\W|$)|vision|visual|projector|audio|mtp|bias$)");
  static const std::regex whole_attention(R"(^\D*(self_attn|attention)\W*$)");
  constexpr std::size_t kLongest = 500;  // matching recurses
  if (modules.size() > kLongest) refuse(key, modules);
  if (std::regex_search(modules, never_quantized)) return;
  if (!std::regex_match(modules, whole_attention)) refuse(fmt::format("entry of {}", key), modules);
  set_field(params, "attention_weights", "native");
}

}  // namespace

Quantization read_quantization(const Value& config) {
  for (const char* key : {"kv_cache_scheme", "kv_cache_quant_algo", "sparsity_config", "dynamic"}) {
    const Value& value = config[key];
    if (!value.fields().empty() || value.as<std::string>() != nullptr) refuse(key, value);
  }
  if (config["lm_head"] == true) refuse("lm_head", true);
  const Scheme scheme = scheme_of(config);
  Quantization result{.params = {{"attention_weights", scheme.format},
                                 {"mlp_weights", scheme.format},
                                 {"expert_weights", scheme.format},
                                 {"group_size", scheme.group_size}}};
  for (const char* key :
       {"modules_to_not_convert", "ignore", "ignored_layers", "exclude_modules"}) {
    for (const std::string& modules : texts_of(config[key])) exempt(key, modules, result.params);
  }
  if (scheme.has_zero_points) result.remarks.emplace_back("The weights' zero points are left out.");
  return result;
}

}  // namespace layer_bench::configs
