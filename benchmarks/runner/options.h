#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "benchmarks/measure/sampling.h"
#include "benchmarks/runner/google_benchmark.h"

namespace layer_bench {

// What a command line asks of a run, as it was typed. Lists are split, and words checked, where
// they are used.

// Which networks, and under which settings.
struct SweepOptions {
  std::vector<std::string> networks;
  std::vector<std::string> layers;
  std::string sweep;
  std::vector<std::string> ops;
  std::map<std::string, std::vector<std::string>> values;  // by the keys of axes()
  std::vector<std::string> assignments;
  std::vector<std::string> input_shapes;
};

struct OutputOptions {
  std::string format = "console";
  std::string colour = "auto";
  std::string file;
  std::string file_format;  // empty if the file's name decides
  std::string html_file;
  bool forces = false;
  std::vector<std::string> context;
};

// What only `profile` takes.
struct ProfileOptions {
  bool is_on = false;
  std::vector<std::string> engines;
  bool generates_weights = false;
  std::string tensor_folder;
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
  std::vector<std::string> kernels;
  bool probes_peaks = false;
  bool never_shares = false;
  std::string min_time;
  double min_warm_up_seconds = 0;
  bool is_dry_run = false;
  int runs = 0;  // see Runner
  std::string case_timeout;
  bool resumes = false;
  std::string shard;
  bool is_worker = false;
  std::string own_worker_device;  // see kOwnWorkerFlag
  std::size_t device_count = 1;   // in the run that this worker is a part of
  ProfileOptions profile;
  RepetitionFlags repetition;
  OutputOptions output;

  std::vector<std::string> command;  // every word, the program's name first
};

// What --benchmark_min_time, --benchmark_min_warmup_time and --benchmark_dry_run ask for.
StoppingRule stopping_rule(const RunOptions& options);

// 0 for none. By default it allows for the times that the other flags ask for.
double case_timeout_seconds(const RunOptions& options);

// Of --max-time; none if that is empty. Throws InputError.
std::optional<double> max_seconds_of(const std::string& text);

// Of "90", "90s", "10m" or "1h". Throws InputError, which names the flag.
double seconds_of(const std::string& flag, std::string_view text);

}  // namespace layer_bench
