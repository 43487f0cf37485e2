#include "results/report/flags.h"

#include <algorithm>

namespace layer_bench {

std::vector<std::string> columns_from(const Table& table, const std::string& source) {
  std::vector<std::string> columns = table.columns;
  std::erase_if(columns, [&](const std::string& column) {
    return std::ranges::none_of(table.rows, [&](const Record& row) {
      return value_of(row, "sources")[column].text() == source;
    });
  });
  return columns;
}

std::vector<std::string> flag_legend(const Table& table) {
  std::vector<std::string> lines;
  for (const auto& [name, meaning] : flags::kAll) {
    const auto rows = std::ranges::count_if(table.rows, [&](const Record& row) {
      return field_text(row, "flags").find(name) != std::string::npos;
    });
    if (rows > 0) lines.push_back(name + (" (" + counted(rows, "row") + "): ") + meaning + ".");
  }
  return lines;
}

}  // namespace layer_bench
