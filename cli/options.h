#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "analysis/stored_inputs.h"
#include "benchmarks/runner/options.h"

// A command line as it was typed. Lists are split, and words checked, where they are used.
namespace layer_bench {

struct DescribeOptions {
  SweepOptions sweep;
  std::string by = "layer";
  std::string format = "table";
};

struct PlanOptions {
  std::vector<std::string> command;
  bool is_worker = false;
  SweepOptions sweep;
  std::vector<std::string> targets;
  std::string filter;
  std::string by;  // empty for layers, or with several plans for only their totals
  std::string html_file;
  bool forces = false;
  std::string cudnn;
  std::string format = "table";
};

struct VerifyOptions {
  std::vector<std::string> folders;
  RunOptions run;
  std::string format = "table";
};

struct AdviseOptions {
  RunOptions run;
  double largest_error = 0;
  std::string shapes_from;
  std::string format = "table";
};

struct DoctorOptions {
  std::vector<std::string> command;
  bool is_worker = false;
  std::string device = "cuda";
  std::string cudnn;
  std::string device_file;
  bool forces = false;
  std::string format = "table";
};

struct ReportOptions {
  std::vector<std::string> runs;
  PublishedOptions published;
  std::string table;
  std::string format = "table";
  std::string filter;
  std::string sort;
  int top = 0;
  std::vector<std::string> columns;
  std::string html_file;
  std::string x;
  std::string y;
  std::string series;
  bool forces = false;
};

struct ImportOptions {
  std::string file;
  std::string output;
  std::string op;
  SweepOptions sizes;
  bool forces = false;
  PublishedOptions published;
};

struct MergeOptions {
  std::vector<std::string> runs;
  std::string output;
  bool allows_gaps = false;
  bool forces = false;
};

struct ThresholdOptions {
  std::string usual;
  std::string file;
};

struct GateOptions {
  ThresholdOptions thresholds;
  std::string filter;
  std::vector<std::string> fail_on;
  std::vector<std::string> across;
  std::string format = "table";
  bool shows_all = false;
  std::string markdown_file;
  std::string junit_file;
  std::string html_file;
  bool forces = false;
};

struct CompareOptions {
  std::vector<std::string> sides;
  std::vector<std::string> old_files;
  std::vector<std::string> new_files;
  GateOptions gate;
};

struct AbOptions {
  std::string old_command;
  std::string new_command;
  std::string max_time;
  GateOptions gate;
};

// Of a command that measures for a stored comparison.
struct MeasuringOptions {
  std::string program;
  RunOptions typed;                // where the flags are bound
  std::vector<std::string> flags;  // those of a run that were given, as "--batch=8"
  std::string max_time;
};

struct CheckOptions {
  std::string old_side;
  MeasuringOptions measuring;
  std::string run_file;
  GateOptions gate;
};

struct BaselineOptions {
  MeasuringOptions measuring;
  std::vector<std::string> runs;
  std::string file;
  std::string filter;
  bool prunes = false;
  bool forces = false;
};

// Of all its commands.
struct HistoryOptions {
  std::string database = "layer_bench.db";
  std::vector<std::string> runs;  // to add
  std::string commit;
  std::string machine;
  std::string date;

  std::string pattern;
  std::string since;
  int last = 0;
  ThresholdOptions thresholds;
  std::string run;  // to export
  std::int64_t run_to_remove = 0;
  std::string format = "table";
  std::string file;
  std::string html_file;
  bool forces = false;
};

}  // namespace layer_bench
