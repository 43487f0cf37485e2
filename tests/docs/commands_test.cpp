// Runs each of the manual's layer_bench commands as it is written. So that they take seconds, the
// program is copied to where every shipped network is a miniature.
#include <gtest/gtest.h>

#include <algorithm>

#include "support/text.h"
#include "tests/docs/pages.h"
#include "tests/support/checks.h"
#include "tests/support/onnx_files.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

namespace fs = std::filesystem;

constexpr auto kMiniature = R"(
params: {down_ks: 3, block_ks: 3}
inputs: {image: [$batch, 16, 8, 8]}
layers:
  - {name: conv1, op: conv, channels: 16, kernel: $down_ks, pad: same}
  - {name: relu1, op: relu}
  - {name: fc6, op: conv, channels: 16, kernel: $block_ks}
)";

constexpr auto kTrace = R"({"traceEvents": [{"ph": "X", "cat": "cpu_op", "name": "aten::relu",
  "pid": 1, "tid": 1, "ts": 0, "dur": 5, "args": {"Input Dims": [[2, 4]], "Input type": ["float"]}}]})";

constexpr auto kSettings = "export BENCHMARK_MIN_TIME=1x CUDA_VISIBLE_DEVICES=; set -e; ";

// The runs that the pages take for granted.
constexpr auto kRuns = R"(
  ./layer_bench --network vgg19 --benchmark_out=run.json
  ./layer_bench --network vgg19 --dtype fp32,int8 --batch 1,8 --benchmark_out=sweep.json
  mkdir monday tuesday
  for name in old cpu tonight monday/1 tuesday/1; do cp run.json $name.json; done
  sed 's/"instruction_set": *"/&other /' run.json > gpu.json
  git init -q && git -c user.name=t -c user.email=t commit -q --allow-empty -m first)";

bool mentions(const std::string& command, const Strings& words) {
  return std::ranges::any_of(
      words, [&](const std::string& word) { return command.find(word) != std::string::npos; });
}

// The others install, build or submit jobs, and have tests of their own.
Strings commands_of(const std::string& page) {
  Strings cannot_run{"nvml_energy", "9.12.json"};  // they need a GPU, and two cuDNNs
  if (!exists(built_file("lib/liblayer_bench_cuda.so"))) cannot_run.emplace_back(" plan ");
  Strings commands;
  for (const std::string& block : code_blocks(page, "sh")) {
    for (const std::string& line : split(replace_all(block, "\\\n", ""))) {
      const bool is_ours = line.starts_with("./layer_bench ") || line.starts_with("cc ");
      if (is_ours && !mentions(line, cannot_run)) commands.push_back(line);
    }
  }
  return commands;
}

Strings pages_with_commands(bool slow) {
  Strings pages = manual_pages();
  std::erase_if(pages, [&](const std::string& page) {
    const Strings commands = commands_of(page);
    return commands.empty() || mentions(join(commands, "\n"), {" ab ", " advise "}) != slow;
  });
  return pages;
}

class Commands : public ::testing::TestWithParam<std::string> {
 protected:
  void install_miniatures() const {
    const fs::path shipped = "tree/share/layer_bench";
    for (const auto& network : fs::directory_iterator(source_file("configs/networks"))) {
      scratch.write(shipped / "networks" / network.path().filename(), kMiniature);
    }
    const fs::path& here = scratch.path();
    for (const char* kind : {"devices", "families", "gpu_peaks.yaml", "sweeps"}) {
      fs::create_symlink(source_file("configs") / kind, here / shipped / kind);
    }
    for (const char* folder : {"tree/bin", "main"}) fs::create_directory(here / folder);
    fs::copy(built_file("bin/layer_bench"), here / "tree/bin");
    fs::create_symlink(built_file("lib"), here / "tree/lib");
    for (const char* link : {"layer_bench", "main/layer_bench"}) {
      fs::create_symlink(here / "tree/bin/layer_bench", here / link);
    }
    fs::create_symlink(source_file("counters"), here / "counters");
  }

