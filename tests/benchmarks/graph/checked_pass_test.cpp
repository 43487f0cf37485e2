#include "benchmarks/measure/graph/checked_pass.h"

#include <cmath>

#include "benchmarks/measure/output_check.h"
#include "layers/device_loader.h"
#include "tests/support/checks.h"
#include "tests/support/fake_device.h"
#include "tests/support/networks.h"
#include "tests/support/sample_layers.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

using Tensors = std::map<std::string, std::vector<double>>;

class WholeValues final : public InputValues {
 public:
  double at(std::size_t input, std::int64_t offset) const override {
    return inputs.at(input)(offset);
  }

  std::vector<ValueAt> inputs;
};

// Every element of every layer in fp64, with no device, schedule, layout or fusion.
Tensors whole_reference(const Network& network, GivenValues& given) {
  Tensors tensors;
  for (const Layer& layer : network.layers) {
    WholeValues values;
    for (std::size_t i = 0; i < layer.op->inputs().size(); ++i) {
      if (i >= layer.from.size()) {
        values.inputs.push_back(given.of_input(layer, i, 1));
      } else if (tensors.contains(layer.from[i])) {
        values.inputs.emplace_back(
            [&made = tensors[layer.from[i]]](std::int64_t offset) { return made.at(offset); });
      } else {
        values.inputs.push_back(given.of_tensor(layer.from[i], layer.op->inputs()[i]));
      }
    }
    for (std::size_t output = 0; output < layer.op->outputs().size(); ++output) {
      const Shape& shape = layer.op->outputs()[output].shape;
      std::vector<double>& made = tensors[layer.output_name(output)];
      while (std::ssize(made) < product(shape)) {
        made.push_back(
            layer.op->reference(values, output, index_at(std::ssize(made), shape)).value);
      }
    }
  }
  return tensors;
}

LoadedVariant variant_of(const std::string& yaml, const Record& settings = {}) {
  Sweep sweep = sweep_of(yaml);
  for (const auto& [key, value] : settings) sweep.set(key, {value});
  return variants_of(sweep).at(0);
}

TEST(WholeNetwork, GivesTheReferencesResultsInEveryLayoutFusedOrNot) {
  const auto cpu = open_device("cpu", 0);
  const std::string yaml = read_file(sample_network_file());
  for (const char* layout : {"auto", "nchw", "nhwc"}) {
    for (const bool fuses : {false, true}) {
      const Record settings{{"batch", 2}, {"mixed", true}};
      Record asked{{"layout", layout}, {"fuse", fuses}};
      append(asked, settings);
      const BoundNetwork network(*cpu, schedule_of(variant_of(yaml, asked), cpu->planner()));
      GivenValues given;
      const NetworkCheck check = check_network(network, given);
      EXPECT_EQ(check.error(), "");
      EXPECT_NO_THROW(check_results(network, check, network.whole()));

      const Tensors right = whole_reference(*variant_of(yaml, settings).network, given);
      ASSERT_EQ(network.schedule().results, (Strings{"whole.act", "third.act"}));
      for (const auto& [name, tensor] : check.tensors) {
        const HostTensor expected(tensor.spec(),
                                  [&](std::int64_t offset) { return right.at(name).at(offset); });
        EXPECT_GT(expected.rms(), 0.1);
        EXPECT_LT(expected.relative_error_of(tensor), 1e-5)
            << name << " " << layout << " " << fuses;
      }
    }
  }
}

TEST(WholeNetwork, ConvertsATensorOnceForAllItsReadersAndAConstantBeforehand) {
  const auto cpu = open_device("cpu", 0);
  const auto schedule = schedule_of(variant_of(R"(
inputs: {x: [1, 8, 4, 4]}
constants: {k: [1, 8, 4, 4]}
layers:
  - {name: a, op: add, from: [x, k]}
  - {name: b, op: add, from: [x, a]}
  - {name: flat, op: reshape, shape: [1, -1]}
  - {name: c, op: mul, scalar: 2, dtype: fp64})"),
                                    cpu->planner());
  EXPECT_EQ(layer_names(*schedule->network),
            (Strings{"x.to_nhwc", "a", "b", "b.to_nchw", "flat", "flat.to_fp64", "c"}));
}

