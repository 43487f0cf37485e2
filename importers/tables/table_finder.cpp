#include "importers/tables/table_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "importers/tables/spreadsheet.h"
#include "support/groups.h"
#include "support/json.h"
#include "support/text.h"

namespace layer_bench {
namespace {

using Kind = PublishedTable::Kind;

// Only YOLO's have titles, if someone wrote them.
std::string title_of(const PublishedTable& table, const std::string& line_before) {
  constexpr std::size_t kLongestTitle = 40;
  if (table.kind == Kind::kOperators) return "operators";
  if (table.kind == Kind::kXsp) {
    return find_field(table.units, "kernel_name") == nullptr ? "layers" : "kernels";
  }
  return !line_before.empty() && line_before.size() <= kLongestTitle ? line_before : "modules";
}

// Joins pages that were pasted one after another, or sheets that each repeat the header.
class Binder {
 public:
  void add(PublishedTable table, const std::string& line_before) {
    std::set<std::string> keys;
    for (const Value& row : table.rows) {
      keys.insert(Value(List{row["layer_index"], row["layer_name"], row["kernel_name"]}).text());
    }
    if (continues(table, keys)) {
      PublishedTable& last = tables.back().table;
      last.rows.insert(last.rows.end(), table.rows.begin(), table.rows.end());
      last.notes.insert(last.notes.end(), table.notes.begin(), table.notes.end());
      if (table.rows_claimed) last.rows_claimed = table.rows_claimed;
      keys_of_last_.merge(keys);
    } else {
      const std::string title = title_of(table, line_before);
      tables.push_back({std::move(table), title});
      keys_of_last_ = keys;
    }
  }

  std::vector<TitledTable> tables;

 private:
  bool continues(const PublishedTable& table, const std::set<std::string>& keys) const {
    if (tables.empty() || table.kind != Kind::kXsp) return false;
    const PublishedTable& last = tables.back().table;
    const bool restarts = table.rows.front()["layer_index"] == last.rows.front()["layer_index"] &&
                          last.rows.back()["layer_index"] != last.rows.front()["layer_index"];
    const bool is_whole = last.rows_claimed == static_cast<double>(last.rows.size());
    return table.units == last.units && !restarts && !is_whole &&
           std::ranges::none_of(keys, [&](const auto& key) { return keys_of_last_.contains(key); });
  }

  std::set<std::string> keys_of_last_;
};

void check_count(PublishedTable& table) {
  if (!table.rows_claimed || table.rows_claimed == static_cast<double>(table.rows.size())) return;
  table.notes.push_back(fmt::format("The table on line {} has {}, but its page says {:g}.",
                                    table.line_number, counted(std::ssize(table.rows), "row"),
                                    *table.rows_claimed));
}

// A table that `report` wrote has columns of ours, which a report makes again.
void part_by_variant(const TitledTable& titled, const std::string& origin,
                     std::vector<TitledTable>& parts) {
  PublishedTable empty = titled.table;
  empty.rows.clear();
  Groups<List> variants;
  std::set<std::string> modelled;
  for (const Value& row : titled.table.rows) {
    Record cells = row.fields();
    for (const char* column : {"variant", "case", "flags", "sources"}) {
      set_field(cells, column, {});
      set_field(empty.units, column, {});
    }
    if (row["sources"].text().starts_with('{')) {
      const Value sources = read_json(row["sources"].text(), origin + ": a cell of sources").value;
      for (const auto& [column, source] : sources.fields()) {
        if (source == "modelled") modelled.insert(column);
      }
      if (empty.kind == Kind::kXsp) cells.emplace_back("sources", sources);
    }
    variants[row["variant"].text()].emplace_back(cells);
  }
  if (!modelled.empty()) {
    empty.notes.push_back(
        "The table calls these modelled: " + join({modelled.begin(), modelled.end()}, ", ") + ".");
  }
  for (auto& [variant, rows] : variants) {
    parts.push_back({empty, variant.empty() ? titled.title : variant});
    parts.back().table.rows = std::move(rows);
    empty.notes.clear();
  }
}

}  // namespace

std::vector<TitledTable> find_tables(SourceText text) {
  Binder binder;
  std::string line_before;
  while (!text.has_ended()) {
    std::optional<PublishedTable> table;
    for (const auto read : {read_xsp_table, read_torch_table, read_yolo_table}) {
      if (!table) table = read(text);
    }
    if (!table) {
      if (const std::string line = as_plain_text(text.line()); !line.empty()) line_before = line;
      text.advance();
    } else if (table->rows.empty()) {
      throw text.error_at(table->line_number, "the table has a header, but no rows");
    } else {
      binder.add(std::move(*table), std::exchange(line_before, ""));
    }
  }
  std::vector<TitledTable> parts;
  for (TitledTable& titled : binder.tables) {
    check_count(titled.table);
    part_by_variant(titled, text.origin(), parts);
  }
  return parts;
}

}  // namespace layer_bench
