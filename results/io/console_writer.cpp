#include "results/io/console_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "results/figures.h"
#include "results/short_names.h"
#include "results/speedups.h"
#include "support/terminal.h"
#include "support/text.h"

namespace layer_bench {
namespace {

constexpr std::size_t kWidthOfPipedSentences = 120;
constexpr std::size_t kNarrowestName = 24;
constexpr std::size_t kWidestName = 60;

constexpr std::string_view kWholeNetworkHeadings =
    "End to end  As a graph  In context       Alone    Memory";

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
                                       "measured_memory_bound",
                                       "speedup",
                                       "speedup_low",
                                       "speedup_high",
                                       "call_seconds"};

// oneDNN's names have colons too.
std::string without_signature(const std::string& name) {
  return name.ends_with(')') ? function_name(name) : name;
}

std::string kernels_text(const std::vector<KernelFields>& kernels) {
  if (kernels.empty()) return "";
  const std::string first = without_signature(kernels.front().name);
  return kernels.size() == 1 ? first : fmt::format("{} +{}", first, kernels.size() - 1);
}

std::string engine_text(const EngineFields& engine) {
  if (!engine.seconds) return engine.name + ", " + engine.message;
  return fmt::format("{}, {}, {} of workspace, built in {}", engine.name,
                     time_text(*engine.seconds), bytes_text(engine.workspace_bytes.value_or(0)),
                     time_text(engine.build_seconds.value_or(0)));
}

std::string doubts_about_time(const LayerFields& layer) {
  std::string marks;
  if (layer.slow_own_kernel == true) marks += '*';
  if (layer.disturbed == true || layer.throttled == true) marks += '?';
  return marks;
}

// As many on each line as fit.
void print_packed(std::ostream& out, const std::vector<std::string>& items, const std::string& gap,
                  std::size_t width) {
  std::string line;
  for (const std::string& item : items) {
    if (!line.empty() && line.size() + gap.size() + item.size() > width) {
      out << std::exchange(line, "") << '\n';
    }
    line += (line.empty() ? "" : gap) + item;
  }
  if (!line.empty()) out << line << '\n';
}

bool has_aggregates(const Run& run) {
  const Value& settings = value_of(run.context, "settings");
  return settings["repetitions"].as_number() > 1 || settings["runs"].as_number() > 1;
}

}  // namespace

ConsoleWriter::ConsoleWriter(std::ostream& out, const Run& run, ConsoleStyle style)
    : out_(out),
      run_(run),
      style_(std::move(style)),
      width_(width_of(out) == 0 ? kWidthOfPipedSentences : width_of(out)) {
  for (const auto& counter : run.units) {
    if (std::ranges::count(kStandardCounters, counter.first) == 0) {
      other_counters_.push_back(counter);
    }
  }
  fit_names();
  print_line("Case",
             aligned({"Time", "Flops", "DRAM", "Occ", "Bound", "Roof"}) +
                 (shows_kernels_ ? "  Kernel" : ""),
             kBold);
  out_ << std::string(std::min(width_, kWidthOfPipedSentences), '-') << '\n';
}

// On a terminal, the kernels get a column only if that leaves the names enough room.
void ConsoleWriter::fit_names() {
  constexpr std::size_t kNarrowestKernel = 18;
  constexpr std::size_t kComfortableName = 40;
  std::vector<std::string> names;
  std::size_t longest = kNarrowestName;
  const std::size_t suffix = has_aggregates(run_) ? std::string_view("_median").size() : 0;
  for (const Variant& variant : run_.variants) {
    for (const Member& member : variant.layers) {
      if (member.role == Member::Role::kUnselected) continue;
      longest = std::max(longest, names.emplace_back(member.case_name).size() + suffix);
    }
  }
  name_width_ = std::min(longest, kWidestName);
  if (width_of(out_) == 0) return;
  const std::size_t spare = width_ - 2 - aligned(std::vector<std::string>(6)).size();
  shows_kernels_ = spare >= std::min(longest, kComfortableName) + kNarrowestKernel;
  name_width_ = std::min(longest, spare - (shows_kernels_ ? kNarrowestKernel : 0));
  for (auto name = names.begin(); std::string& brief : short_names(names, name_width_ - suffix)) {
    short_names_[*name++] = std::move(brief);
  }
}

