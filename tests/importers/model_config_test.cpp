#include <fmt/format.h>

#include "importers/configs/family.h"
#include "support/text.h"
#include "tests/support/checks.h"
#include "tests/support/json.h"
#include "tests/support/reports.h"
#include "tests/support/sample_layers.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

constexpr auto kSizes = R"("vocab_size": 100, "hidden_size": 64, "intermediate_size": 128,
    "num_hidden_layers": 4, "num_attention_heads": 4, "num_key_value_heads": 2)";

class ModelConfig : public ::testing::Test {
 protected:
  void write(const std::string& family, const std::string& more = "",
             const std::string& path = "m.json") const {
    scratch.write(path, fmt::format(R"({{"model_type": "{}", {}{}{}}})", family, kSizes,
                                    more.empty() ? "" : ", ", more));
  }
  Value described(const std::string& arguments = "m.json") const {
    const Finished done = scratch.run("layer_bench describe --format json " + arguments);
    if (done.status != 0) throw std::runtime_error(done.err);
    return parse_json(done.out);
  }
  Value layer(const std::string& name, const std::string& arguments = "m.json") const {
    for (const Value& row : list_at(described(arguments), "rows")) {
      if (row["name"] == name) return row;
    }
    return {};
  }
  std::string refusal(const std::string& arguments = "m.json") const {
    const Finished done = scratch.run("layer_bench describe " + arguments);
    EXPECT_EQ(done.status, 2) << done.out;
    return done.err;
  }

  Scratch scratch;
};

// scripts/check_configs.py wrote the configs, and transformers' counts beside them.
TEST_F(ModelConfig, EachFamilyHasTheParametersAndMacsOfTransformers) {
  Strings families;
  for (const std::string& line : split(read_file(sample_model_file("counts.csv")))) {
    const Strings cells = split(line, ',');
    if (cells[0] == "family") continue;
    families.push_back(cells[0]);
    const std::string model = shell_command({sample_model_file(cells[0] + ".json")}) +
                              " --batch 2 --set length=24" +
                              (cells[0].starts_with("deepseek") ? " --set absorb=false" : "");
    const Value prefill = described(model);
    EXPECT_EQ(at(prefill, "totals.params").text(), cells[1]) << line;
    EXPECT_EQ(at(prefill, "totals.macs").text(), cells[2]) << line;
    EXPECT_EQ(at(described(model + " --set phase=decode"), "totals.macs").text(), cells[3]) << line;
  }
  std::ranges::sort(families);
  EXPECT_EQ(families, configs::family_names());
}

