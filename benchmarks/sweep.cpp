#include "benchmarks/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "layers/yaml/network_reader.h"

namespace layer_bench {
namespace {

constexpr std::size_t kMaxCases = 1'000'000;

void check_size(std::size_t count) {
  if (count > kMaxCases) throw InputError(fmt::format("the sweep has over {} cases", kMaxCases));
}

// Each of `so_far` with each of `values`, which `apply` puts into a copy.
template <class Item>
std::vector<Item> crossed(const std::vector<Item>& so_far, const auto& values, const auto& apply) {
  if (values.empty()) return so_far;
  check_size(so_far.size() * values.size());
  std::vector<Item> items;
  for (const Item& item : so_far) {
    for (const auto& value : values) apply(items.emplace_back(item), value);
  }
  return items;
}

std::vector<NetworkSettings> settings_of(const Sweep& sweep) {
  std::vector<NetworkSettings> all(1);
  all = crossed(all, sweep.dtypes, [](auto& settings, auto dtype) { settings.dtype = dtype; });
  all = crossed(all, sweep.batches, [](auto& settings, auto batch) { settings.batch = batch; });
  for (const auto& [name, values] : sweep.params) {
    all = crossed(all, values, [&](auto& settings, const Value& value) {
      settings.params.emplace_back(name, value);
    });
  }
  return all;
}

void add_argument(Variant& variant, const std::string& flag, const std::string& value) {
  variant.arguments.push_back(flag + "=" + value);
}

Variant read_variant(const NetworkSource& source, const NetworkSettings& settings, int threads) {
  Variant variant{.network = std::make_shared<Network>(
                      read_network(source.root, source.default_name, settings)),
                  .batch = settings.batch,
                  .threads = threads,
                  .arguments = source.arguments};
  const std::set<std::string>& used = variant.network->used_params;
  if (settings.dtype) add_argument(variant, "--dtype", name_of(*settings.dtype));
  if (settings.batch != 1 && used.contains("batch")) {
    add_argument(variant, "--batch", std::to_string(settings.batch));
  }
  for (const auto& [name, value] : settings.params) {
    if (!used.contains(name)) continue;
    variant.params.emplace_back(name, value);
    add_argument(variant, "--set", name + "=" + value.text());
  }
  if (threads != 0) add_argument(variant, "--threads", std::to_string(threads));
  return variant;
}

// Where a user would go to mend it: under the first of these keys that the file has.
std::string place_of(const NetworkSource& source, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const yaml::Node* node = source.root.find(key)) return node->place;
  }
  return source.root.place;
}

void check_options_are_used(const Sweep& sweep, const std::vector<Variant>& variants) {
  std::set<std::string> used;
  for (const Variant& variant : variants) {
    used.insert(variant.network->used_params.begin(), variant.network->used_params.end());
  }
  const NetworkSource& first = sweep.networks.front();
  const char* where = sweep.networks.size() == 1 ? "here" : "here or in the other networks";
  if (!sweep.batches.empty() && !used.contains("batch")) {
    throw InputError(fmt::format("{}: --batch is given, but nothing {} uses $batch",
                                 place_of(first, {"inputs", "layers"}), where));
  }
  used.erase("batch");
  for (const auto& [name, values] : sweep.params) {
    if (used.contains(name)) continue;
    throw InputError(fmt::format("{}: --set {} is given, but nothing {} uses ${}{}",
                                 place_of(first, {"params", "layers"}), name, where, name,
                                 suggestion(name, {used.begin(), used.end()})));
  }
}

}  // namespace

std::vector<Variant> variants_of(const Sweep& sweep) {
  std::vector<Variant> variants;
  std::size_t cases = 0;
  for (const NetworkSource& source : sweep.networks) {
    for (const NetworkSettings& settings : settings_of(sweep)) {
      variants.push_back(read_variant(source, settings, sweep.threads));
      cases += variants.back().network->layers.size() * sweep.layouts.size() * sweep.caches.size();
      check_size(cases);
    }
  }
  check_options_are_used(sweep, variants);
  variants = crossed(variants, sweep.layouts, [](Variant& variant, LayoutChoice layout) {
    variant.layout = layout;
    if (layout != LayoutChoice::kAuto) add_argument(variant, "--layout", name_of(layout));
  });
  return crossed(variants, sweep.caches, [](Variant& variant, CacheMode cache) {
    variant.cache = cache;
    if (cache != CacheMode::kCold) add_argument(variant, "--cache", name_of(cache));
  });
}

std::vector<Case> cases_of(const std::vector<Variant>& variants) {
  std::vector<Case> cases;
  std::unordered_map<std::string, std::size_t> places;
  for (const Variant& variant : variants) {
    const auto shared = std::make_shared<const Variant>(variant);
    const std::string variant_name = variant.name();
    for (const Layer& layer : variant.network->layers) {
      Case next(shared, layer);
      const auto [place, is_new] = places.try_emplace(next.name, cases.size());
      if (is_new) {
        cases.push_back(std::move(next));
      } else if (cases[place->second].work_key() != next.work_key()) {
        throw InputError(fmt::format(
            "two different cases would both be named {}: two networks have one name, or $batch "
            "reaches the layer only as a block's parameter",
            next.name));
      }
      std::vector<std::string>& names = cases[place->second].variant_names;
      if (std::ranges::count(names, variant_name) == 0) names.push_back(variant_name);
    }
  }
  return cases;
}

}  // namespace layer_bench
