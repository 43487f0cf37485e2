#include <algorithm>
#include <array>
#include <map>

#include "results/network_tables.h"
#include "results/report/cells.h"
#include "results/report/tables.h"
#include "support/groups.h"

namespace layer_bench {
namespace {

constexpr std::array kFigures{"time (%)", "time (ms)", "GFLOPs", "params"};

struct ModuleSum {
  void add(const ReportedLayer& layer) {
    const auto number = [&](const char* field) { return layer.field(field).as_number(); };
    type = layer.field("module_type").text();
    if (layer.row->outcome != Outcome::kMeasured) ++left_out;
    if (layer.seconds) seconds = seconds.value_or(0) + (layer.calls() * *layer.seconds);
    if (layer.type == "unsupported") return;
    params = params + Figure{number("params")};
    published_percent = {number("time_percent")};
    Figure counted{number("thop_gflops")};
    if (const auto macs = number("macs"), flops = number("flops"); macs && flops) {
      counted = {.value = thop_flops(layer.type, *macs, *flops) / 1e9, .is_modelled = true};
    }
    gflops = gflops + (Figure{layer.calls()} * counted);
  }

  std::string type;
  std::int64_t left_out = 0;
  std::optional<double> seconds;
  Figure published_percent;
  Figure gflops{0};
  Figure params{0};
};

// Its point, if no other variant has that; or else its whole name.
std::string heading_of(const Section& section, const std::vector<const Section*>& neighbours) {
  const auto point_of = [](const Section* each) { return field_text(each->settings, "point"); };
  const std::string point = point_of(&section);
  return !point.empty() && std::ranges::count(neighbours, point, point_of) == 1 ? point
                                                                                : section.name;
}

Table side_by_side(const std::vector<const Record*>& rows,
                   const std::vector<const Section*>& sections) {
  Table table{.columns = {"name", "module"}};
  std::map<std::string, std::string> headings;  // by variant
  for (const Section* section : sections) {
    const std::string heading = headings[section->name] = heading_of(*section, sections) + "\n";
    for (const char* figure : kFigures) table.columns.push_back(heading + figure);
    if (section->left_out() > 0) table.columns.push_back(heading + "left_out");
    table.totals.emplace_back(heading + "time (ms)", 1e3 * section->seconds());
    table.totals.emplace_back(heading + "left_out", section->left_out());
  }
  Groups<std::pair<Record, Record>> modules;  // cells, and their sources
  for (const Record* row : rows) {
    const std::string name = field_text(*row, "name");
    const std::string type = field_text(*row, "module");
    auto& [cells, sources] = modules[name + "\n" + type];
    if (cells.empty()) cells = {{"name", name}, {"module", type}};
    const std::string& heading = headings.at(field_text(*row, "variant"));
    for (const auto& [column, value] : *row) {
      cells.emplace_back(heading + column, value);
      for (const auto& [figure, source] : value.fields()) {
        sources.emplace_back(heading + figure, source);
      }
    }
  }
  for (auto& [key, module] : modules) {
    table.rows.emplace_back(std::move(module.first)).emplace_back("sources", module.second);
  }
  return table;
}

}  // namespace

Table modules_table(const Report& report) {
  Table table{.columns = Columns(kFigures.begin(), kFigures.end()) +
                         Columns{"module", "name", "left_out", "point", "variant", "sources"}};
  for (const Section& section : report.sections) {
    if (!section.adds_up()) continue;
    Groups<ModuleSum> modules;
    for (const ReportedLayer& layer : section.layers) {
      if (!layer.field("module").is_unknown()) modules[layer.field("module").text()].add(layer);
    }
    const Figure total{section.seconds()};
    for (const auto& [name, sum] : modules) {
      Cells cells(section);
      cells.figure("time (%)", sum.published_percent.value ? sum.published_percent
                                                           : percent_of({sum.seconds}, total));
      cells.figure("time (ms)", Figure{sum.seconds} * Figure{1e3});
      cells.figure("GFLOPs", sum.gflops)
          .text("params", sum.params.value ? whole_if_exact(*sum.params.value) : Value());
      cells.text("module", sum.type).text("name", name);
      cells.text("left_out", sum.left_out);
      table.rows.push_back(cells.text("point", field_text(section.settings, "point")).row());
    }
  }
  return table;
}

std::vector<Table> modules_side_by_side(const Table& modules, const Report& report) {
  struct Network {
    std::vector<const Section*> sections;
    std::vector<const Record*> rows;
  };
  std::map<std::string, const Section*> sections;
  for (const Section& section : report.sections) sections[section.name] = &section;
  Groups<Network> networks;
  for (const Record& row : modules.rows) {
    const Section* section = sections.at(field_text(row, "variant"));
    Network& network = networks[field_text(section->settings, "network")];
    if (std::ranges::count(network.sections, section) == 0) network.sections.push_back(section);
    network.rows.push_back(&row);
  }
  std::vector<Table> tables;
  for (auto& [name, network] : networks) {
    std::ranges::sort(network.sections);  // as they ran, however the rows are sorted
    tables.push_back(side_by_side(network.rows, network.sections));
  }
  return tables;
}

}  // namespace layer_bench
