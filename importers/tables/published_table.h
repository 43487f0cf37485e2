#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "importers/source_text.h"
#include "support/value.h"

// Other tools' tables, each under the column names of its tool's latest version.
namespace layer_bench {

struct PublishedTable {
  enum class Kind : std::uint8_t { kXsp, kOperators, kModules };

  Kind kind = Kind::kXsp;
  std::size_t line_number = 0;  // of its header
  Record units;                 // by column, in their order
  List rows;                    // records, without their empty cells
  Record totals;
  std::optional<double> rows_claimed;  // by the page around it
  std::vector<std::string> notes;
};

// If the text's current line is the header of its kind of table, each reads that table to its end.
// They throw InputError for a row that they cannot read.
std::optional<PublishedTable> read_xsp_table(SourceText& text);
std::optional<PublishedTable> read_torch_table(SourceText& text);
std::optional<PublishedTable> read_yolo_table(SourceText& text);

bool is_xsp_header(const std::string& line);
bool is_torch_header(const std::string& line);
bool is_yolo_header(const std::string& line);

inline bool is_any_header(const std::string& line) {
  return is_xsp_header(line) || is_torch_header(line) || is_yolo_header(line);
}

}  // namespace layer_bench
