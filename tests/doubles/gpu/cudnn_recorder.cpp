// Stands between the program and the real cuDNN, which still checks every descriptor and plans, for
// a described GPU. It keeps a copy of what is set, from which a plan's result is then computed.
#include "tests/doubles/gpu/cudnn_recorder.h"

#include <dlfcn.h>

#include <algorithm>
#include <map>
#include <span>

#include "layers/cuda/cudnn_descriptor.h"
#include "layers/cuda/target.h"
#include "tests/doubles/gpu/stream.h"

// The library's own function of that name.
#define REAL(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace layer_bench::gpu_double {
namespace {

using Attribute = Recorded::Attribute;

struct Contents {
  cudnnBackendDescriptorType_t type;
  std::map<Attribute, std::vector<std::byte>> attributes;
  std::int64_t rank = 0;  // of an offer, among those of its heuristics
};

// Never destroyed, since cuDNN lets go of descriptors as the process ends.
std::map<cudnnBackendDescriptor_t, Contents>& descriptors() {
  static auto* const kAll = new std::map<cudnnBackendDescriptor_t, Contents>;
  return *kAll;
}

std::size_t size_of(cudnnBackendAttributeType_t type) {
  if (type == CUDNN_TYPE_BOOLEAN || type == CUDNN_TYPE_CHAR) return 1;
  if (type == CUDNN_TYPE_FRACTION) return sizeof(cudnnFraction_t);
  const bool is_wide = type == CUDNN_TYPE_INT64 || type == CUDNN_TYPE_DOUBLE ||
                       type == CUDNN_TYPE_VOID_PTR || type == CUDNN_TYPE_BACKEND_DESCRIPTOR;
  return is_wide ? 8 : 4;
}

void describe_gpu_to(cudnnBackendDescriptor_t descriptor, Attribute attribute) {
  static const auto* const kProperties = [] {
    const std::string json = cuda::described_target(description()).cudnn_description;
    return new cuda::Descriptor(cuda::Descriptor(CUDNN_BACKEND_DEVICEPROP_DESCRIPTOR)
                                    .set(CUDNN_ATTR_DEVICEPROP_JSON_REPRESENTATION,
                                         std::vector<char>(json.begin(), json.end()))
                                    .finalize());
  }();
  cudnnBackendDescriptor_t handle = kProperties->get();
  cudnnBackendSetAttribute(descriptor, attribute, CUDNN_TYPE_BACKEND_DESCRIPTOR, 1,
                           static_cast<const void*>(&handle));
}

// As if the program had made that mistake.
void tamper_with(Attribute attribute, std::vector<std::byte>& bytes) {
  const bool swaps_last_two =
      (attribute == CUDNN_ATTR_TENSOR_STRIDES && has_fault("wrong_strides")) ||
      (attribute == CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS && has_fault("wrong_uids"));
  if (!swaps_last_two) return;
  const auto pair = attribute == CUDNN_ATTR_TENSOR_STRIDES ? bytes.begin() : bytes.end() - 16;
  std::swap_ranges(pair, pair + 8, pair + 8);
}

std::int64_t workspace_of(cudnnBackendDescriptor_t plan) {
  std::int64_t bytes = 0;
  std::int64_t count = 0;
  REAL(cudnnBackendGetAttribute)(plan, CUDNN_ATTR_EXECUTION_PLAN_WORKSPACE_SIZE, CUDNN_TYPE_INT64,
                                 1, &count, &bytes);
  return bytes + (has_fault("short_workspace") ? 1 : 0);
}

// Fused attention has its batch and its heads in the dimensions of the grid that end at 65,535.
bool fits_the_grid(const Recorded& graph) {
  const Recorded first(graph.value<cudnnBackendDescriptor_t>(CUDNN_ATTR_OPERATIONGRAPH_OPS));
  if (first.type() != CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR) return true;
  const Shape queries = first.part(CUDNN_ATTR_OPERATION_MATMUL_ADESC)
                            .values<std::int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS);
  return queries.size() < 4 || std::max(queries.at(0), queries.at(1)) <= 65'535;
}

}  // namespace

cudnnBackendDescriptorType_t Recorded::type() const { return descriptors().at(handle_).type; }

bool Recorded::has(Attribute attribute) const {
  return descriptors().at(handle_).attributes.contains(attribute);
}

const std::vector<std::byte>& Recorded::bytes(Attribute attribute) const {
  return descriptors().at(handle_).attributes.at(attribute);
}

