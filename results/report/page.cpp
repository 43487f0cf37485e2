#include "results/report/page.h"

#include "results/report/flags.h"
#include "support/json.h"

namespace layer_bench {
namespace {

// A letter for each column, which is far shorter than `sources`.
std::string source_letters(const Record& row, const std::vector<std::string>& columns) {
  const Value* sources = find_field(row, "sources");
  if (sources == nullptr) return "";
  std::string letters;
  for (const std::string& column : columns) {
    const std::string source = (*sources)[column].text();
    letters += source == "modelled" ? '~' : (source + ' ').front();
  }
  return without_trailing_spaces(letters);
}

}  // namespace

void Page::add_table(const std::string& name, const std::string& title, const Table& table) {
  if (table.rows.empty()) return;
  std::vector<std::string> columns = table.columns;
  std::erase(columns, "sources");
  List rows;
  List sources;
  for (const Record& row : table.rows) {
    rows.emplace_back(pick_fields(row, columns));
    sources.emplace_back(source_letters(row, columns));
  }
  std::vector<std::string> notes = flag_legend(table);
  if (!table.caption.empty()) notes.push_back(table.caption);
  Record packed{{"name", name},         {"title", title}, {"columns", columns},
                {"units", table.units}, {"notes", notes}, {"shown", table.columns_for_people}};
  packed.emplace_back("rows", std::move(rows));
  packed.emplace_back("sources", std::move(sources));
  tables.emplace_back(std::move(packed));
}

std::string Page::html() const {
  Record data{{"kind", kind}, {"title", title}, {"facts", facts}, {"notes", notes}};
  append(data, details);
  data.emplace_back("tables", tables);
  // No name can then end the script element, or open a comment in it.
  return replace_all(page_template(), "/*DATA*/", replace_all(to_json(data), "<", "\\u003c"));
}

}  // namespace layer_bench
