#include "importers/configs/model_config.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "importers/configs/family.h"
#include "importers/configs/quantization.h"
#include "importers/file_kind.h"
#include "layers/spellings.h"
#include "support/json.h"
#include "support/text_file.h"

namespace layer_bench::configs {
namespace {

namespace fs = std::filesystem;

// A config.json has its folder's name. Hugging Face's cache has models--OWNER--NAME/snapshots/HASH.
std::string name_of_model(const std::string& path) {
  if (stem_of(path) != "config") return stem_of(path);
  const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
  if (folder.parent_path().filename() != "snapshots") return folder.filename();
  const std::string entry = folder.parent_path().parent_path().filename();
  return entry.substr(entry.rfind("--") == std::string::npos ? 0 : entry.rfind("--") + 2);
}

// Null means "none", unless the default follows from other sizes or is a word. A list counts.
Value value_for(const std::string& key, const Value* given, const Value& fallback) {
  const std::string usual = fallback.text();
  const bool is_flag = usual == "true" || usual == "false";
  const bool is_word = !fallback.is_unknown() && !is_flag && usual.find('$') == std::string::npos &&
                       !number_in<double>(usual);
  if (given == nullptr || given->is_unknown()) {
    if (fallback.is_unknown()) throw InputError("it lacks the key '" + key + "'");
    if (given == nullptr || is_word || usual.find('$') != std::string::npos) return fallback;
    return is_flag ? Value(false) : Value(0);
  }
  if (given->as<List>() != nullptr && usual == "0") return std::ssize(given->items());
  const auto expect = [&](bool holds, const char* kind) {
    if (holds) return;
    throw InputError(fmt::format("'{}' must be {}, not '{}'", key, kind, given->text()));
  };
  if (is_word) {
    expect(given->as<std::string>() != nullptr, "a word");
    return as_literal(given->text());
  }
  if (is_flag) {
    expect(given->as<bool>() != nullptr, "true or false");
    return *given;
  }
  // Some tools write 4096 as 4096.0, or in quotes.
  const double number = number_in<double>(given->text()).value_or(-1);
  const bool is_whole = number == std::floor(number) && std::abs(number) < 0x1p53;
  if (fallback.is_unknown()) expect(is_whole && number > 0, "a whole number above 0");
  expect(number >= 0 && std::isfinite(number), "a number from 0 up");
  return is_whole ? Value(std::llround(number)) : Value(number);
}

// Each type of layer but the usual one has a parameter for its count. As a share of the layers,
// that follows a --set of their number.
void count_layer_types(const Value& list, Record& params) {
  if (!list.is_unknown() && list.as<List>() == nullptr) {
    throw InputError("'layer_types' must be a list");
  }
  const std::vector<std::string> types = texts_of(list);
  for (const std::string& type : types) {
    if (type == "full_attention" || find_field(params, type + "_layers") != nullptr) continue;
    throw InputError("its layer_types have '" + type + "', which is not modelled");
  }
  for (auto& [key, value] : params) {
    if (types.empty() || !key.ends_with("_attention_layers")) continue;
    value = fmt::format("$num_hidden_layers * {} / {}",
                        std::ranges::count(types, key.substr(0, key.rfind('_'))), types.size());
  }
}

// A classifier or an embedding model has another head.
void expect_generator(const std::vector<std::string>& architectures) {
  const auto generates = [](const std::string& name) {
    return name.ends_with("CausalLM") || name.ends_with("Generation") ||
           name.ends_with("LMHeadModel");
  };
  if (architectures.empty() || std::ranges::any_of(architectures, generates)) return;
  throw InputError(fmt::format(
      "its architecture {} is not modelled; without the key 'architectures', it is taken to "
      "generate text",
      architectures.front()));
}

class ConfigReader {
 public:
  ConfigReader(const std::string& path, Value file) : path_(path), file_(std::move(file)) {}

