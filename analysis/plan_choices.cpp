#include "analysis/plan_choices.h"

#include <fmt/format.h>

#include <algorithm>

#include "results/totals.h"
#include "support/text.h"

namespace layer_bench {
namespace {

Record names_of(const VariantPlan& plan) {
  return {{"variant", value_of(plan.table.about, "variant")},
          {"target", value_of(plan.table.about, "target")}};
}

std::vector<std::string> predicted_cliffs(const std::vector<VariantPlan>& plans) {
  std::vector<SweptVariant> variants;
  std::ranges::transform(plans, std::back_inserter(variants), &VariantPlan::swept);
  return cliffs_in(variants, "A predicted cliff");
}

std::vector<std::string> notes_on(const std::vector<VariantPlan>& plans) {
  std::vector<std::string> notes{kAllIsModelled};
  for (const VariantPlan& plan : plans) {
    for (const std::string& remark : plan.remarks) {
      if (std::ranges::count(notes, remark) == 0) notes.push_back(remark);
    }
  }
  std::ranges::copy(predicted_cliffs(plans), std::back_inserter(notes));
  return notes;
}

// The settings whose values differ among the plans.
std::vector<std::string> swept_keys(const std::vector<VariantPlan>& plans) {
  std::vector<std::string> keys;
  for (const VariantPlan& plan : plans) {
    for (const auto& [key, value] : plan.swept.settings) {
      const bool varies = std::ranges::any_of(plans, [&](const VariantPlan& other) {
        return value_of(other.swept.settings, key) != value;
      });
      if (varies && std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  }
  return keys;
}

// The first size that is swept runs along the chart, and the other settings name its curves.
Record chart_of(const std::vector<VariantPlan>& plans) {
  const std::vector<std::string> keys = swept_keys(plans);
  const auto size = std::ranges::find_if(keys, [&](const std::string& key) {
    return std::ranges::all_of(plans, [&](const VariantPlan& plan) {
      return value_of(plan.swept.settings, key).as_number() > 0;
    });
  });
  const std::string along = size == keys.end() ? "" : *size;
  List points;
  for (const VariantPlan& plan : plans) {
    std::vector<std::string> words;
    for (const std::string& key : keys) {
      const Value& value = value_of(plan.swept.settings, key);
      if (key == along || value.is_unknown()) continue;
      words.push_back(value.as<std::string>() == nullptr ? key + " " + value.text() : value.text());
    }
    points.emplace_back(Record{{"curve", words.empty() ? plan.swept.name : join(words, ", ")},
                               {"size", value_of(plan.swept.settings, along)}});
  }
  return {{"along", along}, {"points", points}};
}

}  // namespace

Table joined_plans(const std::vector<VariantPlan>& plans) {
  const Table& first = plans.front().table;
  Table all{.columns = {"variant", "target"}};
  all.columns_for_people = all.columns;
  std::ranges::copy(first.columns, std::back_inserter(all.columns));
  std::ranges::copy(first.columns_for_people, std::back_inserter(all.columns_for_people));
  List variants;
  for (const VariantPlan& plan : plans) {
    Record fields = plan.table.about;
    fields.emplace_back("totals", plan.table.totals);
    variants.emplace_back(fields);
    for (const Record& row : plan.table.rows) append(all.rows.emplace_back(names_of(plan)), row);
  }
  all.about = {{"format_version", value_of(first.about, "format_version")},
               {"variants", variants},
               {"cliffs", predicted_cliffs(plans)}};
  return all;
}

Table plan_choices(const std::vector<VariantPlan>& plans) {
  Table table{.columns = {"variant", "target", "predicted_time", "predicted_low", "predicted_high",
                          "floor_time", "tokens_per_second", "memory_bytes", "fits", "coverage"},
              .units = {{"predicted_low", "s"}, {"predicted_high", "s"}},
              .caption = join(notes_on(plans), "\n")};
  for (const VariantPlan& plan : plans) {
    Record& row = table.rows.emplace_back(names_of(plan));
    append(row, plan.table.totals);
    if (const std::optional<double> rate = value_of(row, "tokens_per_second").as_number()) {
      const bool is_bound = value_of(row, "predicted_time").is_unknown();
      set_field(row, "tokens_per_second",
                is_bound ? Value("at most " + three_digits(*rate)) : Value(*rate));
    }
  }
  std::erase_if(table.columns, [&](const std::string& column) {
    return std::ranges::all_of(table.rows, [&](const Record& row) {
      const Value& cell = value_of(row, column);
      return cell.is_unknown() || (column == "coverage" && cell.as_number() == 1);
    });
  });
  return table;
}

Page plan_page(const std::vector<VariantPlan>& plans) {
  const Record& about = plans.front().table.about;
  std::vector<std::string> targets;
  for (const VariantPlan& plan : plans) {
    const std::string target = field_text(names_of(plan), "target");
    if (std::ranges::count(targets, target) == 0) targets.push_back(target);
  }
  Page page{.kind = "plan",
            .title = field_text(about, "network") + ", predicted for " + join(targets, ", "),
            .facts = {{"Planned with", versions_text(value_of(about, "versions").fields())}},
            .notes = notes_on(plans),
            .details = chart_of(plans)};
  Table choices = plan_choices(plans);
  Table layers = joined_plans(plans);
  choices.caption = layers.caption = kAllIsModelled;
  layers.units = choices.units;
  page.add_table("choices", "Choices", choices);
  page.add_table("layers", "Layers", layers);
  return page;
}

}  // namespace layer_bench
