#include "results/report/report_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

#include "results/cliffs.h"
#include "results/report/flags.h"
#include "results/speedups.h"
#include "results/summary.h"
#include "support/text.h"

namespace layer_bench {
namespace {

std::vector<std::string> flags_of(const Row& row) {
  const LayerFields& layer = row.layer;
  std::vector<std::string> flags = texts_of(value_of(layer.others, "flags"));
  if (row.outcome() != Outcome::kMeasured) flags.push_back(name_of(row.outcome()));
  for (const auto& [flag, is_set] :
       {std::pair{flags::kDisturbed, layer.disturbed == true},
        {flags::kThrottled, layer.throttled == true},
        {flags::kReferenceKernel, layer.reference_kernel == true},
        {flags::kSlowOwnKernel, layer.slow_own_kernel == true},
        {flags::kSlowerThanPredicted, layer.slower_than_predicted == true},
        {flags::kFallback, !layer.fallback.empty()}}) {
    if (is_set) flags.emplace_back(flag.name);
  }
  return flags;
}

Work work_of_row(const Record& counters, const Value& sources, const ReportedLayer& layer) {
  Work work = Work::from(counters, sources, layer.seconds);
  if (work.flops.is_modelled) {
    work.needed_flops = layer.counter("arithmetic_throughput") * Figure{1e9 * layer.row->seconds()};
  }
  return work;
}

// A lone kernel did all of its layer's work, even if nothing counted it apart.
Work work_of_kernel(const KernelFields& kernel, const ReportedLayer& layer) {
  if (layer.fields().kernels.size() > 1) return Work::from(kernel.counters, kernel.sources, {});
  Record counters = kernel.counters;
  Record sources = kernel.sources.fields();
  append(counters, layer.row->counters);
  append(sources, layer.fields().sources.fields());
  return work_of_row(counters, std::move(sources), layer);
}

ReportedLayer layer_of(const Member& member, const TypicalRow& typical, const Section& section) {
  const Row& row = *typical.row;
  ReportedLayer layer{.member = &member,
                      .row = &row,
                      .index = row.layer.index.value_or(std::ssize(section.layers)),
                      .name = row.layer.name.empty() ? member.case_name : row.layer.name,
                      .type = row.layer.op.empty() ? member.op : row.layer.op,
                      .host_seconds = typical.host_seconds,
                      .flags = flags_of(row)};
  if (member.role == Member::Role::kView && !section.is_imported) {
    layer.flags.emplace_back(flags::kView.name);
  } else if (row.outcome() == Outcome::kMeasured) {
    layer.seconds = typical.seconds;
  }
  const std::optional<double> ridge =
      section.is_imported ? section.ridge_for(layer) : row.counter("roofline_ridge");
  Work of_kernels = Work::none();
  for (const KernelFields& kernel : row.layer.kernels) {
    Work work = work_of_kernel(kernel, layer);
    work.derive(ridge);
    of_kernels.add(work);
    layer.kernels.push_back({&kernel, work, kernel.launches.value_or(member.calls)});
  }
  // A table may give only the kernels' counters.
  layer.work = section.is_imported && !layer.kernels.empty()
                   ? of_kernels
                   : work_of_row(row.counters, row.layer.sources, layer);
  layer.work.derive(ridge);
  return layer;
}

const Value& peaks_for(const Record& settings, const Record& context) {
  for (const Value& capacity : value_of(context, "by_threads").items()) {
    if (capacity["threads"].text() == field_text(settings, "threads")) return capacity["peaks"];
  }
  return value_of(context, "peaks");
}

using TypicalRows = std::unordered_map<std::string_view, TypicalRow>;  // by case

TypicalRows typical_rows(const Run& run) {
  std::unordered_map<std::string_view, std::vector<const Row*>> cases;
  for (const std::vector<Row>* rows : {&run.rows, &run.views}) {
    for (const Row& row : *rows) cases[row.layer.case_name].push_back(&row);
  }
  TypicalRows typical;
  for (const auto& [name, rows] : cases) {
    if (const std::optional<TypicalRow> found = typical_row(rows)) typical[name] = *found;
  }
  return typical;
}

Section section_of(const Variant& variant, const TypicalRows& rows, const Run& run) {
  Section section{.name = variant.name,
                  .variant = &variant,
                  .kind = variant.adds_up ? Section::Kind::kLayers : Section::Kind::kAlternatives,
                  .is_imported = run.is_imported(),
                  .is_gpu = value_of(run.context, "device")["kind"] == "cuda"};
  if (!variant.network.empty()) section.settings = {{"network", variant.network}};
  if (variant.settings && !run.is_imported()) append(section.settings, variant.settings->values());
  if (!variant.point.empty()) section.settings.emplace_back("point", variant.point);
  section.settings.shrink_to_fit();
  section.peaks = &peaks_for(section.settings, run.context);
  for (const Member& member : variant.layers) {
    const auto found = rows.find(member.case_name);
    if (found == rows.end()) continue;
    const Row& row = *found->second.row;
    if (section.end_to_end == nullptr) section.end_to_end = found->second.end_to_end;
    if (section.is_imported && !row.layer.module.empty()) section.kind = Section::Kind::kModules;
    section.is_gpu |= row.counter("gpu_seconds").has_value();
    section.layers.push_back(layer_of(member, found->second, section));
  }
  std::ranges::stable_sort(section.layers, {}, &ReportedLayer::index);
  section.sum_up();
  return section;
}

void add_sections(const Run& run, std::vector<Section>& sections) {
  for (const Value& table : run.operator_tables) {
    sections.push_back({.name = table["name"].text(),
                        .kind = Section::Kind::kOperators,
                        .is_imported = true,
                        .peaks = &value_of(run.context, "peaks"),
                        .operators = table["rows"].items(),
                        .operator_units = table["units"].fields(),
                        .operator_totals = table["totals"].fields()});
  }
  const TypicalRows rows = typical_rows(run);
  sections.reserve(sections.size() + run.variants.size());
  for (const Variant& variant : run.variants) {
    Section section = section_of(variant, rows, run);
    if (!section.layers.empty()) sections.push_back(std::move(section));
  }
}

std::vector<std::string> names_of(const ReportedLayer& layer, const Section& section) {
  std::vector names{layer.member->case_name, layer.name, layer.type, layer.fields().module_type,
                    section.name};
  for (const ReportedKernel& kernel : layer.kernels) names.push_back(kernel.fields->name);
  return names;
}

std::string origin_of(const Run& run) {
  const Value context = run.context;
  if (run.is_imported()) {
    const std::string target = context["imported"]["target"].text();
    return "imported, with its figures as published" +
           (target.empty() ? "" : "; judged against a " + target);
  }
  std::vector<std::string> parts{platform_of(run).text()};
  for (const auto& [library, version] : context["versions"].fields()) {
    parts.push_back(library + " " + version.text());
  }
  const std::string day = context["date"].text().substr(0, std::string_view("2026-01-31").size());
  return join(parts, ", ") + (day.empty() ? "" : "; " + day);
}

void add_notes(const Run& run, std::vector<std::string>& notes) {
  if (run.was_cut_off) notes.push_back(run.origin + " was cut off, so its last rows are missing.");
  if (const Value* shard = find_field(run.context, "shard")) {
    notes.push_back(fmt::format("{} is only shard {}/{}; `merge` joins the shards.", run.origin,
                                (*shard)["index"].text(), (*shard)["count"].text()));
  }
  if (field_text(run.context, "dry_run") == "true") {
    notes.push_back(run.origin + " is a dry run, whose times mean nothing.");
  }
  if (const Value* imported = find_field(run.context, "imported")) {
    for (const char* key : {"notes", "doubts"}) {
      std::ranges::copy(texts_of((*imported)[key]), std::back_inserter(notes));
    }
  }
}

// The variants of a sweep assume the same, which is said once.
void add_remarks_on(const Section& section, std::vector<std::string>& notes) {
  const auto as_time = [](double seconds) { return time_text(seconds); };
  if (const auto rate = tokens_per_second(*section.variant, section.total)) {
    notes.push_back(section.name + ": " + token_rate_text(*rate) + ".");
  }
  for (std::string remark : remarks_on_total(*section.variant, section.total, as_time)) {
    if (!section.total.phases.empty()) remark.insert(0, section.name + ": ");
    if (std::ranges::count(notes, remark) == 0) notes.push_back(remark);
  }
}

void add_speedups(const Section& section, std::vector<std::string>& notes) {
  std::map<const Member*, LayerTime> times;
  std::map<const Member*, std::optional<double>> speedups;
  for (const ReportedLayer& layer : section.layers) {
    times[layer.member] = LayerTime::of(layer.row->outcome(), layer.seconds.value_or(0));
    speedups[layer.member] = layer.row->counter("speedup");
  }
  const std::string text = speedup_text(
      *section.variant, [&](const Member& member) { return times[&member]; },
      [&](const Member& member) { return speedups[&member]; });
  if (!text.empty()) notes.push_back(text);
}

// Those that lose the most time come first.
void add_slow_layers(const std::vector<Section>& sections, std::vector<std::string>& notes) {
  constexpr std::size_t kMostShown = 5;
  std::multimap<double, std::string, std::greater<>> by_loss;
  for (const Section& section : sections) {
    for (const ReportedLayer& layer : section.layers) {
      const LayerFields& fields = layer.fields();
      if (fields.slower_than_predicted != true || !fields.shared_with.empty()) continue;
      const double seconds = layer.seconds.value_or(0);
      const double predicted = fields.predicted_time.value_or(0);
      by_loss.emplace(
          (seconds - predicted) * layer.calls(),
          fmt::format("{} of {} took {} on {}, where ~{} is predicted.", layer.name, section.name,
                      time_text(seconds), fields.engine, time_text(predicted)));
    }
  }
  std::ranges::copy(std::views::values(by_loss) | std::views::take(kMostShown),
                    std::back_inserter(notes));
}

std::vector<std::string> measured_cliffs(const Report& report) {
  std::vector<SweptVariant> variants;
  for (const Section& section : report.sections) {
    if (section.kind != Section::Kind::kLayers || section.is_imported) continue;
    SweptVariant& variant = variants.emplace_back(section.name, section.settings);
    for (const ReportedLayer& layer : section.layers) {
      if (layer.seconds) variant.layers.push_back(SweptLayer::of(layer.fields(), *layer.seconds));
    }
  }
  return cliffs_in(variants, "A cliff");
}

void add_notes_on(Section& section, const Run& run, std::vector<std::string>& notes) {
  if (section.variant == nullptr) return;
  if (section.adds_up()) add_remarks_on(section, notes);
  if (find_field(run.units, "speedup") != nullptr) add_speedups(section, notes);
}

}  // namespace

Report report_of(std::vector<Run> given) {
  Report report{.runs = std::make_shared<const std::vector<Run>>(std::move(given))};
  const std::vector<Run>& runs = *report.runs;
  for (const Run& run : runs) {
    report.origins.emplace_back(run.origin, origin_of(run));
    if (const Value* command = find_field(run.context, "command")) {
      report.commands.emplace_back(run.origin, *command);
    }
    for (const auto& unit : run.units) {
      if (find_field(report.units, unit.first) == nullptr) report.units.push_back(unit);
    }
    add_notes(run, report.notes);
    if (const Value* advice = find_field(run.context, "advice");
        advice != nullptr && runs.size() == 1) {
      report.advice = *advice;
    }
    const std::size_t first = report.sections.size();
    add_sections(run, report.sections);
    if (report.sections.size() == first) {
      throw InputError(run.origin + ": it has neither times nor their medians or means");
    }
    for (Section& section : std::span(report.sections).subspan(first)) {
      if (runs.size() > 1) {
        section.name = run.origin + ": " + section.name;
        section.settings.emplace_back("run", run.origin);
      }
      add_notes_on(section, run, report.notes);
    }
  }
  add_slow_layers(report.sections, report.notes);
  if (field_text(runs.front().context, "dry_run") != "true") {
    std::ranges::copy(measured_cliffs(report), std::back_inserter(report.notes));
  }
  return report;
}

void keep_matching_layers(Report& report, const NameFilter& selects, const std::string& pattern) {
  for (Section& section : report.sections) {
    std::erase_if(section.layers,
                  [&](const ReportedLayer& layer) { return !selects(names_of(layer, section)); });
    section.is_filtered = true;
    section.sum_up();
    std::erase_if(section.operators,
                  [&](const Value& row) { return !selects({row["Name"].text(), section.name}); });
  }
  std::erase_if(report.sections,
                [](const Section& each) { return each.layers.empty() && each.operators.empty(); });
  if (report.sections.empty()) throw InputError("--filter '" + pattern + "' matches no layer");
  report.findings.clear();
  report.notes.push_back("Only the layers that match '" + pattern + "' are counted.");
}

}  // namespace layer_bench
