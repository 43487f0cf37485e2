#include "benchmarks/runner/saved_tensors.h"

#include <fmt/format.h>

#include <filesystem>

#include "benchmarks/cases/sweep.h"
#include "benchmarks/measure/graph/checked_pass.h"
#include "results/io/outputs.h"
#include "support/terminal.h"

namespace layer_bench {
namespace {

namespace fs = std::filesystem;

Shape shape_of(const std::string& tensor, const Network& network) {
  for (const Layer& layer : network.layers) {
    for (std::size_t i = 0; i < layer.from.size(); ++i) {
      if (layer.from[i] == tensor) return layer.op->inputs()[i].shape;
    }
    for (std::size_t i = 0; i < layer.op->outputs().size(); ++i) {
      if (layer.output_name(i) == tensor) return layer.op->outputs()[i].shape;
    }
  }
  return {};
}

}  // namespace

void save_tensors(const RunOptions& options, const Sweep& sweep, DeviceSession& devices) {
  const std::vector<LoadedVariant> variants = variants_of(sweep);
  if (variants.size() != 1) {
    throw InputError("--save-tensors takes one network, and one value of each option");
  }
  const LoadedVariant& variant = variants.front();
  const fs::path folder = options.profile.tensor_folder;
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw InputError("--save-tensors: " + folder.string() + ": " + error.message());

  Device& device = devices.device_for(variant.threads());
  const BoundNetwork network(device, schedule_of(variant, device.planner()));
  GivenValues values(variant.read_values ? variant.read_values() : StoredValues());
  const std::vector<std::string>& inputs = variant.network->inputs;
  const std::vector<std::string>& outputs =
      values.stored().outputs.empty() ? network.schedule().results : values.stored().outputs;
  std::vector<std::string> wanted = inputs;
  wanted.insert(wanted.end(), outputs.begin(), outputs.end());
  const NetworkCheck check = check_network(network, values, wanted);
  Outputs files(options.output.forces);
  std::vector<std::pair<OutputFile, std::string>> saved;  // each with its tensor's name
  for (const auto& [stem, names] : {std::pair("input", inputs), std::pair("output", outputs)}) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      if (!check.tensors.contains(names[i])) {
        say(fmt::format(
            "warning: {} {} is not saved, since the network as it runs has no such tensor", stem,
            i));
        continue;
      }
      const fs::path path = folder / fmt::format("{}_{}.npy", stem, i);
      saved.emplace_back(files.claim("--save-tensors", path, tensor_kind()), names[i]);
    }
  }
  for (const auto& [file, name] : saved) {
    file.write(check.tensors.at(name).npy(shape_of(name, *variant.network)));
  }
}

}  // namespace layer_bench
