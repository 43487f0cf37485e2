#include "layers/cuda/kernels/indexing.cuh"

namespace layer_bench::cuda {
namespace {

template <class T>
struct MapArguments {
  PackReader<T> operands[3];
  MapFunction function;
  Accumulator<T> scalars[2];  // in place of a second and a third operand that have no data
  std::int64_t elements;
  T* output;
};

// From this one on, the functions are rare, or have no form in that type.
template <class T>
constexpr int count_functions() {
  if (sizeof(T) == 1) return static_cast<int>(kLastWith8BitForm) + 1;
  return static_cast<int>(std::is_integral_v<T> ? kFirstRareWithIndexForm : kFirstRareReal);
}

template <class T>
constexpr int kFunctions = count_functions<T>();

// The function is chosen once for a pack, and not for each lane, by trying each in turn.
template <int kCount, int kTried = 0, class T>
__device__ Pack<T, kCount> apply_to_lanes(const MapArguments<T>& map,
                                          const Pack<T, kCount> (&operands)[3]) {
  constexpr auto kFunction = static_cast<MapFunction>(kTried);
  if constexpr (kTried + 1 < kFunctions<T>) {
    if (is_rare(kFunction) || map.function != kFunction) {
      return apply_to_lanes<kCount, kTried + 1>(map, operands);
    }
  }
  Pack<T, kCount> results{};
#pragma unroll  // or the 16 lanes of an 8-bit type end up in local memory
  for (int i = 0; i < kCount; ++i) {
    const auto value = [&](int which) {
      const bool is_scalar = which > 0 && !map.operands[which].has_data();
      return is_scalar ? map.scalars[which - 1]
                       : static_cast<Accumulator<T>>(operands[which].lanes[i]);
    };
    results.lanes[i] = narrow<T>(apply_common(kFunction, value(0), value(1), value(2)));
  }
  return results;
}

template <int kCount, class T>
__device__ void map_pack(const MapArguments<T>& map, std::int64_t first) {
  const auto read = [&](const PackReader<T>& operand) {
    return operand.has_data() ? operand.template read<kCount>(first) : Pack<T, kCount>{};
  };
  const Pack<T, kCount> operands[]{read(map.operands[0]), read(map.operands[1]),
                                   read(map.operands[2])};
  store(apply_to_lanes<kCount>(map, operands), map.output + first);
}

// Each thread writes one pack, and the last one also what is left over.
template <class T, int kCount>
__global__ void broadcast_map(const __grid_constant__ MapArguments<T> map) {
  for_each_item((map.elements + kCount - 1) / kCount, [&](std::int64_t item) {
    const std::int64_t first = item * kCount;
    if (first + kCount <= map.elements) return map_pack<kCount>(map, first);
#pragma unroll 1
    for (std::int64_t i = first; i < map.elements; ++i) map_pack<1>(map, i);
  });
}

template <class T>
__global__ void rare_map(const __grid_constant__ MapArguments<T> map) {
  for_each_item(map.elements, [&](std::int64_t item) {
    const auto value = [&](int which) {
      if (which > 0 && !map.operands[which].has_data()) return map.scalars[which - 1];
      return static_cast<Accumulator<T>>(map.operands[which].template read<1>(item).lanes[0]);
    };
    map.output[item] = narrow<T>(apply_rare(map.function, value(0), value(1), value(2)));
  });
}

}  // namespace

void CudaKernels::launch(const Map& job, const Binding& binding) const {
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    MapArguments<T> map{.operands = {},
                        .function = job.function,
                        .scalars = {static_cast<Accumulator<T>>(job.scalars[0]),
                                    static_cast<Accumulator<T>>(job.scalars[1])},
                        .elements = job.elements,
                        .output = static_cast<T*>(binding.outputs[0])};
    for (int i = 0; i < job.operand_count; ++i) {
      map.operands[i] = {binding.inputs[i], job.operands[i]};
    }
    if constexpr (sizeof(T) > 1) {
      if (is_rare(job.function)) return launch_over(job.elements, rare_map<T>, stream_, map);
    }
    const bool in_packs = std::ranges::all_of(map.operands, &PackReader<T>::reads_whole_packs);
    launch_over(in_packs ? divide_rounding_up(job.elements, kLanes<T>) : job.elements,
                in_packs ? broadcast_map<T, kLanes<T>> : broadcast_map<T, 1>, stream_, map);
  });
}

}  // namespace layer_bench::cuda
