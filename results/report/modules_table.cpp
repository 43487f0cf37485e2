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
    const LayerFields& fields = layer.fields();
    type = layer.fields().module_type;
    if (layer.row->outcome() != Outcome::kMeasured) ++left_out;
    if (layer.seconds) seconds = seconds.value_or(0) + (layer.calls() * *layer.seconds);
    if (layer.type == "unsupported") return;
    params = params + Figure{fields.params};
    published_percent = {value_of(fields.others, "time_percent").as_number()};
    Figure counted{value_of(fields.others, "thop_gflops").as_number()};
    if (fields.macs && fields.flops) {
      counted = {.value = thop_flops(layer.type, static_cast<double>(*fields.macs),
                                     static_cast<double>(*fields.flops)) /
                          1e9,
                 .is_modelled = true};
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
    if (section->total.left_out > 0) table.columns.push_back(heading + "left_out");
    table.totals.emplace_back(heading + "time (ms)", 1e3 * section->total.seconds);
    table.totals.emplace_back(heading + "left_out", section->total.left_out);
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
      if (!layer.fields().module.empty()) modules[layer.fields().module].add(layer);
    }
    const Figure total{section.total.seconds};
    for (const auto& [name, sum] : modules) {
      Cells cells(section);
      cells.figure("time (%)", sum.published_percent.value ? sum.published_percent
                                                           : percent_of({sum.seconds}, total));
      cells.figure("time (ms)", Figure{sum.seconds} * Figure{1e3});
      cells.figure("GFLOPs", sum.gflops)
          .text("params", sum.params.value ? whole_if_exact(*sum.params.value) : Value());
      cells.text("module", sum.type).text("name", name);
      cells.text("left_out", sum.left_out);
      table.add(cells.text("point", field_text(section.settings, "point")).row());
    }
  }
  return table;
}

std::vector<Table> modules_side_by_side(const Table& modules, const Report& report) {
  constexpr std::size_t kMostSideBySide = 8;
  struct Block {
    std::vector<const Section*> sections;
    std::vector<const Record*> rows;
  };
  std::map<std::string, std::vector<const Record*>> rows;  // by variant
  for (const Record& row : modules.rows) rows[field_text(row, "variant")].push_back(&row);
  Groups<std::vector<Block>> networks;
  for (const Section& section : report.sections) {
    if (!rows.contains(section.name)) continue;
    std::vector<Block>& blocks = networks[field_text(section.settings, "network")];
    if (blocks.empty() || blocks.back().sections.size() == kMostSideBySide) blocks.emplace_back();
    blocks.back().sections.push_back(&section);
    std::ranges::copy(rows[section.name], std::back_inserter(blocks.back().rows));
  }
  std::vector<Table> tables;
  for (auto& [name, blocks] : networks) {
    for (Block& block : blocks) {
      std::ranges::sort(block.rows);  // as the table has them
      tables.push_back(side_by_side(block.rows, block.sections));
    }
  }
  return tables;
}

}  // namespace layer_bench
