#pragma once

#include <string>
#include <vector>

#include "benchmarks/cases/sweep.h"
#include "importers/networks/imported_network.h"

// A file of any kind, as a network.
namespace layer_bench {

// What the command line says about how to read it.
struct ReadingOptions {
  std::vector<std::string> ops;
  std::vector<std::string> input_shapes;
};

// Its `arguments` hold only what the options add.
NetworkSource read_network_source(const std::string& path, const ReadingOptions& options);

// Another tool's file, to be kept as YAML.
ImportedNetwork import_network(const std::string& path, const ReadingOptions& options,
                               const NetworkSettings& settings);

}  // namespace layer_bench
