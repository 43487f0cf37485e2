// The time model as a C interface, through which scripts/fit_times evaluates it.
#include <algorithm>
#include <span>

#include "counters/prediction/time_model.h"
#include "counters/roofline/gpu_peaks.h"
#include "layers/gpu_file.h"
#include "layers/yaml/network_reader.h"
#include "support/json.h"

namespace layer_bench {
namespace {

struct FittedLayer {
  std::shared_ptr<const TimeModel> model;
  Workload work;
};

std::vector<FittedLayer>& fitted_layers() {
  static std::vector<FittedLayer> layers;
  return layers;
}

// Empty for a layer that is not valid, or that is no evidence for any one family.
Record add_layer(const std::shared_ptr<const TimeModel>& model, const Value& given) {
  std::shared_ptr<const Op> op;
  try {
    const std::string text = to_json(Record{{"layers", List{given["layer"]}}});
    op = read_network(yaml::parse(text, "layer"), "layer", {}).layers.at(0).op;
  } catch (const InputError&) {
    return {};
  }
  const bool is_transform = given["is_transform"] == true;
  const std::vector<Workload> works =
      workloads_of(*op, {.is_transform = is_transform,
                         .quantizes_activations = given["quantizes_activations"] == true});
  if (works.size() != 1 || works[0].is_stand_in || !model->covers(works[0])) return {};
  fitted_layers().push_back({model, works[0]});
  return {{"index", std::ssize(fitted_layers()) - 1},
          {"family", name_of(works[0].family)},
          {"bytes", op->cost().bytes()},
          {"floor", model->floor_of(*op, works[0])}};
}

Value add_layers(const Value& request) {
  const DeviceDescription device = read_gpu(yaml::parse(to_json(request["device"]), "the device"));
  const auto model = std::make_shared<const TimeModel>(
      device, gpu_peaks(device, yaml::parse_file(request["peaks_file"].text())));
  List layers;
  for (const Value& given : request["layers"].items()) layers.emplace_back(add_layer(model, given));
  Record neutral;
  for (const auto& [key, member] : kTimeConstants) {
    neutral.emplace_back(key, TimeConstants().*member);
  }
  return Record{{"layers", layers}, {"neutral_constants", neutral}};
}

}  // namespace

// Both texts are JSON. The reply lasts until the next call.
extern "C" [[gnu::visibility("default")]] const char* layer_bench_add_layers(const char* request) {
  static std::string reply;
  try {
    reply = to_json(add_layers(read_json(request, "the request").value));
  } catch (const std::exception& error) {
    reply = to_json(Record{{"error", error.what()}});
  }
  return reply.c_str();
}

// The constants are in the order of the reply's.
extern "C" [[gnu::visibility("default")]] void layer_bench_time_layers(const std::int64_t* indices,
                                                                       std::size_t count,
                                                                       const double* constants,
                                                                       double* seconds) {
  TimeConstants given;
  for (const auto& [key, member] : kTimeConstants) given.*member = *constants++;
  std::ranges::transform(std::span(indices, count), seconds, [&](std::int64_t index) {
    const FittedLayer& layer = fitted_layers()[index];
    return layer.model->seconds_of(layer.work, given);
  });
}

}  // namespace layer_bench