extern "C" {

cudnnStatus_t cudnnCreate(cudnnHandle_t* handle) {
  *handle = new cudnnContext;
  return CUDNN_STATUS_SUCCESS;
}
cudnnStatus_t cudnnDestroy(cudnnHandle_t handle) {
  delete handle;
  return CUDNN_STATUS_SUCCESS;
}
cudnnStatus_t cudnnSetStream(cudnnHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnBackendCreateDescriptor(cudnnBackendDescriptorType_t type,
                                           cudnnBackendDescriptor_t* descriptor) {
  const cudnnStatus_t status = REAL(cudnnBackendCreateDescriptor)(type, descriptor);
  descriptors()[*descriptor] = {.type = type};
  return status;
}

cudnnStatus_t cudnnBackendDestroyDescriptor(cudnnBackendDescriptor_t descriptor) {
  descriptors().erase(descriptor);
  return REAL(cudnnBackendDestroyDescriptor)(descriptor);
}

cudnnStatus_t cudnnBackendSetAttribute(cudnnBackendDescriptor_t descriptor, Attribute attribute,
                                       cudnnBackendAttributeType_t type, std::int64_t count,
                                       const void* values) {
  if (type == CUDNN_TYPE_HANDLE) return CUDNN_STATUS_SUCCESS;
  const std::span given(static_cast<const std::byte*>(values), count * size_of(type));
  std::vector<std::byte>& kept = descriptors()[descriptor].attributes[attribute];
  kept.assign(given.begin(), given.end());
  tamper_with(attribute, kept);
  if (attribute == CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH) {
    describe_gpu_to(descriptor, CUDNN_ATTR_ENGINEHEUR_DEVICEPROP);
  } else if (attribute == CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG) {
    describe_gpu_to(descriptor, CUDNN_ATTR_EXECUTION_PLAN_DEVICEPROP);
  }
  return REAL(cudnnBackendSetAttribute)(descriptor, attribute, type, count, values);
}

cudnnStatus_t cudnnBackendGetAttribute(cudnnBackendDescriptor_t descriptor, Attribute attribute,
                                       cudnnBackendAttributeType_t type, std::int64_t capacity,
                                       std::int64_t* count, void* values) {
  const cudnnStatus_t status =
      REAL(cudnnBackendGetAttribute)(descriptor, attribute, type, capacity, count, values);
  if (attribute != CUDNN_ATTR_ENGINEHEUR_RESULTS) return status;
  if (has_fault("no_engine") || has_fault("cudnn_of_other_cuda")) *count = 0;
  // Each offer remembers the graph that it is for.
  for (std::int64_t rank = 0;
       auto* offer : std::span(static_cast<cudnnBackendDescriptor_t*>(values), capacity)) {
    descriptors().at(offer).attributes = descriptors().at(descriptor).attributes;
    descriptors().at(offer).rank = rank++;
  }
  return status;
}

cudnnStatus_t cudnnBackendExecute(cudnnHandle_t handle, cudnnBackendDescriptor_t plan,
                                  cudnnBackendDescriptor_t variant_pack) {
  require(handle->stream != nullptr, "cuDNN runs on another stream than the one that is timed");
  auto* offer =
      Recorded(plan).value<cudnnBackendDescriptor_t>(CUDNN_ATTR_EXECUTION_PLAN_ENGINE_CONFIG);
  const std::int64_t rank = descriptors().at(offer).rank;
  const Recorded graph = Recorded(offer).part(CUDNN_ATTR_ENGINEHEUR_OPERATION_GRAPH);
  if (has_fault("cudnn_fails") || (has_fault("first_engine_fails") && rank == 0) ||
      !fits_the_grid(graph)) {
    return CUDNN_STATUS_EXECUTION_FAILED_CUDART;
  }
  // As some engines for NCHW and for groups do.
  const bool is_many = has_fault("side_streams");
  if (is_many) enqueue({.kind = Launch::Kind::kMemset});
  state().has_persisting_lines |= has_fault("persisting_lines");
  launch("_ZN5cudnn6engineIfEEvv", 4, 128, [=] {
    const Recorded arguments(variant_pack);
    auto* workspace = arguments.value<void*>(CUDNN_ATTR_VARIANT_PACK_WORKSPACE);
    state().is_poisoned |=
        has_fault("illegal_address") || (has_fault("second_engine_breaks") && rank == 1);
    if (can_touch(workspace, workspace_of(plan))) compute(graph, arguments);
  });
  if (is_many) {
    enqueue({.name = "_ZN5cudnn6helperEv", .threads = 128, .runs_beside = true});
    enqueue({.kind = Launch::Kind::kCopy});
  }
  return CUDNN_STATUS_SUCCESS;
}

std::size_t cudnnGetCudartVersion() {
  return has_fault("cudnn_of_other_cuda") ? 11080 : REAL(cudnnGetCudartVersion)();
}

}  // extern "C"
}  // namespace layer_bench::gpu_double
