#include "cli/flags/help.h"

#include <CLI/CLI.hpp>

#include <array>

#include "cli/flags/run_flags.h"

namespace layer_bench {
namespace {

class HelpFormatter final : public CLI::Formatter {
 public:
  std::string make_help(const CLI::App* app, std::string name,
                        CLI::AppFormatMode mode) const override {
    return make_description(app) + make_usage(app, name) + make_subcommands(app, mode) +
           make_positionals(app) + options_of(*app) + make_footer(app);
  }

 private:
  // A short list needs no parts.
  std::string options_of(const CLI::App& app) const {
    constexpr std::size_t kMostInOneList = 16;
    constexpr std::array kCommon{
        "network", "layer",  "target",           "batch",         "dtype", "set",
        "op",      "device", "benchmark_filter", "benchmark_out", "html"};
    std::vector<const CLI::Option*> others = app.get_options([](const CLI::Option* option) {
      return option->nonpositional() && !option->get_group().empty();
    });
    if (others.size() <= kMostInOneList) return make_group("Options", false, others);
    std::vector<const CLI::Option*> common;
    for (const char* name : kCommon) {
      const auto found = std::ranges::find_if(
          others, [&](const CLI::Option* option) { return option->check_lname(name); });
      if (found == others.end()) continue;
      common.push_back(*found);
      others.erase(found);
    }
    const auto last = std::ranges::stable_partition(
        others, [](const CLI::Option* option) { return option->get_group() != kGooglesGroup; });
    return make_group("Common options", false, common) +
           make_group("Other options", false, {others.begin(), last.begin()}) +
           (last.empty() ? "" : make_group(kGooglesGroup, false, {last.begin(), last.end()}));
  }
};

}  // namespace

void format_help(CLI::App& app) {
  constexpr std::size_t kLeftColumn = 30;
  const auto formatter = std::make_shared<HelpFormatter>();
  formatter->column_width(kLeftColumn);
  formatter->right_column_width(80 - kLeftColumn);
  formatter->long_option_alignment_ratio(6.0F / kLeftColumn);
  formatter->label("SUBCOMMAND", "COMMAND");
  app.formatter(formatter)->group("Commands");
}

}  // namespace layer_bench
