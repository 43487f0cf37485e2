#include "results/aligned_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "results/short_names.h"
#include "support/terminal.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kShortestName = 22;

constexpr std::array kSentences{"cause",    "command", "detail",  "message", "reason",
                                "fallback", "lacks",   "by_type", "flags"};
// The first of these is the first to go. Any other column goes after them, from the right.
constexpr std::array kMinorColumns{"source_name",    "attributes",
                                   "module",         "workspace",
                                   "layout",         "versions",
                                   "dram_bandwidth", "arithmetic_intensity",
                                   "macs",           "layer_index",
                                   "layer_type",     "kernel",
                                   "engine",         "input_shapes",
                                   "memory_bound",   "left_out",
                                   "cases",          "arithmetic_throughput",
                                   "latency_bound",  "bytes",
                                   "shape",          "output_shapes",
                                   "interval"};
// These go last, and again the first of them first.
constexpr std::array kMainColumns{"predicted_low",
                                  "predicted_high",
                                  "machine",
                                  "coverage",
                                  "tokens_per_second",
                                  "fits",
                                  "verdict",
                                  "speedup",
                                  "change",
                                  "predicted_time",
                                  "model_duration (us)",
                                  "kernel_duration (us)",
                                  "layer_duration (us)",
                                  "time",
                                  "target",
                                  "kernel_name",
                                  "layer_name",
                                  "case",
                                  "name"};
// One half of such a pair would be taken for the whole.
constexpr std::array kHalves{std::pair{"_low", "_high"}, std::pair{"_read", "_write"}};

bool are_halves(const std::string& one, const std::string& other) {
  return one != other && std::ranges::any_of(kHalves, [&](const auto& half) {
           return replace_all(one, half.first, half.second) ==
                  replace_all(other, half.first, half.second);
         });
}

// "kernel_dram_read (B)" gives "kernel_", "dram_", "read " and "(B)".
std::vector<std::string> words_in_heading(const std::string& heading) {
  std::vector<std::string> words{""};
  for (const char letter : heading) {
    words.back() += letter;
    if (letter == '_' || letter == ' ') words.emplace_back();
  }
  return words;
}

struct PlacedColumn : TextColumn {
  explicit PlacedColumn(TextColumn given) : TextColumn(std::move(given)) {
    const std::size_t end = name.rfind('\n');
    if (end != std::string::npos) group = on_one_line(name.substr(0, end));
    name = on_one_line(name.substr(end + 1));
    for (const std::string& cell : cells) widest_cell = std::max(widest_cell, cell.size());
    width = std::max(widest_cell, name.size());
  }

  bool is_among(const auto& names) const { return std::ranges::count(names, name) != 0; }

  // With its heading on several lines, and any names shortened.
  std::size_t least_width() const {
    std::size_t least = is_numeric ? widest_cell : std::min(widest_cell, kShortestName);
    for (const std::string& word : words_in_heading(name)) {
      least = std::max(least, without_trailing_spaces(word).size());
    }
    return least;
  }

  std::vector<std::string> heading() const {
    std::vector<std::string> lines{""};
    for (const std::string& word : words_in_heading(name)) {
      if (without_trailing_spaces(lines.back() + word).size() > width) lines.emplace_back();
      lines.back() += word;
    }
    std::ranges::transform(lines, lines.begin(), without_trailing_spaces);
    return lines;
  }

  std::string padded(const std::string& text) const {
    return is_numeric ? fmt::format("{:>{}}", text, width) : fmt::format("{:<{}}", text, width);
  }

  std::string group;
  std::size_t widest_cell = 0;
  std::size_t width = 0;
};

class AlignedTable {
 public:
  explicit AlignedTable(std::vector<TextColumn> columns) {
    for (TextColumn& column : columns) columns_.emplace_back(std::move(column));
  }

  // Gives the names of the columns that it leaves out.
  std::vector<std::string> fit_into(std::size_t limit) {
    limit_ = limit;
    if (total_width() <= limit) return {};
    std::erase_if(columns_, [](const PlacedColumn& column) { return column.widest_cell == 0; });
    for (PlacedColumn& column : columns_) {
      column.width = std::max(column.widest_cell, column.least_width());
    }
    if (total_width() > limit) move_sentences_under_rows();
    for (PlacedColumn& column : columns_) column.width = column.least_width();
    std::vector<std::string> left_out;
    while (total_width() > limit && columns_.size() > 1) {
      leave_out(least_needed(), left_out);
    }
    for (PlacedColumn& column : columns_) widen(column, column.widest_cell);
    for (PlacedColumn& column : columns_) widen(column, column.name.size());
    for (PlacedColumn& column : columns_) column.cells = short_names(column.cells, column.width);
    return left_out;
  }

