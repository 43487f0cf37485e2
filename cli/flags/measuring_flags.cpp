#include "cli/flags/measuring_flags.h"

#include <CLI/CLI.hpp>

#include <algorithm>

#include "cli/flags/run_flags.h"

namespace layer_bench {
namespace {

using Words = std::vector<std::string>;

constexpr std::array kOfNetworks{"network", "layer", "sweep"};
constexpr std::array kOfSelection{"op", "benchmark_filter", "shard"};
constexpr std::array kOfCases{"set", "input", "engine", "generate-weights", "kernel"};
constexpr std::array kOfMachine{"device", "threads", "no-share", "counters", "case-timeout"};
constexpr std::array kOnlyAsTyped{"cudnn", "metric", "counter-plugin"};

std::string key_of(const std::string& flag) { return flag.substr(2, flag.find('=') - 2); }

bool is_among(const auto& keys, const std::string& key) {
  return std::ranges::count(keys, key) != 0;
}

// Each as "--key=value".
Words given_flags(const CLI::App& app, bool are_typed) {
  Words flags;
  for (const CLI::Option* option : app.get_options()) {
    const std::string key = option->get_lnames().empty() ? "" : option->get_lnames().front();
    const bool counts = is_among(kOfNetworks, key) || is_among(kOfSelection, key) ||
                        is_among(kOfCases, key) || is_among(kOfMachine, key) ||
                        find_axis(key) != nullptr || (are_typed && is_among(kOnlyAsTyped, key));
    for (const std::string& value : counts ? option->results() : Words()) {
      if (!value.empty()) flags.push_back("--" + key + "=" + value);
    }
  }
  return flags;
}

// Reads a run's or a profile's command line, and gives its flags.
Words parse_run(const Words& command, RunOptions& run) {
  run.command = command;
  run.profile.is_on = command.size() > 1 && command[1] == "profile";
  CLI::App app;
  app.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_list(app, run.profile.is_on ? "network,--network" : "--network", run.sweep.networks, "", "");
  add_run_options(app, run);
  add_profile_options(app, run.profile);
  add_benchmark_flags(app, run);
  Words reversed(command.rbegin(), command.rend() - (run.profile.is_on ? 2 : 1));
  std::erase_if(reversed, [](const std::string& word) {
    return word.starts_with("--") && word.find('=') == word.size() - 1;
  });
  try {
    app.parse(std::move(reversed));
  } catch (const CLI::ParseError& error) {
    throw InputError("the stored command `" + shell_command(command) + "` is not that of a run (" +
                     error.what() + "); name the cases with --network");
  }
  return given_flags(app, false);
}

// A run or a baseline may come from anyone, so it never decides which code is loaded.
void expect_no_code(const std::string& flag) {
  if (key_of(flag) != "kernel" || flag == "--kernel=torch") return;
  throw InputError("the stored cases were measured with " + shell_command({flag}) +
                   "; give --kernel again, since code is only loaded from files that you name");
}

}  // namespace

void add_measuring_flags(CLI::App& command, MeasuringOptions& options) {
  add_word(command, "--max-time", options.max_time, "TIME",
           "As 90s or 10m [90s, or eight times the first process if that is more]");
  add_list(command, "--network", options.typed.sweep.networks, "NAME|FILE,...",
           "The networks to measure");
  add_case_options(command, options.typed);
  add_word(command, "--benchmark_filter", options.typed.filter, "PATTERN", "As for a run");
  command.final_callback([&] { options.flags = given_flags(command, true); });
}

bool names_networks(const MeasuringOptions& options) {
  return std::ranges::any_of(
      options.flags, [](const std::string& flag) { return is_among(kOfNetworks, key_of(flag)); });
}

bool chooses_cases(const MeasuringOptions& options) {
  return std::ranges::any_of(options.flags, [](const std::string& flag) {
    const std::string key = key_of(flag);
    return key == "threads" ||
           !(key == "kernel" || is_among(kOfMachine, key) || is_among(kOnlyAsTyped, key));
  });
}

Words without_selection(Words command) {
  std::erase_if(command, [](const std::string& word) {
    return word.starts_with("--") && is_among(kOfSelection, key_of(word));
  });
  return command;
}

RunOptions run_to_measure(const MeasuringOptions& options, Words stored) {
  // The variables before the program are what a check should notice, and not repeat.
  stored.erase(stored.begin(), std::ranges::find_if(stored, [](const std::string& word) {
                 return word != "env" && word.find('=') == std::string::npos;
               }));
  Words command{options.program};
  if (stored.size() > 1 && stored[1] == "profile") command.emplace_back("profile");
  const bool has_networks = names_networks(options);
  if (RunOptions earlier; stored.size() > 1 && !(has_networks && stored[1] == "advise")) {
    Words given_keys;
    std::ranges::transform(options.flags, std::back_inserter(given_keys), key_of);
    for (const std::string& flag : parse_run(stored, earlier)) {
      if (has_networks && !is_among(kOfMachine, key_of(flag))) continue;
      if (is_among(given_keys, key_of(flag))) continue;
      expect_no_code(flag);
      // Of several like GPUs, one serves.
      command.push_back(key_of(flag) == "device" ? parts_of(flag, ',').front() : flag);
    }
  }
  command.insert(command.end(), options.flags.begin(), options.flags.end());
  command.emplace_back("--runs=1");
  RunOptions run;
  parse_run(command, run);
  if (run.device.find(',') != std::string::npos) {
    throw InputError("this command takes one --device");
  }
  return run;
}

}  // namespace layer_bench
