#include "benchmarks/cases/sweep.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "layers/fusion.h"

namespace layer_bench {
namespace {

constexpr std::size_t kMaxCases = 1'000'000;

void check_size(std::size_t count) {
  if (count > kMaxCases) throw InputError(fmt::format("the sweep has over {} cases", kMaxCases));
}

// Each of a sweep's points, or a nameless one, under each combination of its axes' values. The last
// axis changes fastest. Threads change slowest, because that reopens the device.
class Grid {
 public:
  explicit Grid(const Sweep& sweep) : axes_(sweep.axes), points_(sweep.points) {
    std::ranges::stable_partition(axes_,
                                  [](const SweptValues& axis) { return axis.first == "threads"; });
    if (points_.empty()) points_.emplace_back();
    size_ = points_.size();
    for (const auto& [key, values] : axes_) check_size(size_ *= values.size());
  }

  std::size_t size() const { return size_; }

  Point operator[](std::size_t index) const {
    Point point = points_[index % points_.size()];
    index /= points_.size();
    for (const auto& [key, values] : std::views::reverse(axes_)) {
      point.settings.emplace(point.settings.begin(), key, values[index % values.size()]);
      index /= values.size();
    }
    return point;
  }

 private:
  std::vector<SweptValues> axes_;
  std::vector<Point> points_;
  std::size_t size_ = 0;
};

bool is_param_of(const NetworkSource& source, const std::string& key) {
  const yaml::Node* params = source.root.find("params");
  return find_axis(key) == nullptr ||
         (yields_to_param(key) && params != nullptr && params->find(key) != nullptr);
}

LoadedVariant read_variant(const NetworkSource& source, const Point& point, const Sweep& sweep) {
  LoadedVariant variant = sweep.base;
  Settings& settings = variant.settings;
  for (const auto& [key, value] : point.settings) {
    if (is_param_of(source, key)) {
      settings.params.emplace_back(key, value);
      continue;
    }
    try {
      settings.set(key, value);
    } catch (const InputError& error) {
      const auto place = sweep.places.find(key);
      throw InputError((place == sweep.places.end() ? "--" + key : place->second) + ": " +
                       error.what());
    }
  }
  const NetworkSettings asked{settings.batch, settings.dtype, settings.params, settings.pass,
                              settings.weights};
  Network network = source.read(asked);
  network = fused(std::move(network), settings.fuse ? Fusion::kAll : Fusion::kMarked);
  if (source.values_for) variant.read_values = std::bind_front(source.values_for, asked);

  const auto is_used = [&](const std::string& key) { return network.used_params.contains(key); };
  settings.dtype = network.dtype;
  settings.batch = is_used("batch") ? std::optional(network.batch) : std::nullopt;
  std::erase_if(settings.params, [&](const auto& param) { return !is_used(param.first); });
  settings.params.insert(settings.params.begin(), source.params.begin(), source.params.end());
  variant.point = point.name;
  variant.arguments.insert(variant.arguments.begin(), source.arguments.begin(),
                           source.arguments.end());
  for (const auto& [key, value] : point.settings) {
    const bool is_param = is_param_of(source, key);
    if ((is_param || key == "batch") && !is_used(key)) continue;
    variant.arguments.push_back(
        fmt::format("--{}{}={}", is_param ? "set=" : "", key, value.text()));
  }
  variant.network = std::make_shared<Network>(std::move(network));
  return variant;
}

// What an exclusion is held against: what was chosen, and then the defaults.
Record settings_for_exclusions(const NetworkSource& source, const Point& point,
                               const LoadedVariant& base) {
  Record chosen = point.settings;
  append(chosen, {{"network", source.name()},
                  {"point", point.name},
                  {"dtype", "native"},
                  {"weights", "native"},
                  {"batch", 1}});
  append(chosen, base.settings.values());
  return chosen;
}

// The same once the network is read, which settles "native" and the parameters' defaults.
Record resolved(Record settings, const Network& network) {
  settings.insert(settings.begin(), {"dtype", name_of(network.dtype)});
  append(settings, network.default_params);
  return settings;
}

bool is_excluded(const Sweep& sweep, const Record& settings) {
  const auto holds = [&](const SweptValues& condition) {
    const Value* value = find_field(settings, condition.first);
    return value != nullptr &&
           std::ranges::count(condition.second, value->text(), &Value::text) != 0;
  };
  return std::ranges::any_of(sweep.exclusions,
                             [&](const auto& all) { return std::ranges::all_of(all, holds); });
}

// From each network's size at its first and last points, so that a sweep that is far too large is
// refused before it fills the memory.
void check_likely_size(const Sweep& sweep, const Grid& grid) {
  constexpr std::size_t kFewPoints = 100;
  if (grid.size() <= kFewPoints) return;
  std::size_t cases = 0;
  for (const NetworkSource& source : sweep.networks) {
    auto kept = std::views::iota(std::size_t{0}, grid.size()) | std::views::filter([&](auto i) {
                  return !is_excluded(sweep, settings_for_exclusions(source, grid[i], sweep.base));
                });
    if (kept.empty()) continue;
    const auto layers_at = [&](std::size_t i) {
      return read_variant(source, grid[i], sweep).network->layers.size();
    };
    const std::size_t points = sweep.exclusions.empty() ? grid.size() : std::ranges::distance(kept);
    check_size(cases += points * std::min(layers_at(kept.front()), layers_at(kept.back())));
  }
}

// Where a user would go to mend it: under the first of these keys that the file has.
std::string place_of(const NetworkSource& source, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (const yaml::Node* node = source.root.find(key)) return node->place;
  }
  return source.root.place;
}

void check_are_used(const std::set<std::string>& given, const std::set<std::string>& used,
                    const Sweep& sweep) {
  std::vector<std::string> params(used.begin(), used.end());
  std::erase(params, "batch");
  for (const std::string& name : given) {
    const bool is_batch = name == "batch";
    if (used.contains(name) || (find_axis(name) != nullptr && !is_batch)) continue;
    const std::string hint = is_batch ? "" : suggestion(name, params);
    if (sweep.places.contains(name)) {
      throw InputError(fmt::format("{}: no network uses ${}{}", sweep.places.at(name), name, hint));
    }
    throw InputError(fmt::format(
        "{}: {} is given, but nothing {} uses ${}{}",
        place_of(sweep.networks.front(), {is_batch ? "inputs" : "params", "layers"}),
        is_batch ? "--batch" : "--set " + name,
        sweep.networks.size() == 1 ? "here" : "here or in the other networks", name, hint));
  }
}

// Rows under the name of a format that none of them has would show that it gains nothing.
void check_weights_are_used(const std::vector<LoadedVariant>& variants) {
  bool is_asked = false;
  for (const LoadedVariant& variant : variants) {
    if (variant.settings.weights <= WeightFormat::kNone) continue;
    is_asked = true;
    const auto is_packed = [](const Layer& layer) { return layer.op->packing() != nullptr; };
    if (std::ranges::any_of(variant.network->layers, is_packed) ||
        variant.settings.pass != Pass::kForward) {
      return;
    }
  }
  if (!is_asked) return;
  throw InputError(
      "--weights is given, but no layer takes it: only dense, grouped_dense, and a matmul with a "
      "matrix of weights do");
}

}  // namespace

