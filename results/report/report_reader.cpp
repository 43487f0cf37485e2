#include "results/report/report_reader.h"

#include <algorithm>
#include <filesystem>
#include <ranges>
#include <set>

#include "results/end_to_end.h"
#include "results/report/flags.h"
#include "results/summary.h"
#include "support/groups.h"
#include "support/text.h"

namespace layer_bench {
namespace {

// The repetition in the middle, with the median's time; or what there is instead.
std::optional<Row> typical_row(const std::vector<const Row*>& rows) {
  for (const Outcome outcome : {Outcome::kFailed, Outcome::kSkipped}) {
    const auto found = std::ranges::find(rows, outcome, &Row::outcome);
    if (found != rows.end()) return **found;
  }
  for (const std::string_view aggregate : kAggregatesBestFirst) {
    std::vector<const Row*> alike = rows;
    std::erase_if(alike, [&](const Row* row) { return row->aggregate != aggregate; });
    if (alike.empty()) continue;
    std::ranges::sort(alike, {}, &Row::seconds);
    Row typical = *alike[alike.size() / 2];
    const Row& lower = *alike[(alike.size() - 1) / 2];
    typical.real_time = (typical.real_time + lower.real_time) / 2;
    typical.cpu_time = (typical.cpu_time + lower.cpu_time) / 2;
    return typical;
  }
  return std::nullopt;
}

std::vector<std::string> flags_of(const ReportedLayer& layer) {
  std::vector<std::string> flags = texts_of(layer.field("flags"));
  if (layer.row->outcome != Outcome::kMeasured) flags.push_back(name_of(layer.row->outcome));
  for (const Flag& flag :
       {flags::kDisturbed, flags::kThrottled, flags::kReferenceKernel, flags::kSlowOwnKernel}) {
    if (layer.field(flag.name) == true) flags.emplace_back(flag.name);
  }
  if (!layer.field(flags::kFallback.name).is_unknown()) flags.emplace_back(flags::kFallback.name);
  return flags;
}

// A lone kernel did all of its layer's work, even if nothing counted it apart.
ReportedKernel kernel_of(const Value& kernel, const ReportedLayer& layer) {
  Record counters = kernel.fields();
  Record sources = kernel["sources"].fields();
  Record samples = kernel["counter_samples"].fields();
  const bool is_alone = layer.field("kernels").items().size() == 1;
  if (is_alone) {
    append(counters, layer.row->counters);
    append(sources, layer.field("sources").fields());
    append(samples, layer.field("counter_samples").fields());
  }
  const auto* launches = kernel["launches"].as<std::int64_t>();
  return {.name = kernel["name"].text(),
          .work = Work::from(counters, sources, is_alone ? layer.seconds : std::nullopt),
          .launches = launches == nullptr ? layer.row->calls() : *launches,
          .samples = samples,
          .other_columns = kernel["other_columns"],
          .flags = texts_of(kernel["flags"])};
}

// For a table that gives only the kernels' counters.
Work sum_of(const std::vector<ReportedKernel>& kernels) {
  Work sum = Work::none();
  for (const ReportedKernel& kernel : kernels) sum.add(kernel.work);
  return sum;
}

ReportedLayer layer_of(std::shared_ptr<const Row> shared, bool is_view, const Section& section) {
  ReportedLayer layer{.row = std::move(shared)};
  const Row& row = *layer.row;
  const std::string case_name = row.case_name();
  const Value& index = layer.field("index");
  layer.index =
      index.as<std::int64_t>() == nullptr ? std::ssize(section.layers) : *index.as<std::int64_t>();
  const bool is_ours = !layer.field("name").is_unknown();
  layer.name = is_ours ? layer.field("name").text() : case_name;
  layer.type = is_ours ? layer.field("op").text() : case_name.substr(0, case_name.find('/'));
  layer.flags = flags_of(layer);
  if (is_view && !section.is_imported) {
    layer.flags.emplace_back(flags::kView.name);
  } else if (row.outcome == Outcome::kMeasured) {
    layer.seconds = row.seconds();
  }
  const std::optional<double> ridge =
      section.is_imported ? section.ridge_for(layer) : row.counter("roofline_ridge");
  for (const Value& kernel : layer.field("kernels").items()) {
    layer.kernels.emplace_back(kernel_of(kernel, layer)).work.derive(ridge);
  }
  layer.work = section.is_imported && !layer.kernels.empty()
                   ? sum_of(layer.kernels)
                   : Work::from(row.counters, layer.field("sources"), layer.seconds);
  layer.work.derive(ridge);
  return layer;
}

// A case that several variants share has the dtype and batch of none, but their names do:
// "vgg19/fp32/auto/b8".
Record settings_in_name(const std::string& variant) {
  const std::vector<std::string> parts = parts_of(variant, '/');
  if (parts.size() < 3) return {};
  Record settings{{"dtype", parts[1]}, {"layout", parts[2]}};
  if (parts.size() > 3 && parts[3].starts_with('b')) {
    if (const auto batch = number_in<std::int64_t>(parts[3].substr(1))) {
      settings.emplace_back("batch", batch);
    }
  }
  const auto pass =
      std::ranges::find_if(parts, [](const auto& part) { return part.starts_with("pass:"); });
  settings.emplace_back("pass", pass == parts.end() ? "forward" : parts_of(*pass, ':').back());
  return settings;
}

Record settings_of(const std::string& variant, const Row& row, bool is_imported) {
  Record settings;
  const auto add = [&](const std::string& key, const Value* value) {
    if (value != nullptr && find_field(settings, key) == nullptr) {
      settings.emplace_back(key, *value);
    }
  };
  add("network", find_field(row.layer, "network"));
  if (!is_imported && !settings.empty()) append(settings, settings_in_name(variant));
  for (const char* key : {"point", "cache", "algo", "threads", "fuse"}) {
    add(key, find_field(row.layer, key));
  }
  if (const Value* params = find_field(row.layer, "set")) {
    for (const auto& [key, value] : params->fields()) add(key, &value);
  }
  return settings;
}

// "conv/vgg19/fc6/fp32/auto/b1/algo:x/size:3" gives "vgg19/fp32/auto/b1/algo:all/size:3".
std::string variant_of_engine(const std::string& case_name) {
  std::vector<std::string> parts = parts_of(case_name, '/');
  for (std::string& part : parts) {
    if (part.starts_with("algo:")) part = "algo:all";
  }
  if (parts.size() > 3) parts.erase(parts.begin() + 2);
  return join({parts.begin() + 1, parts.end()}, "/");
}

Value peaks_for(const Record& settings, const Value& context) {
  for (const Value& capacity : context["by_threads"].items()) {
    if (capacity["threads"].text() == field_text(settings, "threads")) return capacity["peaks"];
  }
  return context["peaks"];
}

class RunReader {
 public:
  explicit RunReader(const Run& run) : run_(run), context_(run.context) {
    for (const Value& table : run.operator_tables) {
      sections_[table["name"].text()] = {.name = table["name"].text(),
                                         .kind = Section::Kind::kOperators,
                                         .is_imported = true,
                                         .operators = table["rows"].items(),
                                         .operator_units = table["units"].fields(),
                                         .operator_totals = table["totals"].fields()};
    }
    Groups<std::vector<const Row*>> cases;
    for (const Row& row : run.rows) {
      cases[row.case_name()].push_back(&row);
      end_to_ends_.add(row);
    }
    for (const auto& [name, rows] : cases) {
      if (std::optional<Row> row = typical_row(rows)) add(std::move(*row), false);
    }
    for (const Row& view : run.views) add(view, true);
  }