  ImportedNetwork read(const NetworkSettings& defaults) && {
    Family family = find_family();
    expect_generator(texts_of(file_["architectures"]));
    for (auto& [key, value] : family.params) {
      if (family.config_keys.contains(key)) value = value_for(key, find(key), value);
    }
    count_layer_types(model_["layer_types"], family.params);
    Record changes = defaults.params;
    if (const Value scheme = find_quantization(); !scheme.is_unknown()) {
      const auto* layers = model_["num_hidden_layers"].as<std::int64_t>();
      const Quantization quantization = read_quantization(scheme, layers == nullptr ? 1 : *layers);
      append(changes, quantization.params);
      for (const std::string& remark : quantization.remarks) add_remark(remark);
    }
    for (auto& [key, value] : family.params) {
      if (const Value* changed = find_field(changes, key)) value = *changed;
    }
    ImportedNetwork network{
        .name = usable_name(name_of_model(path_)),
        .origin = path_,
        .comment = fmt::format("The layers of {}, of the family {}.",
                               fs::path(path_).filename().string(), model_["model_type"].text()),
        .sizes = field_names(family.params)};
    network.sizes.emplace_back("batch");
    network.header = dtype_fields();
    if (defaults.batch) network.header.emplace_back("batch", *defaults.batch);
    network.header.emplace_back("params", family.ordered_params());
    for (const Value& layer : value_of(family.rest, "layers").items()) {
      network.entries.push_back({.keys = layer.fields(), .place = path_});
    }
    set_field(family.rest, "layers", {});
    std::ranges::copy(value_of(family.rest, "remarks").items(), std::back_inserter(remarks_));
    for (const auto& [key, value] : family.rest) {
      if (key != "remarks") network.header.emplace_back(key, value);
    }
    if (!remarks_.empty()) network.header.emplace_back("remarks", remarks_);
    return network;
  }

 private:
  // A model that takes images too has its language model under `text_config`.
  Family find_family() {
    const fs::path folder = fs::path(path_).parent_path();
    for (const Value& part : {file_, file_["text_config"]}) {
      if (std::optional<Family> family = Family::find(part["model_type"].text(), folder)) {
        if (part != file_) {
          add_remark("This is only the language model of " + file_["model_type"].text() + ".");
        }
        model_ = part;
        return *family;
      }
    }
    throw InputError(fmt::format(
        "the family '{}' is not modelled; those that are: {}. A YAML file of its name beside the "
        "config adds one, and any model can come as an ONNX export or a PyTorch trace",
        file_["model_type"].text(), join(family_names(), ", ")));
  }

  const Value* find(const std::string& key) const {
    for (const Value* owner : {&model_, &model_["rope_parameters"], &file_}) {
      if (const Value* value = find_field(owner->fields(), key)) return value;
    }
    return nullptr;
  }

  // Some tools have a name of their own for the section, or write it in a file beside the config.
  Value find_quantization() const {
    for (const char* key : {"quantization_config", "compression_config", "quantization"}) {
      const Value* section = find(key);
      if (section != nullptr && !section->is_unknown()) return *section;
    }
    for (const char* name : {"hf_quant_config.json", "quantize_config.json"}) {
      const fs::path file = fs::path(path_).replace_filename(name);
      if (stem_of(path_) != "config" || !fs::is_regular_file(file)) continue;
      const Value contents = read_json(read_text_file(file), file).value;
      return contents["quantization"].is_unknown() ? contents : contents["quantization"];
    }
    return {};
  }

  Record dtype_fields() const {
    for (const Value* owner : {&model_, &file_}) {
      for (const char* key : {"dtype", "torch_dtype"}) {
        const Value& dtype = (*owner)[key];
        if (!dtype.is_unknown()) {
          return {{"dtype", name_of(parse_enum<DType>(respelled<DType>(dtype.text())))}};
        }
      }
    }
    return {{"dtype", "bf16"}, {"assumed", Record{{"dtype", "bf16"}}}};
  }

  void add_remark(const std::string& text) {
    remarks_.emplace_back(Record{{"text", as_literal(text)}});
  }

  const std::string& path_;
  Value file_;
  Value model_;
  List remarks_;
};

}  // namespace

bool starts_as_config(std::string_view head) {
  const auto has = [&](const char* key) { return head.find(key) != std::string_view::npos; };
  return has("{") && has("\"model_type\"") && !has("layers:") && !has("\"benchmarks\"") &&
         !has("\"op\"");
}

ImportedNetwork read_model_config(const std::string& path, const NetworkSettings& defaults) {
  // Python writes Infinity and NaN, as Google Benchmark does.
  const ParsedJson parsed = read_run_json(read_text_file(path), path);
  if (parsed.was_cut_off) throw InputError(path + ": the file ends before its JSON does");
  try {
    return ConfigReader(path, parsed.value).read(defaults);
  } catch (const yaml::LocatedError&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(path + ": " + error.what());
  }
}

}  // namespace layer_bench::configs