Network NetworkSource::read(const NetworkSettings& settings) const {
  if (!document_for) return read_network(root, default_name, settings);
  Network network = read_network(document_for(settings), default_name, settings);
  // A model's parameter may have chosen the layers, and so not show in them.
  for (const auto& param : network.default_params) network.used_params.insert(param.first);
  return network;
}

void Sweep::set(const std::string& key, List values) {
  std::erase_if(axes, [&](const SweptValues& axis) { return axis.first == key; });
  axes.emplace_back(key, std::move(values));
  places.erase(key);
}

std::vector<LoadedVariant> variants_of(const Sweep& sweep) {
  const Grid grid(sweep);
  check_likely_size(sweep, grid);
  std::vector<LoadedVariant> variants;
  std::set<std::string> given;
  std::set<std::string> used;
  std::size_t cases = 0;
  for (const NetworkSource& source : sweep.networks) {
    std::unordered_set<std::string> names;
    for (std::size_t i = 0; i < grid.size(); ++i) {
      const Point point = grid[i];
      const Record settings = settings_for_exclusions(source, point, sweep.base);
      if (is_excluded(sweep, settings)) continue;  // unread, since it may not be a valid network
      LoadedVariant variant = read_variant(source, point, sweep);
      if (is_excluded(sweep, resolved(settings, *variant.network))) continue;
      for (const auto& setting : point.settings) given.insert(setting.first);
      used.insert(variant.network->used_params.begin(), variant.network->used_params.end());
      check_size(cases += variant.network->layers.size());
      if (names.insert(variant.name()).second) variants.push_back(std::move(variant));
    }
  }
  if (variants.empty()) {
    throw InputError("the entries under the sweep file's 'exclude' leave nothing to run");
  }
  check_are_used(given, used, sweep);
  check_weights_are_used(variants);
  return variants;
}

std::vector<Case> cases_of(const std::vector<LoadedVariant>& variants) {
  std::vector<Case> cases;
  std::unordered_map<std::string, std::size_t> places;
  for (const LoadedVariant& variant : variants) {
    const auto shared = std::make_shared<const LoadedVariant>(variant);
    const std::string name = variant.name();
    for (const Layer& layer : variant.network->layers) {
      const auto engine = variant.engines.find(layer.name);
      Case next(shared, layer, engine == variant.engines.end() ? "" : engine->second);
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
      if (names.empty() || names.back() != name) names.push_back(name);
    }
  }
  return cases;
}

}  // namespace layer_bench
