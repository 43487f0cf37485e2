#pragma once

#include <string>
#include <vector>

#include "benchmarks/google_benchmark.h"

// A command line as it was typed. Lists are split, and words checked, where they are used.
namespace layer_bench {

// Which networks, and how to build them.
struct NetworkOptions {
  std::vector<std::string> networks;
  std::vector<std::string> layers;
  std::vector<std::string> dtypes;
  std::vector<std::string> batches;
  std::vector<std::string> assignments;
};

struct OutputOptions {
  std::string format = "console";
  std::string colour = "auto";
  std::string file;
  std::string file_format = "json";
  std::vector<std::string> context;
};

struct RunOptions {
  NetworkOptions network;
  std::vector<std::string> ops;
  std::vector<std::string> layouts;
  std::vector<std::string> caches;
  std::string filter;
  bool lists_only = false;

  std::string device = "auto";
  int threads = 0;
  bool probes_peaks = false;
  bool never_shares = false;
  std::string min_time;
  double min_warm_up_seconds = 0;
  bool is_dry_run = false;
  RepetitionFlags repetition;
  OutputOptions output;

  std::vector<std::string> command;  // every word, the program's name first
};

struct DescribeOptions {
  NetworkOptions network;
  std::string by = "layer";
  std::string format = "table";
};

}  // namespace layer_bench
