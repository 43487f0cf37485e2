#pragma once

#include <optional>
#include <span>

#include "layers/dtype.h"
#include "layers/layout_choice.h"
#include "layers/ops/pass.h"
#include "layers/ops/weight_format.h"
#include "support/value.h"

namespace layer_bench {

enum class CacheMode : std::uint8_t { kCold, kWarm };
inline EnumWords words_of(CacheMode /*enum*/) { return {"cache mode", {"cold", "warm"}}; }

enum class Algo : std::uint8_t { kHeuristic, kBest, kAll };
inline EnumWords words_of(Algo /*enum*/) { return {"algo", {"heuristic", "best", "all"}}; }

// One value of everything that a run can sweep. `--dtype fp32,fp16 --set size=320` makes two of
// these. Each option is a member here, with its default, and a line in axes(). From that line come
// its flag, its key in sweep files and `--across`, its field in rows, and its place in names.
struct Settings {
  std::optional<DType> dtype;         // none for the file's own, until that is read
  std::optional<std::int64_t> batch;  // likewise; and none if the network does not use $batch
  LayoutChoice layout = LayoutChoice::kAuto;
  CacheMode cache = CacheMode::kCold;
  std::optional<int> threads;
  Algo algo = Algo::kHeuristic;
  Pass pass = Pass::kForward;
  std::optional<WeightFormat> weights;  // none for each product's own
  bool fuse = false;
  bool profile = false;  // the layers run in their network
  Record params;         // of the network, as the user set them
  // The name of a user's kernel. It is not in axes(), since networks have parameters of that name.
  std::string kernel;

  // An option, in any usual spelling, or else a parameter. Throws InputError for a bad value.
  void set(const std::string& key, const Value& value);
  // Of each option that has one, and then of the parameters.
  Record values() const;
  // The options and parameters that are away from their defaults, but for those of Axis::is_fixed.
  Record changed(const Record& default_params) const;
};

struct Axis {
  // The first step of a run that it affects, which decides the commands that take its flag.
  enum class Stage : std::uint8_t { kSizes, kLayers, kPlanning, kMeasuring, kEngines };

  std::string key;
  Stage stage;
  bool is_fixed;  // every name has a place for it; the others follow as "key:value" when changed
  std::string form;
  std::string help;
  std::vector<std::string> choices;
  Value usual;
  Value (*get)(const Settings&);
  void (*set)(Settings&, const std::string& key, const Value&);
};

// The last one changes fastest in a sweep.
std::span<const Axis> axes();
// Null if the key is no option's.
const Axis* find_axis(const std::string& key);

// Whether the key is an option's only for networks that declare no parameter of that name.
bool yields_to_param(const std::string& key);

// The value in our spelling. Throws InputError unless the setting can have it. If the key yields to
// a parameter, that is checked only with the network.
Value checked_setting(const std::string& key, const Value& value);

// Names are for people, filters and thresholds, and serve as keys. They are never taken apart.

// Slashes part the fields of a name.
inline std::string as_name_field(const std::string& text) { return replace_all(text, "/", "."); }

// "vgg19/fp32/auto/b1/size:320"
std::string variant_name(const std::string& network, const Settings& settings,
                         const Record& default_params);

// "conv/vgg19/fc6/fp32/auto/b1/size:320". The settings are the layer's own. A `mark` takes the
// place of the setting of its key, as an engine does for `algo`.
std::string case_name(const std::string& op, const std::string& network, const std::string& layer,
                      const Settings& settings, const Record& default_params = {},
                      Record marks = {});

}  // namespace layer_bench