TEST_F(ModelConfig, PublishedModelsHaveTheirParameters) {
  const char* corpus = std::getenv("LAYER_BENCH_CORPUS");  // NOLINT(concurrency-mt-unsafe)
  if (corpus == nullptr) GTEST_SKIP() << "LAYER_BENCH_CORPUS is not set";
  const auto file = [&](const char* name) {
    return shell_command({fmt::format("{}/corpus/model_configs/{}.json", corpus, name)});
  };
  for (const auto& [name, params] : std::vector<std::pair<const char*, std::int64_t>>{
           {"Meta-Llama-3.1-8B", 8'030'261'248},
           {"Qwen2.5-7B-Instruct", 7'615'616'512},
           {"Qwen3-0.6B", 596'049'920},
           {"Qwen3-30B-A3B", 30'532'122'624},
           {"Mistral-Nemo-Instruct-2407", 12'247'782'400},
           {"Mixtral-8x7B-v0.1", 46'702'792'704},
           {"DeepSeek-V2-Lite", 15'706'484'224},
           {"DeepSeek-V3", 671'026'404'352},
           {"gpt-oss-20b", 20'914'757'184}}) {
    for (const char* phase : {" --set phase=prefill", " --set phase=decode"}) {
      EXPECT_EQ(at(described(file(name) + phase), "totals.params"), params) << name << phase;
    }
  }
  EXPECT_TRUE(contains(refusal(file("Qwen3.5-27B")), "'qwen3_5' is not modelled"));
}

TEST_F(ModelConfig, HasAnEnginesLayersAndTheConfigsDtype) {
  write("llama", R"("torch_dtype": "float16")", "tiny/config.json");
  EXPECT_EQ(layer("attention.qkv", "tiny")["calls"], 4);
  EXPECT_EQ(layer("attention.qkv", "tiny")["macs"], 512 * 64 * 128);
  EXPECT_EQ(layer("head.logits", "tiny/config.json")["macs"], 64 * 100);
  EXPECT_TRUE(contains(scratch.run("layer_bench --network tiny --benchmark_list_tests").out,
                       "dense/tiny/mlp.gate_up/fp16/"));
}

TEST_F(ModelConfig, ImportWritesANetworkThatStandsAlone) {
  write("mixtral");
  ASSERT_EQ(scratch.run("layer_bench import m.json -o net.yaml").status, 0);
  for (const char* options : {"", " --set phase=decode --set length=9 --batch 3"}) {
    EXPECT_EQ(described(std::string("net.yaml") + options)["rows"],
              described(std::string("m.json") + options)["rows"]);
  }
}

TEST_F(ModelConfig, AUsersFamilyLiesBesideTheConfig) {
  write("mine", R"("widening": 3)");
  EXPECT_TRUE(contains(refusal(), "the family 'mine' is not modelled"));
  scratch.write("mine.yaml",
                "extends: llama\nconfig: {widening: ~}\n"
                "params: {intermediate_size: $widening * $hidden_size}\n");
  EXPECT_EQ(layer("mlp.down")["params"], 3 * 64 * 64);
}

TEST_F(ModelConfig, AQuantizationConfigGivesTheWeightsAndTheOptionReplacesThem) {
  write("llama", R"("quantization_config": {"quant_method": "gptq", "bits": 4, "group_size": 32})");
  EXPECT_EQ(at(layer("mlp.down"), "attributes.weights"), "int4");
  EXPECT_EQ(at(layer("mlp.down"), "attributes.group_size"), 32);
  EXPECT_EQ(at(layer("mlp.down", "m.json --weights fp8"), "attributes.weights"), "fp8");
  EXPECT_EQ(at(layer("mlp.down", "m.json --weights none"), "attributes.weights"), Value());
  EXPECT_EQ(at(layer("head.logits", "m.json --weights fp8"), "attributes.weights"), Value());
}

TEST_F(ModelConfig, QuantisationIsFoundWhereverItsToolWroteIt) {
  const auto formats = [&] {
    return at(layer("attention.out", "m"), "attributes.weights").text() + " " +
           at(layer("mlp.down", "m"), "attributes.weights").text();
  };
  write("llama", R"("quantization": {"bits": 4, "group_size": 64})", "m/config.json");
  EXPECT_EQ(formats(), "int4 int4");
  write("llama", R"x("compression_config": {"quant_method": "compressed-tensors",
      "ignore": ["lm_head", "gate", "re:.*mlp\\.(gate|up|down)_proj"],
      "config_groups": {"a": {"targets": ["Linear"], "weights": {"type": "int", "num_bits": 8}}}})x",
        "m/config.json");
  EXPECT_EQ(formats(), "int8 ");
  write("llama", R"("head_dim": 16.0, "rms_norm_eps": "1e-5")", "m/config.json");
  scratch.write("m/hf_quant_config.json",
                R"({"quantization": {"quant_algo": "FP8", "exclude_modules": ["*self_attn*"]}})");
  EXPECT_EQ(formats(), " fp8");
}

TEST_F(ModelConfig, WhatIsNotModelledIsRefusedByName) {
  for (
      const auto& [more, message] :
      {std::pair(R"("layer_types": ["linear_attention"])", "linear_attention"),
       std::pair(R"("hidden_act": "relu2")", "relu2"),
       std::pair(R"("is_causal": false)", "is_causal"),
       std::pair(R"("architectures": ["LlamaModel"])", "LlamaModel is not modelled"),
       std::pair(
           R"x("quantization_config": {"quant_method": "fp8", "ignore": ["re:.*(gate|down_proj)"]})x",
           "entry of ignore"),
       std::pair(R"("quantization_config": {"quant_method": "fp8", "ignore": ["model.layers.0"]})",
                 "'model.layers.0'"),
       std::pair(R"("head_dim": "wide")", "'head_dim' must be"),
       std::pair(R"("quantization_config": {"quant_method": "bitsandbytes"})", "bitsandbytes"),
       std::pair(R"("quantization_config": {"quant_method": "awq", "bits": 3})", "bits '3'")}) {
    write("llama", more);
    EXPECT_TRUE(contains(refusal(), message));
    EXPECT_TRUE(contains(refusal(), "m.json"));
  }
  write("llama");
  EXPECT_TRUE(contains(refusal("m.json --set tensor_parallel=3"), "must divide the 4 heads"));
  EXPECT_TRUE(contains(refusal("m.json --set phase=decod"), "did you mean 'decode'"));
  scratch.write("m.json", R"({"model_type": "llama"})");
  EXPECT_TRUE(contains(refusal(), "lacks the key 'vocab_size'"));
}

TEST_F(ModelConfig, ARanksShareSaysThatCommunicationIsLeftOut) {
  write("llama");
  EXPECT_EQ(layer("mlp.down", "m.json --set tensor_parallel=2")["params"], 64 * 64);
  const Finished run = scratch.run(
      "layer_bench --network m.json --device cpu --dtype fp32 --set tensor_parallel=2 --set "
      "length=4 --benchmark_min_time=3x --counters off");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_TRUE(contains(run.out, "communication"));
  EXPECT_TRUE(contains(run.out, "tokens"));
}

TEST_F(ModelConfig, EveryFamilyIsVerifiedOnTheCpuInBothPhases) {
  for (const std::string& family : configs::family_names()) {
    const Finished run = scratch.run(
        "layer_bench --device cpu --dtype fp32 --set phase=prefill,decode --set length=20 "
        "--benchmark_dry_run --counters off --benchmark_format=json --network " +
        shell_command({sample_model_file(family + ".json")}));
    ASSERT_EQ(run.status, 0) << family << run.err;
    for (const Value& verified : of_each_row(run.out, "layer.verified")) {
      EXPECT_EQ(verified, true) << family;
    }
  }
}

TEST_F(ModelConfig, UnderAn8BitDtypeOtherOpsKeepTheModelsOwn) {
  write("llama", R"("dtype": "float16")");
  const std::string names =
      scratch.run("layer_bench --network m.json --dtype fp8 --benchmark_list_tests").out;
  EXPECT_TRUE(contains(names, "/attention.qkv/fp8/"));
  EXPECT_TRUE(contains(names, "/attention.attend/fp16/"));
}

}  // namespace
}  // namespace layer_bench::testing
