#include "results/io/console_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "results/figures.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::size_t kLineWidth = 120;
constexpr std::size_t kNarrowestName = 36;
constexpr std::size_t kWidestName = 60;

constexpr auto kRed = "\033[31m";
constexpr auto kYellow = "\033[33m";
constexpr auto kBold = "\033[1m";
constexpr auto kPlain = "\033[0m";

// Each has a column, or is left to the files. Any other gets a line under its row.
constexpr std::array kStandardCounters{"flops",
                                       "dram_read_bytes",
                                       "dram_write_bytes",
                                       "achieved_occupancy",
                                       "memory_bound",
                                       "roofline_percent",
                                       "roofline_floor_seconds",
                                       "roofline_ridge",
                                       "arithmetic_intensity",
                                       "arithmetic_throughput",
                                       "theoretical_occupancy",
                                       "gpu_seconds",
                                       "host_seconds",
                                       "executed_flops",
                                       "executed_fp32_flops",
                                       "executed_fp16_flops",
                                       "executed_fp64_flops",
                                       "executed_tensor_flops",
                                       "measured_intensity",
                                       "measured_memory_bound"};

// oneDNN's names have colons too.
std::string without_signature(const std::string& name) {
  return name.ends_with(')') ? function_name(name) : name;
}

std::vector<std::string> kernel_names(const Row& row) {
  std::vector<std::string> names;
  for (const Value& kernel : value_of(row.layer, "kernels").items()) {
    names.push_back(without_signature(kernel["name"].text()));
  }
  return names;
}

std::string kernels_text(const Row& row) {
  const std::vector<std::string> names = kernel_names(row);
  return names.size() <= 1 ? join(names, "")
                           : fmt::format("{} +{}", names.front(), names.size() - 1);
}

std::string engine_text(const Record& engine) {
  const auto number = [&](const char* name) {
    return find_field(engine, name)->as_number().value_or(0);
  };
  const std::string name = field_text(engine, "name");
  if (find_field(engine, "seconds") == nullptr) return name + ", " + field_text(engine, "message");
  return fmt::format("{}, {}, {}B of workspace, built in {}", name, time_text(number("seconds")),
                     with_prefix(number("workspace_bytes")), time_text(number("build_seconds")));
}

bool is_disturbed(const Row& row) { return field_text(row.layer, "disturbed") == "true"; }
bool is_throttled(const Row& row) { return field_text(row.layer, "throttled") == "true"; }
bool is_reference(const Row& row) { return field_text(row.layer, "reference_kernel") == "true"; }
bool is_slow_own(const Row& row) { return field_text(row.layer, "slow_own_kernel") == "true"; }

}  // namespace

ConsoleWriter::ConsoleWriter(std::ostream& out, const RunHeader& header, ConsoleStyle style)
    : out_(out),
      style_(std::move(style)),
      name_width_(std::clamp(header.longest_name, kNarrowestName, kWidestName)) {
  for (const CounterColumn& counter : header.counters) {
    if (std::ranges::count(kStandardCounters, counter.name) == 0) {
      other_counters_.push_back(counter);
    }
  }
  print_line("Case", aligned({"Time", "Flops", "DRAM", "Occ", "Bound", "Roof"}) + "  Kernel",
             kBold);
  out_ << std::string(kLineWidth, '-') << '\n';
}

void ConsoleWriter::add(const Row& row) {
  totals_.add(row);
  end_to_ends_.add(row);
  has_slow_own_kernel_ |= is_slow_own(row);
  std::string name = field_text(row.layer, "case");
  if (!row.aggregate.empty()) name += "_" + row.aggregate;
  if (row.outcome == Outcome::kFailed) return print_line(name, "ERROR: " + row.message, kRed);
  if (row.outcome == Outcome::kSkipped) return print_line(name, "skipped: " + row.message, kYellow);
  if (row.is_ratio) return print_line(name, aligned({three_digits(100 * row.real_time) + " %"}));
  if (row.aggregate == "stddev") {
    return print_line(name, aligned({time_text(row.seconds(), style_.time_unit)}));
  }
  const bool is_doubtful =
      is_reference(row) || is_slow_own(row) || is_disturbed(row) || is_throttled(row);
  print_line(name, figures_of(row), is_doubtful ? kYellow : nullptr);
  print_other_counters(row);
  if (row.aggregate.empty() && row.repetition_index == 0) {
    print_fallback(row);
    print_engines(row);
  }
}

void ConsoleWriter::finish(const std::vector<Record>& views) {
  for (const Record& view : views) print_line(field_text(view, "case"), "a view: runs nothing");
  out_ << std::string(kLineWidth, '-') << '\n'
       << "~ modelled   = shared samples   ? disturbed or throttled   ! reference kernel   "
          "Occ: occupancy   Roof: floor / time\n";
  if (has_slow_own_kernel_) {
    out_ << "* our own kernel, far above the floor: the time may be ours and not the layer's\n";
  }
  const std::vector<Total> totals = totals_.by_variant();
  if (totals.empty()) return;
  out_ << '\n';
  print_line("Totals", aligned({"Time", "Flops", "DRAM"}), kBold);
  for (const Total& total : totals) print_total(total);
  for (bool is_first = true; const Total& total : totals) {
    const Value figures = end_to_ends_.of(total.variant);
    if (figures.is_unknown()) continue;
    if (std::exchange(is_first, false)) {
      out_ << '\n';
      print_line("Whole network", "End to end  As a graph  In context       Alone    Memory",
                 kBold);
    }
    print_end_to_end(total.variant, figures);
  }
}