  std::vector<Section> take_sections() {
    std::vector<Section> sections;
    for (auto& [name, section] : sections_) {
      section.is_gpu |= std::ranges::any_of(section.layers, [](const ReportedLayer& layer) {
        return layer.counter("gpu_seconds").value.has_value();
      });
      std::ranges::stable_sort(section.layers, {}, &ReportedLayer::index);
      sections.push_back(std::move(section));
    }
    return sections;
  }

 private:
  void add(Row row, bool is_view) {
    const auto shared = std::make_shared<const Row>(std::move(row));
    const std::vector<std::string> variants = variants_of(*shared);
    for (const std::string& variant : variants) {
      Section& section = sections_[variant];
      if (section.layers.empty()) section = section_for(variant, *shared);
      // A row that several variants share has the point of only one of them.
      if (!is_view && variants.size() == 1 && has_own_row_.insert(variant).second) {
        section.settings = settings_of(variant, *shared, run_.is_imported());
      }
      section.layers.push_back(layer_of(shared, is_view, section));
    }
  }

  std::vector<std::string> variants_of(const Row& row) const {
    const Value* variants = find_field(row.layer, "variants");
    if (variants == nullptr) return {std::filesystem::path(run_.origin).stem()};
    if (variants->items().empty()) return {variant_of_engine(row.case_name())};
    return texts_of(*variants);
  }

  Section section_for(const std::string& variant, const Row& row) const {
    Section section{.name = variant,
                    .settings = settings_of(variant, row, run_.is_imported()),
                    .is_imported = run_.is_imported(),
                    .is_gpu = context_["device"]["kind"] == "cuda"};
    section.peaks = peaks_for(section.settings, context_);
    section.end_to_end = end_to_ends_.of(variant);
    if (row.layer.empty() || field_text(row.layer, "algo") == "all") {
      section.kind = Section::Kind::kAlternatives;
    }
    if (section.is_imported && find_field(row.layer, "module") != nullptr) {
      section.kind = Section::Kind::kModules;
    }
    return section;
  }

  const Run& run_;
  Value context_;
  EndToEnds end_to_ends_;
  Groups<Section> sections_;
  std::set<std::string> has_own_row_;  // variants
};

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
  if (field_text(run.context, "dry_run") == "true") {
    notes.push_back(run.origin + " is a dry run, whose times mean nothing.");
  }
  if (const Value* imported = find_field(run.context, "imported")) {
    for (const char* key : {"notes", "doubts"}) {
      std::ranges::copy(texts_of((*imported)[key]), std::back_inserter(notes));
    }
  }
}

}  // namespace

Report report_of(std::span<const Run> runs) {
  Report report;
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
    std::vector<Section> sections = RunReader(run).take_sections();
    if (sections.empty()) {
      throw InputError(run.origin + ": it has neither times nor their medians or means");
    }
    for (Section& section : sections) {
      if (runs.size() > 1) {
        section.name = run.origin + ": " + section.name;
        section.settings.emplace_back("run", run.origin);
      }
      report.sections.push_back(std::move(section));
    }
  }
  return report;
}

}  // namespace layer_bench