void ConsoleWriter::add(const Row& row) {
  std::string name = row.layer.case_name;
  if (!latest_rows_.empty() && latest_rows_.back().layer.case_name != name) end_case();
  latest_rows_.push_back(row);
  has_slow_own_kernel_ |= row.layer.slow_own_kernel == true;
  if (short_names_.contains(name)) name = short_names_[name];
  if (!row.aggregate_name.empty()) name += "_" + row.aggregate_name;
  if (row.error_occurred == true) return print_line(name, "ERROR: " + row.message(), kRed);
  if (row.skipped == true) return print_skip(name, row);
  if (row.is_ratio()) return print_line(name, aligned({three_digits(100 * row.real_time) + " %"}));
  if (row.aggregate_name == "stddev") {
    return print_line(name, aligned({time_text(row.seconds(), style_.time_unit)}));
  }
  const bool is_doubtful =
      !doubts_about_time(row.layer).empty() || row.layer.reference_kernel == true;
  print_line(name, figures_of(row), is_doubtful ? kYellow : nullptr, false);
  print_other_counters(row);
  print_speedup(row);
  if (row.repetition_index == 0) {
    print_engine_notes(row);
    print_engines(row);
  }
}

void ConsoleWriter::print_skip(const std::string& name, const Row& row) {
  const auto [first, is_new] = first_skipped_.try_emplace(row.message(), row.layer.name);
  print_line(name,
             is_new ? "skipped: " + row.message() : "skipped, like " + first->second + " above",
             kYellow);
}

void ConsoleWriter::end_case() {
  std::vector<const Row*> rows;
  for (const Row& row : latest_rows_) rows.push_back(&row);
  if (const std::optional<TypicalRow> typical = typical_row(rows)) {
    const Row& row = *typical->row;
    cases_[row.layer.case_name] = {LayerTime::of(row.outcome(), typical->seconds),
                                   Figure::counter(row, "flops"),
                                   Figure::dram_bytes(row),
                                   row.layer.disturbed == true,
                                   row.layer.slow_own_kernel == true,
                                   SweptLayer::of(row.layer, typical->seconds),
                                   row.counter("speedup")};
    if (const EndToEnd* whole = typical->end_to_end) end_to_ends_.emplace(whole->variant, *whole);
  }
  latest_rows_.clear();
}

void ConsoleWriter::finish() {
  end_case();
  for (const Row& view : run_.views) {
    print_line(short_names_.contains(view.name) ? short_names_[view.name] : view.name,
               "a view: runs nothing");
  }
  print_legend();
  const auto has_row = [&](const Member& member) { return cases_.contains(member.case_name); };
  for (bool is_first = true; const Variant& variant : run_.variants) {
    if (!variant.adds_up || std::ranges::none_of(variant.layers, has_row)) continue;
    if (std::exchange(is_first, false)) {
      out_ << '\n';
      print_line("Totals", aligned({"Time", "Flops", "DRAM"}), kBold);
    }
    print_total(variant);
  }
  print_cliffs();
  print_speedups();
  if (end_to_ends_.empty()) return;
  out_ << '\n';
  name_width_ = std::min(name_width_, width_ - 1 - kWholeNetworkHeadings.size());
  print_line("Whole network", std::string(kWholeNetworkHeadings), kBold);
  for (const Variant& variant : run_.variants) {
    if (end_to_ends_.contains(variant.name)) print_end_to_end(end_to_ends_.at(variant.name));
  }
}

void ConsoleWriter::print_legend() {
  std::vector<std::string> keys{
      "~ modelled",         "= shared samples", "? disturbed or throttled",
      "! reference kernel", "Occ: occupancy",   "Roof: floor / time"};
  if (has_slow_own_kernel_) {
    keys.emplace_back(
        "* our own kernel, far above the floor: the time may be ours and not the layer's");
  }
  out_ << std::string(std::min(width_, kWidthOfPipedSentences), '-') << '\n';
  print_packed(out_, keys, "   ", width_);
}

