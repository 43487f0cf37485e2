#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "benchmarks/measure/graph/stored_values.h"
#include "layers/network.h"
#include "layers/planner.h"

namespace layer_bench {

enum class CacheMode : std::uint8_t { kCold, kWarm };

template <>
struct EnumNames<CacheMode> {
  static constexpr auto kKind = "cache mode";
  static constexpr std::array kNames{"cold", "warm"};
};

enum class Algo : std::uint8_t { kHeuristic, kBest, kAll };

template <>
struct EnumNames<Algo> {
  static constexpr auto kKind = "algo";
  static constexpr std::array kNames{"heuristic", "best", "all"};
};

struct Schedule;

// One network under one value of each option.
struct LoadedVariant {
  std::shared_ptr<const Network> network;
  std::int64_t batch = 1;
  LayoutChoice layout = LayoutChoice::kAuto;
  CacheMode cache = CacheMode::kCold;
  Algo algo = Algo::kHeuristic;
  Pass pass = Pass::kForward;
  bool fuses = false;
  std::string point;                   // of a sweep file, if any
  int threads = 0;                     // 0 unless the user chose
  Record params;                       // those that the user set and the network reads
  std::vector<std::string> arguments;  // that ask for this variant alone

  // The rest is for `profile`, whose layers run in their network.
  bool is_in_context = false;
  std::map<std::string, std::string> engines;  // by layer, in place of the library's favourites
  std::function<StoredValues()> read_values;   // null if the network's file holds none
  std::shared_ptr<const Schedule> schedule;    // once there is one, `network` has its conversions

  // "vgg19/fp32/auto/b1/size:320"
  std::string name() const;
  // "/size:320": what is `changed`, and each option that is away from its default, in alphabetical
  // order. An engine takes the place of "all".
  std::string suffix(const std::string& engine = "", Record changed = {}) const;
};

// One layer of a variant. It becomes one benchmark.
struct Case {
  Case(std::shared_ptr<const LoadedVariant> of, const Layer& which, std::string only_engine = "");

  // One of the cases that this one stands for under `--algo all`.
  Case with_engine(const std::string& only_engine) const;

  const Op& op() const { return *layer->op; }
  std::size_t index() const { return layer - variant->network->layers.data(); }  // in its network
  LayoutChoice layout() const { return layer->layout_under(variant->layout); }
  // Equal for cases that one kernel serves, and for those whose samples would be alike.
  std::string kernel_key() const;
  std::string work_key() const;
  // Equal for cases that are measured once for all, if any may be.
  std::string sharing_key(bool shares) const {
    return shares && !variant->is_in_context ? work_key() : name;
  }

  std::shared_ptr<const LoadedVariant> variant;
  const Layer* layer;  // which the variant's network owns
  std::string engine;  // empty unless the case is for that one
  std::string name;
  std::vector<std::string> variant_names;  // its own, and others that have this very case
};

}  // namespace layer_bench
