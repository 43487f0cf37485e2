#include "support/csv.h"

#include "support/json.h"
#include "support/text.h"

namespace layer_bench {
namespace {

std::string cell_text(const Value& cell) {
  if (cell.as<List>() != nullptr || cell.as<Record>() != nullptr) return to_json(cell);
  const auto* text = cell.as<std::string>();
  if (text == nullptr) return cell.text();
  // A spreadsheet would run such a name as a formula.
  return text->find_first_of("=+-@\t\r") == 0 ? "'" + *text : *text;
}

std::string quoted_if_needed(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  return '"' + replace_all(text, "\"", "\"\"") + '"';
}

}  // namespace

std::string csv_line(const List& cells) {
  std::vector<std::string> texts;
  for (const Value& cell : cells) texts.push_back(quoted_if_needed(cell_text(cell)));
  return join(texts, ",") + "\n";
}

}  // namespace layer_bench
