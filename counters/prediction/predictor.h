#pragma once

#include <map>
#include <optional>

#include "counters/prediction/time_model.h"
#include "layers/yaml/document.h"

namespace layer_bench {

// In seconds. The range should hold nine results in ten.
struct Prediction {
  double time = 0;
  double low = 0;
  double high = 0;
};

// Predicts layers' times on one GPU, from the constants under `timing` in the device files.
//
// A family's constants are the GPU's own, or else the mean of those of the nearest shipped GPUs
// that have any: those of its compute capability, then of its generation, then others. A GPU whose
// generation has no shipped constants borrows none.
class Predictor {
 public:
  // Without a file of its own, a GPU has the shipped file of its name. Throws InputError for a
  // mistake in one.
  explicit Predictor(const DeviceDescription& device, const yaml::Node* file = nullptr);

  // None if nothing like the layer has been measured.
  std::optional<Prediction> predict(const Op& op, const EngineTraits& engine) const;

 private:
  // Of the measured time over the predicted one.
  struct Range {
    double low = 1;
    double high = 1;
  };

  struct Fit {
    TimeConstants constants;
    Range range;
    Range borrowed_range;  // where the constants serve another GPU, or other kernels
  };
  using Fits = std::map<KernelFamily, Fit>;

  static Fits fits_in(const yaml::Node& file);
  static Fit borrowed(const std::vector<Fit>& lenders);

  TimeModel model_;
  Fits fits_;
};

}  // namespace layer_bench