std::string ConsoleWriter::aligned(const std::vector<std::string>& figures) const {
  const std::array widths{style_.time_unit.empty() ? 7 : 13, 7, 8, 4, 8, 5};
  std::string text;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    text += fmt::format("{}{:>{}}", i == 0 ? "" : " ", figures[i], widths.at(i));
  }
  return text;
}

std::string ConsoleWriter::figures_of(const Row& row) const {
  std::string text = aligned({time_text(row.seconds(), style_.time_unit),
                              Figure::counter(row, "flops").with_prefix(),
                              Figure::dram_bytes(row).with_prefix("B"),
                              Figure::counter(row, "achieved_occupancy").as_percent(),
                              Figure::counter(row, "memory_bound").as_flag("memory", "compute"),
                              Figure::counter(row, "roofline_percent").as_percent()});
  text += field_text(row.layer, "shared_with").empty() ? "  " : " =";
  if (is_reference(row)) text += '!';
  if (is_slow_own(row)) text += '*';
  if (is_disturbed(row) || is_throttled(row)) text += '?';
  text += kernels_text(row);
  return text.size() > room() ? text.substr(0, room() - 2) + ".." : text;
}

std::size_t ConsoleWriter::room() const { return kLineWidth - name_width_ - 1; }

// A name that overflows its column gets a line to itself, and a long message wraps.
void ConsoleWriter::print_line(const std::string& name, const std::string& rest,
                               const char* colour) {
  std::vector<std::string> lines;
  if (name.size() > name_width_) lines = wrap(name, kLineWidth);
  for (const std::string& part : wrap(rest, room())) {
    lines.push_back(fmt::format("{:<{}} {}", lines.empty() ? name : "", name_width_, part));
  }
  const bool is_coloured = style_.has_colour && colour != nullptr;
  out_ << (is_coloured ? colour : "") << join(lines, "\n") << (is_coloured ? kPlain : "") << '\n';
}

void ConsoleWriter::print_other_counters(const Row& row) {
  std::string line;
  for (const auto& [name, unit] : other_counters_) {
    const Figure figure = Figure::counter(row, name);
    if (!figure.value) continue;
    const std::string item = fmt::format("  {}={}", name, figure.with_prefix(unit));
    if (!line.empty() && line.size() + item.size() > kLineWidth) {
      out_ << std::exchange(line, "") << '\n';
    }
    line += item;
  }
  if (!line.empty()) out_ << line << '\n';
}

// Rows that share their samples have the same reason.
void ConsoleWriter::print_fallback(const Row& row) {
  const std::string reason = field_text(row.layer, "fallback");
  if (reason.empty() || !field_text(row.layer, "shared_with").empty()) return;
  for (const std::string& line : wrap("  fallback: " + reason, kLineWidth)) out_ << line << '\n';
}

// Under `--algo best`: the heuristic's choice, and the winner if that is another.
void ConsoleWriter::print_engines(const Row& row) {
  const List& engines = value_of(row.layer, "engines").items();
  const std::string winner = field_text(row.layer, "engine");
  for (const Value& entry : engines) {
    const Record& engine = entry.fields();
    const bool is_heuristic = &entry == engines.data();
    const bool has_won = field_text(engine, "name") == winner;
    if (!is_heuristic && !has_won) continue;
    const std::string best = fmt::format("best of {}", engines.size());
    const std::string role = has_won && is_heuristic ? "heuristic, " + best : best;
    for (const std::string& line :
         wrap(fmt::format("  {}: {}", has_won ? role : "heuristic", engine_text(engine)),
              kLineWidth)) {
      out_ << line << '\n';
    }
  }
}

void ConsoleWriter::print_total(const Total& total) {
  if (total.measured == 0) return print_line(total.variant, "nothing was measured");
  std::string text = aligned({time_text(total.seconds, style_.time_unit), total.flops.with_prefix(),
                              total.dram_bytes.with_prefix("B")});
  text += "  " + counted(total.measured, "layer");
  if (total.left_out > 0) text += fmt::format(", {} left out", total.left_out);
  if (total.disturbed > 0) text += fmt::format(", {} disturbed", total.disturbed);
  text += fmt::format("; slowest {}, {:.0f}%", total.slowest_layer,
                      100 * total.slowest_seconds / total.seconds);
  print_line(total.variant, text);
  if (total.slow_own_seconds > 0) {
    print_line("",
               fmt::format("{:.0f}% of that is in rows marked *, and may be our kernels' time",
                           std::ceil(100 * total.slow_own_seconds / total.seconds)),
               kYellow);
  }
}

void ConsoleWriter::print_end_to_end(const std::string& variant, const Value& figures) {
  std::string text;
  for (const char* key : {"seconds", "graph_seconds", "layers_seconds", "alone_seconds"}) {
    const std::optional<double> seconds = figures[key].as_number();
    text += fmt::format("{:>10}  ", seconds ? time_text(*seconds, style_.time_unit) : "-");
  }
  text += fmt::format("{:>8}", Figure{figures["memory_bytes"].as_number()}.with_prefix("B"));
  print_line(variant, text);
  const auto* left_out = figures["left_out"].as<std::int64_t>();
  if (left_out != nullptr && *left_out > 0) {
    print_line("", "without " + counted(*left_out, "layer"), kYellow);
  }
  if (figures["verified"] != true) print_line("", "with a wrong output", kRed);
}

}  // namespace layer_bench
