#include "results/cliffs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <tuple>

#include "support/text.h"

namespace layer_bench {
namespace {

struct Side {
  const SweptVariant* variant;
  std::int64_t size;
  const SweptLayer* layer = nullptr;

  double work() const { return layer->flops > 0 ? layer->flops : layer->bytes; }
  double pace() const { return layer->seconds / work(); }
};

struct Cliff {
  std::string key;
  Side slow;
  Side fast;

  bool is_outright() const { return slow.work() < fast.work(); }
  double height() const {
    return is_outright() ? slow.layer->seconds / fast.layer->seconds : slow.pace() / fast.pace();
  }
  std::string measure() const {
    if (is_outright()) return "";
    return slow.layer->flops > 0 ? " for each flop" : " for each byte";
  }
};

// More work usually takes less time for each flop. So the side with less work is a cliff only if it
// takes longer outright.
std::optional<Cliff> cliff_between(const std::string& key, Side less, Side more) {
  constexpr double kLeastJump = 1.25;
  constexpr double kLeastLossSeconds = 2e-6;  // below which the noise of a launch may be all
  if (less.work() > more.work()) std::swap(less, more);
  if (less.work() == 0 || less.work() == more.work()) return std::nullopt;
  const auto exceeds = [](double seconds, double expected) {
    return seconds > kLeastJump * expected && seconds > expected + kLeastLossSeconds;
  };
  if (exceeds(more.layer->seconds, less.pace() * more.work())) return Cliff{key, more, less};
  if (exceeds(less.layer->seconds, more.layer->seconds)) return Cliff{key, less, more};
  return std::nullopt;
}

std::string causes_of(const Cliff& cliff) {
  std::vector<std::string> causes;
  if (cliff.slow.layer->engine != cliff.fast.layer->engine) {
    causes.push_back(fmt::format("it runs on {} in place of {}", cliff.slow.layer->engine,
                                 cliff.fast.layer->engine));
  }
  for (const std::int64_t multiple : {8, 128}) {  // of a vector's elements, and of a tile's
    const std::int64_t kept = std::gcd(cliff.fast.size, multiple);
    if (cliff.slow.size % kept == 0 || cliff.slow.size < kept) continue;
    causes.push_back(fmt::format("{} is not a multiple of {}", cliff.slow.size, kept));
    break;
  }
  return causes.empty() ? "neither its engine nor its alignment explains that"
                        : join(causes, ", and ");
}

// Variants that differ only in one size, by its key and their other settings.
std::map<std::pair<std::string, std::string>, std::vector<Side>> lines_of(
    const std::vector<SweptVariant>& variants) {
  std::map<std::pair<std::string, std::string>, std::vector<Side>> lines;
  for (const SweptVariant& variant : variants) {
    for (const auto& [key, value] : variant.settings) {
      const auto* size = value.as<std::int64_t>();
      if (size == nullptr || key == "threads") continue;
      Record others = variant.settings;
      std::erase_if(
          others, [&](const auto& other) { return other.first == key || other.first == "point"; });
      lines[{key, Value(others).text()}].push_back({&variant, *size});
    }
  }
  return lines;
}

void add_cliffs(const std::string& key, Side one, Side next, std::vector<Cliff>& cliffs,
                std::set<const SweptLayer*>& disturbed) {
  std::map<std::string_view, const SweptLayer*> by_name;
  for (const SweptLayer& layer : next.variant->layers) by_name[layer.name] = &layer;
  for (const SweptLayer& layer : one.variant->layers) {
    one.layer = &layer;
    next.layer = by_name[layer.name];
    if (next.layer == nullptr) continue;
    for (const SweptLayer* each : {one.layer, next.layer}) {
      if (each->is_disturbed) disturbed.insert(each);
    }
    if (one.layer->is_disturbed || next.layer->is_disturbed) continue;
    if (const std::optional<Cliff> cliff = cliff_between(key, one, next)) cliffs.push_back(*cliff);
  }
}

}  // namespace

SweptLayer SweptLayer::of(const LayerFields& layer, double seconds) {
  return {layer.name,
          static_cast<double>(layer.flops.value_or(0)),
          static_cast<double>(layer.bytes.value_or(0)),
          seconds,
          layer.engine,
          layer.disturbed == true};
}

std::vector<std::string> cliffs_in(const std::vector<SweptVariant>& variants,
                                   const std::string& kind) {
  constexpr std::size_t kMostShown = 5;
  std::vector<Cliff> cliffs;
  std::set<const SweptLayer*> disturbed;
  for (auto& [line, sides] : lines_of(variants)) {
    std::ranges::stable_sort(sides, {}, &Side::size);
    for (std::size_t i = 1; i < sides.size(); ++i) {
      add_cliffs(line.first, sides[i - 1], sides[i], cliffs, disturbed);
    }
  }
  std::ranges::stable_sort(cliffs, std::greater(), &Cliff::height);
  // A size that is worse than both its neighbours is said once, and so are identical layers.
  std::set<std::tuple<const SweptVariant*, double, double>> said;
  std::vector<std::string> sentences;
  for (const Cliff& cliff : cliffs) {
    const Side& slow = cliff.slow;
    const bool is_new = said.emplace(slow.variant, slow.work(), slow.layer->seconds).second;
    if (!is_new || said.size() > kMostShown) continue;
    sentences.push_back(fmt::format(
        "{0}: {1} of {2} takes {3:.1f} times as long{4} at {5} {6} as at {7}; {8}.", kind,
        cliff.slow.layer->name, cliff.slow.variant->name, cliff.height(), cliff.measure(),
        cliff.key, cliff.slow.size, cliff.fast.size, causes_of(cliff)));
  }
  if (said.size() > kMostShown) {
    sentences.push_back(
        fmt::format("The sweep has {} besides.",
                    counted(static_cast<std::int64_t>(said.size() - kMostShown), "lower cliff")));
  }
  if (!disturbed.empty()) {
    sentences.push_back(fmt::format("The search for cliffs left out {}.",
                                    counted(std::ssize(disturbed), "disturbed time")));
  }
  return sentences;
}

}  // namespace layer_bench
