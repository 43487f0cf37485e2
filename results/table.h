#pragma once

#include <cstdint>
#include <ostream>
#include <string>
#include <vector>

#include "support/named_enum.h"
#include "support/value.h"

namespace layer_bench {

enum class TableFormat : std::uint8_t { kTable, kCsv, kJson, kMarkdown };
inline EnumWords words_of(TableFormat /*enum*/) {
  return {"format", {"table", "csv", "json", "markdown"}};
}

struct Table {
  // Neighbouring rows mostly have the same `sources`, which come last, and then share them.
  void add(Record row);

  std::vector<std::string> columns;
  std::vector<std::string> columns_for_people;  // in the aligned table, if not all
  std::vector<std::string> columns_asked_for;   // which a narrow terminal keeps
  std::vector<Record> rows;
  Record totals;        // a last row for people; a key of its own in JSON; not in CSV
  Record about;         // further keys in JSON
  Record units;         // by column; "s", "us" and "%" show in the cells, for people
  std::string heading;  // above the table, for people
  std::string caption;  // under the table, for people
};

// For people, numbers have their digits grouped, shapes read "1x3x224x224", the seconds of a column
// whose name ends in "_time" get a unit, and a "~" marks what a row's `sources` call modelled.
// Neighbours named "GROUP\nNAME" share a heading.
void print_table(std::ostream& out, const Table& table, TableFormat format);

// On one line, and with nothing that Markdown would take for markup.
std::string escape_markdown(const std::string& text);

}  // namespace layer_bench