TEST(WholeNetwork, KeepsActivationsInScaleWhereFixedWeightsWouldNot) {
  const auto cpu = open_device("cpu", 0);
  for (const char* last : {"{op: relu}", "{op: mul, scalar: 3}"}) {
    const LoadedVariant variant =
        variant_of(std::string("inputs: {x: [1, 32, 6, 6]}\nblocks: {B: {layers: [{op: conv, "
                               "channels: 32, kernel: 1}, ") +
                   last + "]}}\nlayers: [{block: B, repeat: 100}]");
    GivenValues given;
    for (const LayerCheck& layer :
         check_network(BoundNetwork(*cpu, schedule_of(variant, cpu->planner())), given).layers) {
      ASSERT_GT(layer.output_rms, 0.1) << last;
      ASSERT_LT(layer.output_rms, 5) << last;
    }
  }
}

TEST(WholeNetwork, TheCallsOfABlockDoNotShareTheirWeights) {
  const auto cpu = open_device("cpu", 0);
  const LoadedVariant variant = variant_of(
      "inputs: {x: [1, 64]}\nblocks: {B: {layers: [{op: dense, channels: 64}]}}\n"
      "layers: [{block: B, calls: 5}]");
  const BoundNetwork network(*cpu, schedule_of(variant, cpu->planner()));
  EXPECT_EQ(network.bytes_of_further_copies(), 4 * 64 * 64 * 4);
  GivenValues given;
  const NetworkCheck check = check_network(network, given);
  network.buffer(network.schedule().steps.at(0).inputs.at(1)).fill(std::byte{0});
  EXPECT_NO_THROW(check_results(network, check, network.whole()));
  EXPECT_THROW(check_results(network, check, network.kernel(0)), WrongOutput);
}

class OnAFakeDevice : public ::testing::Test {
 protected:
  NetworkCheck check(const std::string& layers) {
    network = std::make_unique<BoundNetwork>(
        device,
        schedule_of(variant_of("inputs: {x: [40]}\nlayers: [" + layers + "]"), device.planner()));
    GivenValues given;
    return check_network(*network, given);
  }

  FakeDevice device;
  std::unique_ptr<BoundNetwork> network;
};

TEST_F(OnAFakeDevice, OnlyTheLayerThatIsWrongIsBlamed) {
  device.fault = [launches = 0](std::vector<double>& output) mutable {
    output[7] += ++launches == 2 ? 0.01 : 0;
  };
  const NetworkCheck found = check("{op: tanh}, {op: tanh}, {op: tanh}");
  EXPECT_EQ(found.layers.at(0).error + found.layers.at(2).error, "");
  EXPECT_TRUE(contains(found.layers.at(1).error, "wrong output at [7]"));
}

TEST_F(OnAFakeDevice, AnOutputThatIsNotWrittenIsWrongThoughItsMemoryHeldValues) {
  device.fault = [this, launches = 0](std::vector<double>& /*output*/) mutable {
    device.unwritten_elements = ++launches == 3 ? 1 : 0;
  };
  EXPECT_TRUE(
      contains(check("{op: relu}, {op: relu}, {op: relu}").layers.at(2).error, "never written"));
}

TEST_F(OnAFakeDevice, ARootOfNegativeValuesIsCheckedOnOthersAndSaysSo) {
  const NetworkCheck found = check("{op: tanh}, {op: sqrt}, {op: tanh}");
  EXPECT_EQ(found.error(), "");
  EXPECT_EQ(found.layers.at(0).warning, "");
  EXPECT_TRUE(contains(found.layers.at(1).warning, "not finite"));
}

TEST_F(OnAFakeDevice, AWholeRunThatDoesNothingIsNoticed) {
  const NetworkCheck found = check("{op: relu}, {op: tanh}");
  EXPECT_THROW(check_results(*network, found, [] {}), WrongOutput);
}

TEST_F(OnAFakeDevice, AnIndexOutsideItsTableIsNeverLaunched) {
  EXPECT_THROW(check("{name: far, op: mul, scalar: 1000}, {op: gather, from: [x, far]}"),
               Unsupported);
}

TEST_F(OnAFakeDevice, ANetworkThatDoesNotFitAllocatesNothing) {
  device.memory_bytes = 500;
  EXPECT_THROW(check("{op: relu}, {op: tanh}"), Unsupported);
  EXPECT_EQ(device.peak_bytes, 0);
}

}  // namespace

}  // namespace layer_bench::testing