  void write_inputs() const {
    const std::string relu = ") => (y) { y = Relu(images) }";
    for (const char* name : {"model.onnx", "yolo.onnx"}) {
      // Unlike a ReLU, this runs in bf16 on every CPU.
      scratch.write(name,
                    onnx_model("(float[batch,3,8,8] images) => (y) { y = Mul(images, images) }"));
    }
    scratch.write("bert.onnx", onnx_model("(float[batch,sequence] images" + relu));
    const std::string test = "onnx/backend/test/data/relu/";
    scratch.write(test + "model.onnx", onnx_model("(float[1] x) => (float[1] y) { y = Relu(x) }"));
    scratch.write(test + "test_data_set_0/input_0.pb", onnx_tensor("float[1] {-1}"));
    scratch.write(test + "test_data_set_0/output_0.pb", onnx_tensor("float[1] {0}"));
    scratch.write("config.json", R"({"model_type": "llama", "vocab_size": 16, "hidden_size": 16,
        "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2})");
    scratch.write("trace.json", kTrace);
    scratch.write("shapes.csv", "M,N,K\n4,8,16\n");
    scratch.write("profile.txt", read_file(fixture("published/pytorch.txt")));
    scratch.write("kernels.txt", read_file(fixture("published/kernels.txt")));
    for (const char* name : {"shapes_resnet_50", "shapes_gan"}) scratch.write(name, "ic8ih8oc8kh3");
    scratch.write("mine.c", code_blocks("docs/plugins.md", "c").at(0));
  }

  Scratch scratch;
};

TEST_P(Commands, RunAsWritten) {
  install_miniatures();
  write_inputs();
  const Finished prepared = scratch.run(kSettings + std::string("gzip trace.json") + kRuns);
  ASSERT_EQ(prepared.status, 0) << prepared.err;

  for (const std::string& command : commands_of(GetParam())) {
    const Finished run = scratch.run(kSettings + command);
    // A gate may find that the machine has slowed.
    const bool has_regressed = mentions(command, {" ab ", " compare ", " check layer"}) &&
                               mentions(run.out, {"regressed"});
    const bool is_undecided =
        run.status == 3 && mentions(command, {" ab ", " compare ", " check "});
    EXPECT_TRUE(run.status == 0 || is_undecided || (run.status == 1 && has_regressed))
        << command << '\n'
        << run.out << run.err;
  }
}

std::string name_of_page(const ::testing::TestParamInfo<std::string>& page) {
  return fs::path(page.param).stem();
}

INSTANTIATE_TEST_SUITE_P(Manual, Commands, ::testing::ValuesIn(pages_with_commands(false)),
                         name_of_page);
INSTANTIATE_TEST_SUITE_P(SlowManual, Commands, ::testing::ValuesIn(pages_with_commands(true)),
                         name_of_page);

TEST(Manual, ItsYamlFilesAreRead) {
  const Scratch scratch;
  const auto expect_read = [&](const std::string& page, const std::string& command) {
    const Strings files = code_blocks(page, "yaml");
    ASSERT_FALSE(files.empty()) << page;
    for (const std::string& file : files) {
      scratch.write("f.yaml", file);
      const Finished run = scratch.run("layer_bench " + command);
      EXPECT_EQ(run.status, command.starts_with("compare") ? 3 : 0) << page << '\n' << run.err;
    }
  };
  expect_read("docs/networks.md", "describe f.yaml");
  expect_read("docs/running.md", "--sweep f.yaml --benchmark_list_tests");
  const std::string run = fixture("run_v1.json");
  expect_read("docs/regressions.md", shell_command({"compare", run, run, "--thresholds=f.yaml"}));
  expect_read("docs/plan.md",
              shell_command({"report", fixture("published/kernels.txt"), "--target=f.yaml"}));
}

}  // namespace
}  // namespace layer_bench::testing
