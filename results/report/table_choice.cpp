#include "results/report/table_choice.h"

#include <algorithm>
#include <array>

#include "results/figures.h"

namespace layer_bench {
namespace {

constexpr std::array kNameColumns{"case",        "variant", "name", "layer_name",
                                  "layer_type",  "op",      "type", "module",
                                  "kernel_name", "Name",    "point"};
constexpr std::array kTimeColumns{"kernel_duration (us)",
                                  "layer_gpu_duration (us)",
                                  "layer_duration (us)",
                                  "duration (us)",
                                  "time",
                                  "time (ms)",
                                  "latency (ms)",
                                  "Self CUDA",
                                  "Self CPU",
                                  "CUDA total",
                                  "CPU total"};

std::string simplified(const std::string& name) { return replace_all(lower_case(name), " ", "_"); }

std::string without_unit(const std::string& column) { return column.substr(0, column.find(" (")); }

// The likeliest first.
std::vector<std::string> spellings_of(const std::string& word) {
  const std::string plain = simplified(word);
  std::vector<std::string> spellings;
  for (const std::string& stem :
       {plain, replace_all(plain, "time", "duration"), replace_all(plain, "duration", "time"),
        "arithmetic_" + plain, "achieved_" + plain}) {
    for (const char* prefix : {"", "kernel_", "layer_", "model_"}) {
      spellings.push_back(prefix + stem);
    }
  }
  return spellings;
}

void sort_by(Table& table, const std::string& column, bool falls) {
  std::ranges::stable_sort(table.rows, [&](const Record& first, const Record& second) {
    const Value* left = find_field(first, column);
    const Value* right = find_field(second, column);
    if (left == nullptr || right == nullptr) return left != nullptr && right == nullptr;
    if (falls) std::swap(left, right);
    if (left->as_number() || right->as_number()) return left->as_number() < right->as_number();
    return left->text() < right->text();
  });
}

bool holds_amounts(const Table& table, const std::string& column) {
  return !column.ends_with("index") && std::ranges::any_of(table.rows, [&](const Record& row) {
    const Value* cell = find_field(row, column);
    return cell != nullptr && cell->as_number();
  });
}

}  // namespace

std::string find_column(const Table& table, const std::string& word, const std::string& option) {
  if (std::ranges::count(table.columns, word) != 0) return word;
  for (const std::string& wanted : spellings_of(word)) {
    std::vector<std::string> found;
    std::ranges::copy_if(table.columns, std::back_inserter(found), [&](const std::string& column) {
      return simplified(column) == wanted || simplified(without_unit(column)) == wanted;
    });
    if (found.size() == 1) return found.front();
    if (found.size() > 1) {
      throw InputError(option + ": '" + word + "' may be '" + join(found, "' or '") + "'");
    }
  }
  throw InputError(option + ": no column is named '" + word + "'; the table has " +
                   join(table.columns, ", "));
}

void keep_matching_rows(Table& table, const NameFilter& filter) {
  std::erase_if(table.rows, [&](const Record& row) {
    std::vector<std::string> names;
    for (const char* column : kNameColumns) {
      if (const Value* name = find_field(row, column)) names.push_back(name->text());
    }
    return !filter(names);
  });
}

void sort_rows(Table& table, const std::string& order) {
  const bool says_how = order.ends_with(":asc") || order.ends_with(":desc");
  const std::string column =
      find_column(table, says_how ? order.substr(0, order.rfind(':')) : order, "--sort");
  sort_by(table, column, says_how ? order.ends_with(":desc") : holds_amounts(table, column));
  table.columns_asked_for = {column};
}

// Tables in one file may have different columns.
void put_slowest_first(Table& table) {
  const auto time_of_all_calls = [](const Record& row) -> std::optional<double> {
    const Value* calls = find_field(row, "calls");
    for (const char* column : kTimeColumns) {
      const Value* time = find_field(row, column);
      if (time == nullptr) continue;
      return (Figure{time->as_number()} * Figure{calls == nullptr ? 1 : calls->as_number()}).value;
    }
    return std::nullopt;
  };
  std::ranges::stable_sort(table.rows, std::greater(), time_of_all_calls);
}

void keep_first_rows(Table& table, std::size_t count) {
  table.rows.resize(std::min(count, table.rows.size()));
}

void keep_cells(Record& row, const std::vector<std::string>& columns) {
  const auto is_dropped = [&](const auto& field) {
    return std::ranges::count(columns, field.first) == 0;
  };
  Record sources = value_of(row, "sources").fields();
  std::erase_if(sources, is_dropped);
  std::erase_if(row, [&](const auto& cell) { return cell.first == "sources" || is_dropped(cell); });
  row.emplace_back("sources", Record(sources));
  row.shrink_to_fit();
}

void keep_columns(Table& table, const std::vector<std::string>& words) {
  std::vector<std::string> columns;
  for (const std::string& word : words) columns.push_back(find_column(table, word, "--columns"));
  for (Record& row : table.rows) keep_cells(row, columns);
  std::erase_if(table.units,
                [&](const auto& unit) { return std::ranges::count(columns, unit.first) == 0; });
  table.columns = table.columns_for_people = table.columns_asked_for = columns;
}

bool is_empty_column(const Table& table, const std::string& column) {
  return std::ranges::none_of(table.rows, [&](const Record& row) {
    const Value* cell = find_field(row, column);
    return cell != nullptr && !(column == "left_out" && *cell == 0);
  });
}

}  // namespace layer_bench
