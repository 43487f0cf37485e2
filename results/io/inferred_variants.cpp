#include "results/io/inferred_variants.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "results/io/repeatable_command.h"
#include "results/totals.h"
#include "support/groups.h"
#include "support/statistics.h"

namespace layer_bench {
namespace {

using Parts = std::vector<std::string>;

std::optional<std::int64_t> batch_in(const std::string& part) {
  return part.starts_with('b') ? number_in<std::int64_t>(part.substr(1)) : std::nullopt;
}

// op/network/layer/dtype/layout/bN
bool is_our_case(const Parts& parts) { return parts.size() >= 6 && batch_in(parts[5]); }

// Takes the parts that read "key:value" out of a name's, from that one on.
Record take_marks(Parts& parts, std::size_t first) {
  Record marks;
  for (std::size_t i = first; i < parts.size();) {
    const std::size_t colon = parts[i].find(':');
    if (colon == std::string::npos) {
      ++i;
      continue;
    }
    marks.emplace_back(parts[i].substr(0, colon), parts[i].substr(colon + 1));
    parts.erase(parts.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return marks;
}

// Another program may register several benchmarks under one name. The later ones get a number.
void name_cases(std::vector<Row>& rows) {
  using Family = std::pair<std::int64_t, std::int64_t>;
  std::map<std::string, std::map<Family, std::vector<Row*>>> by_name;
  for (Row& row : rows) {
    if (!row.layer.case_name.empty()) continue;
    const std::string& name = row.run_name;
    const std::size_t suffix = name.ends_with(kRowSuffix) ? kRowSuffix.size() : 0;
    by_name[name.substr(0, name.size() - suffix)][{row.family_index, row.per_family_instance_index}]
        .push_back(&row);
  }
  for (const auto& [name, families] : by_name) {
    for (int number = 0; const auto& [family, own] : families) {
      const std::string unique = ++number == 1 ? name : fmt::format("{}/#{}", name, number);
      for (Row* row : own) row->layer.case_name = unique;
    }
  }
}

// From "network/dtype/layout[/bN][/key:value...]", and the parameters of one of its rows.
void read_settings(Variant& variant, const Value& set) {
  Parts parts = parts_of(variant.name, '/');
  if (parts.size() < 3) return;
  const Record marks = take_marks(parts, 3);
  Settings settings{.batch = parts.size() > 3 ? batch_in(parts[3]) : std::nullopt};
  try {
    settings.set("dtype", parts[1]);
    settings.set("layout", parts[2]);
    for (const auto& [key, text] : marks) {
      settings.profile |= key == "profile";
      const auto number = number_in<std::int64_t>(text.text());
      Value value = number ? Value(number) : text;
      if (text == "true") value = true;
      if (set[key].is_unknown()) {
        settings.set(key == "profile" ? "cache" : key, value);
      } else {
        settings.params.emplace_back(key, set[key]);
      }
    }
  } catch (const InputError&) {
    return;
  }
  // A parameter that was set, and that the name lacks, was set to its default.
  for (const auto& param : set.fields()) {
    if (find_field(marks, param.first) == nullptr) variant.default_params.push_back(param);
  }
  append(settings.params, variant.default_params);
  if (variant.network.empty()) variant.network = parts[0];
  variant.adds_up = settings.algo != Algo::kAll;
  variant.settings = std::move(settings);
}

// The rows of each engine were in no variant.
std::vector<std::string> variants_named_by(const LayerFields& layer) {
  if (layer.variants && !layer.variants->empty()) return *layer.variants;
  Parts parts = parts_of(layer.case_name, '/');
  if (!is_our_case(parts)) return {};
  for (std::string& part : parts) {
    if (part.starts_with("algo:")) part = "algo:all";
  }
  parts.erase(parts.begin() + 2);
  return {join({parts.begin() + 1, parts.end()}, "/")};
}

std::optional<double> inferred_work(const Row& row, const Value& peaks) {
  const LayerFields& layer = row.layer;
  if (const auto floor = row.counter("roofline_floor_seconds")) return rounded(*floor, 3);
  auto bytes = static_cast<double>(layer.bytes.value_or(0));
  for (const Value* shapes : {&layer.input_shapes, &layer.output_shapes}) {
    for (const Value& shape : layer.bytes ? List() : shapes->items()) {
      double of_tensor = sizeof(float);
      for (const Value& size : shape.items()) of_tensor *= size.as_number().value_or(1);
      bytes += of_tensor;
    }
  }
  if (bytes == 0) return std::nullopt;
  return work_of(static_cast<double>(layer.flops.value_or(0)), bytes, layer.dtype, peaks);
}

Member inferred_member(const Row& row, bool is_view, const Run& run) {
  Member member = imported_member(row);
  if (run.is_imported()) return member;
  const LayerFields& layer = row.layer;
  member.role = is_view ? Member::Role::kView : Member::Role::kSelected;
  member.work = inferred_work(row, value_of(run.context, "peaks"));
  if (layer.op == "unsupported") member.op = layer.attributes["type"].text();
  Parts parts = parts_of(layer.case_name, '/');
  const bool is_ours = is_our_case(parts);
  member.params = take_marks(parts, is_ours ? 6 : 1);
  if (is_ours) {
    const bool is_an_engine = layer.variants && layer.variants->empty();
    std::erase_if(member.params,
                  [&](const auto& mark) { return !is_an_engine || mark.first != "algo"; });
  }
  if (member.layer.empty()) member.layer = is_ours ? parts[2] : join(parts, "/");
  if (member.op.empty() && !parts.empty()) member.op = parts[0];
  return member;
}

// Whether nothing that the file shows has left layers out.
bool seems_whole(const Run& run) {
  if (run.was_cut_off || find_field(run.context, "shard") != nullptr) return false;
  return std::ranges::none_of(stored_arguments(run.context), [](const std::string& word) {
    const std::string flag = word.substr(0, word.find('='));
    return flag == "--benchmark_filter" || flag == "--op";
  });
}

// A sweep file's `op` leaves no trace in a run, but for layers that are all of one op.
bool may_be_picked_by_op(const Variant& variant, const Run& run) {
  const std::vector<std::string> words = stored_arguments(run.context);
  return variant.network != "layer" &&
         std::ranges::any_of(words,
                             [](const std::string& word) { return word.starts_with("--sweep"); }) &&
         std::ranges::count(variant.layers, variant.layers.front().op, &Member::op) ==
             std::ssize(variant.layers);
}

// A variant as its rows come, with each member's place in its network if the row says.
struct Gathered {
  Variant variant;
  const LayerFields* own = nullptr;  // a row whose point and parameters are this variant's
  std::multimap<std::int64_t, Member> members;
  bool has_places = true;
};

Variant finished(Gathered& gathered, const Run& run, bool is_whole) {
  Variant variant = std::move(gathered.variant);
  if (gathered.own != nullptr) variant.point = gathered.own->point;
  if (!run.is_imported() || value_of(run.context, "device")["kind"] == "trace") {
    read_settings(variant, gathered.own == nullptr ? Value() : gathered.own->set);
  }
  if (variant.network.empty() && variant.adds_up) variant.network = variant.name;
  const bool has_gaps = gathered.has_places && !run.is_imported() &&
                        gathered.members.rbegin()->first >= std::ssize(gathered.members);
  for (auto& [place, member] : gathered.members) variant.layers.push_back(std::move(member));
  variant.lists_all_layers = is_whole && !has_gaps && !may_be_picked_by_op(variant, run);
  return variant;
}

}  // namespace

Member imported_member(const Row& row) {
  const LayerFields& layer = row.layer;
  const bool is_measured = row.outcome() == Outcome::kMeasured;
  return {
      .layer = layer.name,
      .op = layer.op,
      .case_name = layer.case_name,
      .calls = layer.calls,
      .work = is_measured ? std::optional(row.seconds()) : std::nullopt,
      .role = is_measured && row.real_time == 0 ? Member::Role::kView : Member::Role::kSelected};
}

void infer_variants(Run& run) {
  name_cases(run.rows);
  name_cases(run.views);
  Groups<Gathered> variants;
  std::set<std::string_view> seen;
  const auto gather = [&](const Row& row, bool is_view) {
    if (!seen.insert(row.layer.case_name).second) return;
    std::vector<std::string> names = variants_named_by(row.layer);
    const bool is_foreign = names.empty();
    if (is_foreign) names = {std::filesystem::path(run.origin).stem()};
    for (const std::string& name : names) {
      Gathered& gathered = variants[name];
      gathered.variant.name = name;
      gathered.variant.network = row.layer.network;
      gathered.variant.adds_up = !is_foreign;
      if (gathered.own == nullptr && name == names.front()) gathered.own = &row.layer;
      gathered.has_places &= row.layer.index.has_value();
      gathered.members.emplace(row.layer.index.value_or(std::ssize(gathered.members)),
                               inferred_member(row, is_view, run));
    }
  };
  for (const Row& row : run.rows) gather(row, false);
  for (const Row& view : run.views) gather(view, true);
  const bool is_whole = seems_whole(run);
  for (auto& [name, gathered] : variants) run.variants.push_back(finished(gathered, run, is_whole));
}

}  // namespace layer_bench