  void print(std::ostream& out) {
    if (columns_.empty()) return;
    print_groups(out);
    std::size_t height = 0;
    for (const PlacedColumn& column : columns_) height = std::max(height, column.heading().size());
    for (; height > 0; --height) {
      print_line(out, [&](const PlacedColumn& column) {
        const std::vector<std::string> lines = column.heading();
        return height > lines.size() ? "" : lines[lines.size() - height];
      });
    }
    for (std::size_t row = 0; row < columns_.front().cells.size(); ++row) {
      print_line(out, [&](const PlacedColumn& column) { return column.cells[row]; });
      for (const PlacedColumn& column : under_rows_) {
        if (column.cells[row].empty()) continue;
        for (const std::string& line : wrap(column.cells[row], limit_ - 4)) {
          out << "    " << line << '\n';
        }
      }
    }
  }

 private:
  std::size_t total_width() const {
    std::size_t total = 0;
    for (const PlacedColumn& column : columns_) {
      total += (total == 0 ? 0 : kColumnGap) + column.width;
    }
    return total;
  }

  void move_sentences_under_rows() {
    const auto is_sentence = [](const PlacedColumn& column) { return column.is_among(kSentences); };
    if (std::ranges::all_of(columns_, is_sentence)) return;
    std::ranges::copy_if(columns_, std::back_inserter(under_rows_), is_sentence);
    std::erase_if(columns_, is_sentence);
  }

  // Never the first column, which names the rows.
  std::vector<PlacedColumn>::iterator least_needed() {
    const auto need_of = [](const PlacedColumn& column) {
      if (column.is_asked_for) return std::ssize(kMinorColumns) + std::ssize(kMainColumns) + 1;
      const auto* minor = std::ranges::find(kMinorColumns, column.name);
      const auto* main = std::ranges::find(kMainColumns, column.name);
      return (minor - kMinorColumns.begin()) +
             (main == kMainColumns.end() ? 0 : main - kMainColumns.begin() + 1);
    };
    return std::prev(
        std::ranges::min_element(columns_.rbegin(), columns_.rend() - 1, {}, need_of).base());
  }

  void leave_out(std::vector<PlacedColumn>::iterator column, std::vector<std::string>& names) {
    const std::string name = column->name;
    names.push_back(column->group.empty() ? name : column->group + " " + name);
    columns_.erase(column);
    const auto half = std::ranges::find_if(columns_, [&](const PlacedColumn& other) {
      return !other.is_asked_for && are_halves(name, other.name);
    });
    if (half == columns_.end()) return;
    names.push_back(half->name);
    columns_.erase(half);
  }

  void widen(PlacedColumn& column, std::size_t wanted) const {
    const std::size_t spare = limit_ - std::min(limit_, total_width());
    column.width = std::clamp(wanted, column.width, column.width + spare);
  }

  // Only the first column of a group has its heading. With no limit, columns make room for it.
  void print_groups(std::ostream& out) {
    std::string line;
    std::size_t start = 0;
    for (std::size_t i = 0; i < columns_.size(); start += columns_[i++].width + kColumnGap) {
      const std::string& group = columns_[i].group;
      if (group.empty() || (i > 0 && group == columns_[i - 1].group)) continue;
      if (!line.empty() && line.size() + kColumnGap > start) {
        const std::size_t before = columns_[i - 1].width;
        widen(columns_[i - 1], before + line.size() + kColumnGap - start);
        start += columns_[i - 1].width - before;
        line.resize(start - kColumnGap, ' ');
      }
      line = fmt::format("{:<{}}{}", line, start, group);
    }
    if (!line.empty()) out << shortened(line, limit_) << '\n';
  }

  void print_line(std::ostream& out, const auto& text_of) const {
    std::vector<std::string> cells(columns_.size());
    std::ranges::transform(columns_, cells.begin(), [&](const PlacedColumn& column) {
      return column.padded(text_of(column));
    });
    out << without_trailing_spaces(join(cells, std::string(kColumnGap, ' '))) << '\n';
  }

  std::vector<PlacedColumn> columns_;
  std::vector<PlacedColumn> under_rows_;
  std::size_t limit_ = 0;
};

}  // namespace

std::string print_aligned(std::ostream& out, std::vector<TextColumn> columns) {
  constexpr std::size_t kNoLimit = SIZE_MAX / 2;
  AlignedTable table(std::move(columns));
  const std::vector<std::string> left_out =
      table.fit_into(width_of(out) == 0 ? kNoLimit : width_of(out));
  table.print(out);
  if (left_out.empty()) return "";
  return "Too wide for this terminal: " + join(left_out, ", ") + ". Piped output has every column.";
}

}  // namespace layer_bench
