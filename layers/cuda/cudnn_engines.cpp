#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "layers/cuda/cudnn_graphs.h"
#include "support/wall_clock.h"

namespace layer_bench::cuda {
namespace {

// One entry of the heuristics' answer: an engine, and its knobs' settings.
class EngineConfig {
 public:
  explicit EngineConfig(Descriptor config)
      : config_(std::move(config)),
        engine_(
            config_.parts(CUDNN_ATTR_ENGINECFG_ENGINE, CUDNN_BACKEND_ENGINE_DESCRIPTOR, 1).at(0)),
        notes_(engine_.values<cudnnBackendNumericalNote_t>(CUDNN_ATTR_ENGINE_NUMERICAL_NOTE,
                                                           CUDNN_NUMERICAL_NOTE_TYPE_COUNT)) {}

  const Descriptor& descriptor() const { return config_; }
  bool has(cudnnBackendNumericalNote_t note) const { return std::ranges::count(notes_, note) != 0; }

  // "eng28_k2=3_k3=0", as cuDNN's own logs write it.
  std::string tag() const {
    std::map<int, std::int64_t> knobs;
    for (const Descriptor& knob :
         config_.parts(CUDNN_ATTR_ENGINECFG_KNOB_CHOICES, CUDNN_BACKEND_KNOB_CHOICE_DESCRIPTOR,
                       CUDNN_KNOB_TYPE_COUNTS)) {
      knobs[knob.value<cudnnBackendKnobType_t>(CUDNN_ATTR_KNOB_CHOICE_KNOB_TYPE)] =
          knob.value<std::int64_t>(CUDNN_ATTR_KNOB_CHOICE_KNOB_VALUE);
    }
    std::string tag =
        fmt::format("eng{}", engine_.value<std::int64_t>(CUDNN_ATTR_ENGINE_GLOBAL_INDEX));
    for (const auto& [knob, setting] : knobs) tag += fmt::format("_k{}={}", knob, setting);
    return tag;
  }

 private:
  Descriptor config_;
  Descriptor engine_;
  std::vector<cudnnBackendNumericalNote_t> notes_;
};

struct alignas(16) AlignedScalar {
  float value;
};

Kernel bind_plan(const Descriptor& plan, const Graph& graph, const Binding& binding,
                 cudnnHandle_t handle) {
  std::vector<std::int64_t> uids{kOutputUid};
  std::vector<void*> pointers{binding.outputs.at(0)};
  for (std::size_t i = 0; i < graph.inputs.size(); ++i) {
    if (i == graph.unread_input) continue;
    uids.push_back(input_uid(i));
    pointers.push_back(const_cast<void*>(binding.inputs.at(i)));  // only read
  }
  // cuDNN reads these on the host, at each launch.
  const auto scalars = std::make_shared<std::vector<AlignedScalar>>();
  for (const float value : graph.scalars) scalars->push_back({value});
  for (std::int64_t uid = kFirstScalarUid; AlignedScalar& scalar : *scalars) {
    uids.push_back(uid++);
    pointers.push_back(&scalar.value);
  }
  const Descriptor arguments = Descriptor(CUDNN_BACKEND_VARIANT_PACK_DESCRIPTOR)
                                   .set(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS, uids)
                                   .set(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS, pointers)
                                   .set(CUDNN_ATTR_VARIANT_PACK_WORKSPACE, binding.workspace)
                                   .finalize();
  return [handle, plan, arguments, scalars] {
    check(cudnnBackendExecute(handle, plan.get(), arguments.get()), "cudnnBackendExecute");
  };
}

// A real GPU is named by its handle, on the graph. A described one is named by its properties, on
// the heuristics and on each plan. Nothing else differs between the two.
class EngineSearch {
 public:
  EngineSearch(const Graph& graph, const Target& target) : graph_(graph), handle_(target.cudnn) {
    if (handle_ != nullptr) {
      operations_.set(CUDNN_ATTR_OPERATIONGRAPH_HANDLE, handle_);
    } else {
      const std::string& json = target.cudnn_description;
      properties_ = Descriptor(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR)
                        .set(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                             std::vector<char>(json.begin(), json.end()))
                        .finalize();
    }
    operations_.set(CUDNN_ATTR_OPERATIONGRAPH_OPS, graph.operations).finalize();
  }

