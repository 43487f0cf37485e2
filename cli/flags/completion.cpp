#include "cli/flags/completion.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "counters/standard_plugins.h"
#include "importers/shipped_files.h"
#include "layers/ops/op_table.h"
#include "results/report/tables.h"
#include "results/table.h"
#include "support/text.h"

namespace layer_bench {
namespace {

using Words = std::vector<std::string>;

// Bash makes a word of its own of the "=" in "--flag=value". Where nothing fits, it offers files.
constexpr auto kScript = R"bash(_layer_bench() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flag=${{COMP_WORDS[COMP_CWORD - 1]}} options='' choices=''
  if [[ $word == = ]]; then word=; elif [[ $flag == = ]]; then flag=${{COMP_WORDS[COMP_CWORD - 2]}}; fi
  case "${{COMP_WORDS[*]:1:COMP_CWORD-1}} " in
{commands}  esac
  case $flag in
{values}    -*) choices= ;;
  esac
  [[ $word != -* ]] || choices=$options
  local last=${{word##*,}}
  mapfile -t COMPREPLY < <(compgen -P "${{word%"$last"}}" -W "$choices" -- "$last")
}}
complete -o default -F _layer_bench layer_bench
)bash";

std::string value_cases() {
  Words tables;
  for (const TableKind& kind : table_kinds()) tables.emplace_back(kind.name);
  std::map<std::string, Words> values{

      {"--benchmark_format | --benchmark_out_format", {"console", "json", "csv"}},

      {"--counters", enum_names<CounterMode>()},
      {"--device", {"auto", "cpu", "cuda"}},

      {"--format", enum_names<TableFormat>()},

      {"--network | --shapes-from", shipped_names("network")},
      {"--op", op_names()},

      {"--sweep", shipped_names("sweep")},
      {"--table", tables},
      {"--target", shipped_names("device")}};
  for (const Axis& axis : axes()) {
    if (!axis.choices.empty()) values["--" + axis.key] = axis.choices;
  }
  std::string cases;
  for (const auto& [flags, words] : values) {
    cases += fmt::format("    {}) choices='{}' ;;\n", flags, join(words, " "));
  }
  return cases;
}

// The innermost commands come first, since the first pattern that matches wins.
std::string command_cases(const CLI::App& command, const std::string& path) {
  std::string cases;
  Words choices;
  for (const CLI::App* inner : command.get_subcommands({})) {
    cases += command_cases(*inner, path + inner->get_name() + " ");
    choices.push_back(inner->get_name());
  }
  Words options;
  for (const CLI::Option* option : command.get_options()) {
    if (option->get_group().empty()) continue;  // hidden
    for (const std::string& name : option->get_lnames()) options.push_back("--" + name);
    if (option->get_positional() && option->check_lname("network")) {
      choices = shipped_names("network");
    }
  }
  return cases + fmt::format("    '{}'*) options='{}' choices='{}' ;;\n", path, join(options, " "),
                             join(choices, " "));
}

}  // namespace

std::string bash_completion(const CLI::App& app) {
  return fmt::format(kScript, fmt::arg("commands", command_cases(app, "")),
                     fmt::arg("values", value_cases()));
}

}  // namespace layer_bench
