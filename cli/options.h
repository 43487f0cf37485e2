#pragma once

#include <map>
#include <string>
#include <vector>

#include "benchmarks/google_benchmark.h"

// A command line as it was typed. Lists are split, and words checked, where they are used.
namespace layer_bench {

// Which networks, and under which settings.
struct SweepOptions {
  std::vector<std::string> networks;
  std::vector<std::string> layers;
  std::string sweep;
  std::vector<std::string> ops;
  std::map<std::string, std::vector<std::string>> values;  // of each of option_keys()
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
  SweepOptions sweep;
  std::string filter;
  bool lists_only = false;

  std::string device = "auto";
  std::string cudnn;
  std::string counters = "auto";
  std::vector<std::string> metrics;
  std::vector<std::string> counter_plugins;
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
  SweepOptions sweep;
  std::string by = "layer";
  std::string format = "table";
};

struct PlanOptions {
  SweepOptions sweep;
  std::string target;
  std::string cudnn;
  std::string format = "table";
};

struct DoctorOptions {
  std::string device = "cuda";
  std::string cudnn;
  std::string device_file;
  std::string format = "table";
};

}  // namespace layer_bench