  std::vector<Candidate> run(std::size_t wanted) {
    std::vector<Candidate> candidates;
    std::set<std::string> tried;
    // Some engines, NCHW pooling for one, are offered only as fallbacks.
    for (const auto mode : {CUDNN_HEUR_MODE_A, CUDNN_HEUR_MODE_FALLBACK}) {
      for (const Descriptor& offer : offers(mode)) {
        const EngineConfig config(offer);
        if (!keeps_precision(config) || !tried.insert(config.tag()).second) continue;
        try {
          candidates.push_back(build(config));
        } catch (const std::runtime_error& error) {
          remember(error);  // an offer is no promise, so go on to the next
        }
        if (candidates.size() == wanted) return candidates;
      }
    }
    if (!candidates.empty()) return candidates;
    const std::string mismatch = cudnn_mismatch();
    throw Unsupported("cuDNN has no engine for this layer in this dtype and layout" +
                      (mismatch.empty() ? first_failure_ : ": " + mismatch));
  }

 private:
  std::vector<Descriptor> offers(cudnnBackendHeurMode_t mode) {
    Descriptor heuristics(CUDNN_BACKEND_ENGINEHEUR_DESCRIPTOR);
    heuristics.set(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH, operations_)
        .set(CUDNN_ATTR_ENGINEHEUR_MODE, mode);
    if (properties_) heuristics.set(CUDNN_ATTR_ENGINEHEUR_DEVICEPROP, *properties_);
    try {
      heuristics.finalize();
      return heuristics.parts(CUDNN_ATTR_ENGINEHEUR_RESULTS, CUDNN_BACKEND_ENGINECFG_DESCRIPTOR,
                              heuristics.count_parts(CUDNN_ATTR_ENGINEHEUR_RESULTS));
    } catch (const Unsupported& error) {
      remember(error);
      return {};
    }
  }

  bool keeps_precision(const EngineConfig& config) const {
    return !config.has(CUDNN_NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) &&
           !config.has(CUDNN_NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) &&
           !(graph_.forbids_tensor_cores && config.has(CUDNN_NUMERICAL_NOTE_TENSOR_CORE));
  }

  Candidate build(const EngineConfig& config) const {
    const WallClock clock;
    Descriptor plan(CUDNN_BACKEND_EXECUTION_PLAN_DESCRIPTOR);
    plan.set(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG, config.descriptor());
    if (properties_) plan.set(CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP, *properties_);
    plan.finalize();
    return {.kernels = {fmt::format("cudnn:{}:{}", graph_.name, config.tag())},
            .is_transform = config.has(CUDNN_NUMERICAL_NOTE_WINOGRAD) ||
                            config.has(CUDNN_NUMERICAL_NOTE_FFT) ||
                            config.has(CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_4x4) ||
                            config.has(CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_6x6) ||
                            config.has(CUDNN_NUMERICAL_NOTE_WINOGRAD_TILE_13x13),
            .inputs = graph_.inputs,
            .outputs = {graph_.output},
            .workspace_bytes = plan.value<std::int64_t>(CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE),
            .build_seconds = clock.seconds(),
            .bind = [plan, graph = graph_, handle = handle_](const Binding& binding) {
              return bind_plan(plan, graph, binding, handle);
            }};
  }

  void remember(const std::exception& error) {
    if (first_failure_.empty()) first_failure_ = std::string(": ") + error.what();
  }

  const Graph& graph_;
  cudnnHandle_t handle_;
  std::optional<Descriptor> properties_;
  Descriptor operations_{CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR};
  std::string first_failure_;
};

}  // namespace

std::vector<Candidate> cudnn_candidates(const Graph& graph, const Target& target,
                                        std::size_t wanted) {
  return EngineSearch(graph, target).run(wanted);
}

}  // namespace layer_bench::cuda