std::string ConsoleWriter::aligned(const std::vector<std::string>& figures,
                                   const std::string& marks_of_time) const {
  const std::array widths{style_.time_unit.empty() ? 7 : 13, 7, 8, 4, 8, 5};
  std::string text;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    text += fmt::format("{:>{}}{:<{}}", figures[i], widths.at(i), i == 0 ? marks_of_time + " " : "",
                        i == 0 ? 3 : 1);
  }
  text.pop_back();
  return text;
}

std::string ConsoleWriter::figures_of(const Row& row) const {
  const std::string reference = row.layer.reference_kernel == true ? "!" : "";
  const std::string marks = (row.layer.shared_with.empty() ? "" : "=") +
                            doubts_about_time(row.layer) + (shows_kernels_ ? "" : reference);
  std::string text = aligned(
      {time_text(row.seconds(), style_.time_unit), Figure::counter(row, "flops").with_prefix(),
       Figure::dram_bytes(row).with_prefix("B"),
       Figure::counter(row, "achieved_occupancy").as_percent(),
       Figure::counter(row, "memory_bound").as_flag("memory", "compute"),
       Figure::counter(row, "roofline_percent").as_percent()},
      marks);
  if (!shows_kernels_) return text;
  text += "  " + reference + kernels_text(row.layer.kernels);
  return width_of(out_) == 0 ? text : shortened(text, room());
}

std::size_t ConsoleWriter::room() const { return width_ - name_width_ - 1; }

// A name that overflows its column gets a line to itself.
void ConsoleWriter::print_line(const std::string& name, const std::string& rest, const char* colour,
                               bool wraps) {
  std::vector<std::string> lines;
  if (name.size() > name_width_) lines = wrap(name, width_of(out_) == 0 ? name.size() : width_);
  for (const std::string& part : wrap(rest, wraps ? room() : rest.size())) {
    lines.push_back(without_trailing_spaces(
        fmt::format("{:<{}} {}", lines.empty() ? name : "", name_width_, part)));
  }
  const bool is_coloured = style_.has_colour && colour != nullptr;
  out_ << (is_coloured ? colour : "") << join(lines, "\n") << (is_coloured ? kPlain : "") << '\n';
}

void ConsoleWriter::print_note(const std::string& text) {
  out_ << join(wrap(text, width_), "\n") << '\n';
}

void ConsoleWriter::print_other_counters(const Row& row) {
  std::vector<std::string> items;
  for (const auto& [name, unit] : other_counters_) {
    const Figure figure = Figure::counter(row, name);
    if (figure.value) {
      items.push_back(fmt::format("  {}={}", name, figure.with_prefix(unit.text())));
    }
  }
  print_packed(out_, items, "", width_);
}

// Rows that share their samples have the same reason.
void ConsoleWriter::print_engine_notes(const Row& row) {
  if (!row.layer.shared_with.empty()) return;
  if (row.layer.quantizes_activations == true) {
    out_ << "  its time includes rounding its activations to " << row.layer.activations << '\n';
  }
  const std::string& reason = row.layer.fallback;
  if (reason.empty()) return;
  print_note("  fallback: " + reason);
}

// Under `--algo best`: the heuristic's choice, and the winner if that is another.
void ConsoleWriter::print_engines(const Row& row) {
  const std::vector<EngineFields>& engines = row.layer.engines;
  for (const EngineFields& engine : engines) {
    const bool is_heuristic = &engine == engines.data();
    const bool has_won = engine.name == row.layer.engine;
    if (!is_heuristic && !has_won) continue;
    const std::string best = fmt::format("best of {}", engines.size());
    const std::string role = has_won && is_heuristic ? "heuristic, " + best : best;
    print_note(fmt::format("  {}: {}", has_won ? role : "heuristic", engine_text(engine)));
  }
}

