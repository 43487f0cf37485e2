#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

// A gather, with what a kernel would have to index its arrays for.
struct MapOperand {
  const void* data;
  Gather gather;
  std::int64_t step;  // along the last dimension
  bool packs_fit;     // no pack straddles the end of that dimension
};

struct MapOperands {
  MapOperand first;
  MapOperand second;
  MapOperand third;
};

template <class T, int kCount>
__device__ Pack<Accumulator<T>, kCount> read(const MapOperand& operand, double scalar,
                                             std::int64_t first) {
  Pack<Accumulator<T>, kCount> values{};
  if (operand.data == nullptr) {
    for (auto& value : values.lanes) value = static_cast<Accumulator<T>>(scalar);
    return values;
  }
  const auto* data = static_cast<const T*>(operand.data);
  const T* start = data + strided_offset(operand.gather, first);
  Pack<T, kCount> pack{};
  if (!operand.packs_fit) {
    for (int i = 0; i < kCount; ++i) {
      pack.lanes[i] = data[strided_offset(operand.gather, first + i)];
    }
  } else if (operand.step == 1) {
    pack = load<kCount>(start);
  } else {
    for (int i = 0; i < kCount; ++i) pack.lanes[i] = start[i * operand.step];
  }
  for (int i = 0; i < kCount; ++i) values.lanes[i] = static_cast<Accumulator<T>>(pack.lanes[i]);
  return values;
}

template <class T, int kCount>
__device__ void map_pack(const MapOperands& operands, MapFunction function, double scalar,
                         std::int64_t first, T* output) {
  const auto a = read<T, kCount>(operands.first, scalar, first);
  const auto b = read<T, kCount>(operands.second, scalar, first);
  const auto c = read<T, kCount>(operands.third, scalar, first);
  Pack<T, kCount> results{};
#pragma unroll  // or the 16 lanes of an 8-bit type end up in local memory
  for (int i = 0; i < kCount; ++i) {
    results.lanes[i] = narrow<T>(apply(function, a.lanes[i], b.lanes[i], c.lanes[i]));
  }
  store(results, output + first);
}

// Each thread writes one pack, and the last one also what is left over. All the threads take the
// same branches, so one kernel serves every function and every way of broadcasting.
template <class T>
__global__ void broadcast_map(MapOperands operands, MapFunction function, double scalar,
                              std::int64_t elements, T* output) {
  for_each_item((elements + kLanes<T> - 1) / kLanes<T>, [&](std::int64_t item) {
    const std::int64_t first = item * kLanes<T>;
    if (first + kLanes<T> <= elements) {
      return map_pack<T, kLanes<T>>(operands, function, scalar, first, output);
    }
    for (std::int64_t i = first; i < elements; ++i) {
      map_pack<T, 1>(operands, function, scalar, i, output);
    }
  });
}

}  // namespace

void CudaKernels::launch(const Map& job, const Binding& binding) const {
  visit_element_type(job.dtype, [&]<class T>(T /*type*/) {
    const auto operand = [&](int i) -> MapOperand {
      if (i >= job.operand_count) return {};
      const Gather& gather = job.operands[i];
      const int last = gather.rank - 1;
      return {binding.inputs[i], gather, gather.strides[last],
              last == 0 || gather.sizes[last] % kLanes<T> == 0};
    };
    launch_over(divide_rounding_up(job.elements, kLanes<T>), broadcast_map<T>, stream_,
                MapOperands{operand(0), operand(1), operand(2)}, job.function, job.scalar,
                job.elements, static_cast<T*>(binding.outputs[0]));
  });
}

}  // namespace layer_bench::cuda
