#pragma once

#include <string>
#include <vector>

#include "benchmarks/measure/graph/stored_values.h"
#include "importers/networks/imported_network.h"
#include "importers/onnx/input_sizes.h"
#include "importers/onnx/translation.h"
#include "layers/yaml/network_reader.h"

namespace layer_bench::onnx {

// An ONNX model as a network. Everything here throws InputError.
class OnnxNetwork {
 public:
  // Each of `input_shapes` is "name=8x3x640x640".
  OnnxNetwork(const std::string& path, const std::vector<std::string>& input_shapes);
  OnnxNetwork(const OnnxNetwork&) = delete;
  OnnxNetwork& operator=(const OnnxNetwork&) = delete;

  // Right for that batch and those parameters, and for no others.
  ImportedNetwork exactly_at(const NetworkSettings& settings) const;
  // With them as its defaults, and with its sizes in terms of them, to be kept as a file.
  ImportedNetwork generally_at(const NetworkSettings& settings) const;

  // Reads the file again, with its weights. Throws Unsupported if they cannot be used.
  StoredValues values_at(const NetworkSettings& settings) const;

 private:
  struct Solution {
    Record point;
    Program program;
  };

  Program program_at(const Record& point, Context context) const;
  // With the sizes that the settings leave open at values that the model takes.
  Solution solved(const NetworkSettings& settings) const;
  std::optional<Misfit> misfit_at(const Record& point, const NetworkSettings& settings) const;
  bool needs_size(const std::string& name, const NetworkSettings& settings,
                  const Solution& solution) const;
  void add_notes(const NetworkSettings& settings, const Solution& solution,
                 ImportedNetwork& network) const;

  Model model_;
  InputSizes sizes_;
};

}  // namespace layer_bench::onnx