void ConsoleWriter::print_total(const Variant& variant) {
  Figure flops{0};
  Figure dram_bytes{0};
  int disturbed = 0;
  double slow_own_seconds = 0;
  std::pair<double, std::string> slowest;
  const Total total = total_of(variant, [&](const Member& member) {
    const auto found = cases_.find(member.case_name);
    if (found == cases_.end()) return LayerTime();
    const CaseFigures& each = found->second;
    if (!each.time.seconds) return each.time;
    const auto calls = static_cast<double>(member.calls);
    const double seconds = calls * *each.time.seconds;
    flops = flops + (Figure{calls} * each.flops);
    dram_bytes = dram_bytes + (Figure{calls} * each.dram_bytes);
    disturbed += each.is_disturbed ? 1 : 0;
    slow_own_seconds += each.is_slow_own ? seconds : 0;
    if (seconds > slowest.first) slowest = {seconds, member.layer};
    return each.time;
  });
  if (total.layers == 0) return print_line(variant.name, "nothing was measured");
  std::string text = aligned({time_text(total.seconds, style_.time_unit), flops.with_prefix(),
                              dram_bytes.with_prefix("B")});
  text += "  " + (total.lacks.empty() ? counted(total.layers, "layer") : "a part: " + total.lacks);
  if (const auto rate = tokens_per_second(variant, total)) text += ", " + token_rate_text(*rate);
  if (disturbed > 0) text += fmt::format(", {} disturbed", disturbed);
  text += fmt::format("; slowest {}, {:.0f}%", slowest.second, 100 * slowest.first / total.seconds);
  print_line(variant.name, text, total.is_whole() ? nullptr : kYellow);
  const auto as_time = [&](double seconds) { return time_text(seconds, style_.time_unit); };
  for (const std::string& remark : remarks_on_total(variant, total, as_time)) {
    print_line("", remark);
  }
  if (slow_own_seconds > 0) {
    print_line("",
               fmt::format("{:.0f}% of that is in rows marked *, and may be our kernels' time",
                           std::ceil(100 * slow_own_seconds / total.seconds)),
               kYellow);
  }
}

void ConsoleWriter::print_speedup(const Row& row) {
  const auto figure = [&](const char* name) { return three_digits(row.counter(name).value_or(0)); };
  std::string line;
  if (row.counter("speedup")) {
    line = fmt::format("  speedup {}, from {} to {}", figure("speedup"), figure("speedup_low"),
                       figure("speedup_high"));
  }
  if (const auto seconds = row.counter("call_seconds")) {
    line += fmt::format("  the call itself takes {}", time_text(*seconds, style_.time_unit));
  }
  if (!line.empty()) out_ << line << '\n';
}

void ConsoleWriter::print_speedups() {
  const auto figures = [&](const Member& member) {
    const auto found = cases_.find(member.case_name);
    return found == cases_.end() ? CaseFigures() : found->second;
  };
  for (const Variant& variant : run_.variants) {
    if (!variant.settings || variant.settings->kernel.empty()) continue;
    const std::string text = speedup_text(
        variant, [&](const Member& member) { return figures(member).time; },
        [&](const Member& member) { return figures(member).speedup; });
    if (!text.empty()) print_note(text);
  }
}

void ConsoleWriter::print_cliffs() {
  if (field_text(run_.context, "dry_run") == "true") return;
  std::vector<SweptVariant> variants;
  for (const Variant& variant : run_.variants) {
    if (!variant.adds_up || !variant.settings) continue;
    SweptVariant& swept = variants.emplace_back(variant.name, variant.settings->values());
    swept.settings.emplace_back("network", variant.network);
    for (const Member& member : variant.layers) {
      const auto found = cases_.find(member.case_name);
      if (found == cases_.end() || !found->second.time.seconds) continue;
      swept.layers.emplace_back(found->second.swept).is_disturbed = found->second.is_disturbed;
    }
  }
  for (const std::string& cliff : cliffs_in(variants, "A cliff")) print_note(cliff);
}

void ConsoleWriter::print_end_to_end(const EndToEnd& whole) {
  std::string text;
  for (const auto& seconds : {std::optional(whole.seconds), whole.graph_seconds,
                              whole.layers_seconds, whole.alone_seconds}) {
    text += fmt::format("{:>10}  ", seconds ? time_text(*seconds, style_.time_unit) : "-");
  }
  print_line(whole.variant, fmt::format("{}{:>8}", text, bytes_text(whole.memory_bytes)));
  if (whole.left_out > 0) print_line("", "without " + counted(whole.left_out, "layer"), kYellow);
  if (!whole.verified) print_line("", "with a wrong output", kRed);
}

}  // namespace layer_bench
