// The tables of docs/reference.md come from the program's own tables of axes, ops and fields. Only
// the last column of an op or a field is written by hand. To bring the page up to date, run
// LAYER_BENCH_REWRITE_DOCS=1 scripts/test -R Manual.ItsReference
#include <fmt/format.h>

#include <fstream>

#include "layers/ops/op_table.h"
#include "results/row.h"
#include "results/settings.h"
#include "support/text.h"
#include "tests/docs/pages.h"
#include "tests/support/checks.h"
#include "tests/support/scratch.h"

namespace layer_bench::testing {
namespace {

std::string as_code(const Strings& words) {
  return words.empty() ? "" : "`" + join(words, "`, `") + "`";
}

struct DocumentedNames {
  Strings names;
  std::string meaning;
};

// The table's rows without the names that are gone, and then a row for each that it lacks.
std::vector<DocumentedNames> rows_for(Strings names, const std::string& table) {
  std::vector<DocumentedNames> rows;
  for (const std::string& line : split(table)) {
    if (!line.starts_with("| `")) continue;
    const Strings cells = split(line, '|');
    DocumentedNames row{.meaning = std::string(trimmed(cells.back()))};
    for (const std::string& word : split(cells.at(1), '`')) {
      if (std::erase(names, word) > 0) row.names.push_back(word);
    }
    if (!row.names.empty()) rows.push_back(row);
  }
  for (const std::string& name : names) rows.push_back({{name}, ""});
  for (const DocumentedNames& row : rows) EXPECT_NE(row.meaning, "") << row.names.front();
  return rows;
}

std::string axes_table(const std::string& /*old*/) {
  std::string table = "| Option | Values, with the default in brackets |\n|---|---|\n";
  for (const Axis& axis : axes()) table += fmt::format("| `--{}` | {} |\n", axis.key, axis.help);
  return table;
}

std::string ops_table(const std::string& old) {
  std::string table = "| Ops | Attributes | Meaning, defaults and flops |\n|---|---|---|\n";
  for (const auto& [names, meaning] : rows_for(op_names(), old)) {
    Strings attributes;
    for (const std::string& name : names) {
      for (const std::string& key : find_op_kind(name).attributes) {
        if (std::ranges::count(attributes, key) == 0) attributes.push_back(key);
      }
    }
    table += fmt::format("| {} | {} | {} |\n", as_code(names), as_code(attributes), meaning);
  }
  return table;
}

std::string fields_table(const std::string& old) {
  Strings keys = layer_keys();
  for (const Axis& axis : axes()) {
    if (std::ranges::count(keys, axis.key) == 0) keys.push_back(axis.key);
  }
  std::string table = "| Fields | Meaning |\n|---|---|\n";
  for (const auto& [names, meaning] : rows_for(keys, old)) {
    table += fmt::format("| {} | {} |\n", as_code(names), meaning);
  }
  return table;
}

TEST(Manual, ItsReferenceTablesAreThoseOfTheProgram) {
  const std::filesystem::path file = source_file("docs/reference.md");
  std::string page = read_file(file);
  for (const auto& [name, table_from] :
       {std::pair("axes", &axes_table), {"ops", &ops_table}, {"fields", &fields_table}}) {
    const std::string mark = fmt::format("<!-- generated: {} -->\n\n", name);
    ASSERT_TRUE(contains(page, mark));
    const std::size_t start = page.find(mark) + mark.size();
    const std::size_t size = page.find("\n<!-- end -->", start) - start;
    page.replace(start, size, table_from(page.substr(start, size)));
  }
  if (std::getenv("LAYER_BENCH_REWRITE_DOCS") != nullptr) std::ofstream(file) << page;
  EXPECT_EQ(read_file(file), page);
}

// A table's row and a command cannot be wrapped.
TEST(Manual, ItsProseIsWrappedAtAHundredColumns) {
  for (const std::string& page : manual_pages()) {
    for (const std::string& line : prose_of(source_file(page))) {
      const auto columns =
          std::ranges::count_if(line, [](unsigned char c) { return (c & 0xC0U) != 0x80U; });
      EXPECT_TRUE(line.starts_with('|') || columns <= 100) << page << ": " << line;
    }
  }
}

}  // namespace
}  // namespace layer_bench::testing
