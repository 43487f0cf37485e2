#pragma once

#include <string>
#include <vector>

#include "results/row.h"

// A cliff lies between neighbouring sizes of a sweep, where a layer's time for each flop jumps.
namespace layer_bench {

struct SweptLayer {
  static SweptLayer of(const LayerFields& layer, double seconds);

  std::string name;
  double flops = 0;
  double bytes = 0;  // which count for a layer with no flops
  double seconds = 0;
  std::string engine;
  bool is_disturbed = false;  // so that its time shows nothing
};

struct SweptVariant {
  std::string name;
  Record settings;  // all that tell it from the others; any number but `threads` is a size
  std::vector<SweptLayer> layers;
};

// A sentence for each of the highest, and one that counts the rest. `kind` starts each of them.
std::vector<std::string> cliffs_in(const std::vector<SweptVariant>& variants,
                                   const std::string& kind);

}  // namespace layer_bench
