#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

// The part of a window that lies inside the input.
struct Span {
  std::int64_t begin;
  std::int64_t end;
};

__device__ Span window_span(const PoolingAxis& axis, std::int64_t window) {
  const std::int64_t begin = (window * axis.stride) - axis.pad;
  const std::int64_t end = begin + axis.kernel;
  return {.begin = begin < 0 ? 0 : begin, .end = end > axis.input ? axis.input : end};
}

// Each thread pools one window for `kCount` channels that lie side by side.
template <class T, int kCount>
__global__ void pool(const T* input, T* output, std::int64_t packs, Pooling pooling) {
  using Real = Accumulator<T>;
  const PoolingAxis& outer = pooling.axes[0];
  const PoolingAxis& middle = pooling.axes[1];
  const PoolingAxis& inner = pooling.axes[2];
  for_each_item(packs, [&](std::int64_t item) {
    const std::int64_t channel = item * kCount % pooling.depth;
    const std::int64_t pixel = item * kCount / pooling.depth;
    const std::int64_t row = pixel / inner.output;
    const std::int64_t slice = row / middle.output;
    const std::int64_t plane = slice / outer.output;
    const Span xs = window_span(inner, pixel % inner.output);
    const Span ys = window_span(middle, row % middle.output);
    const Span zs = window_span(outer, slice % outer.output);

    Real results[kCount] = {};
    std::int64_t taps = 0;
    const auto include = [&](const Pack<T, kCount>& pack) {
      for (int i = 0; i < kCount; ++i) {
        const auto value = static_cast<Real>(pack.lanes[i]);
        const Real larger = taps == 0 || value > results[i] ? value : results[i];
        results[i] = pooling.is_max ? larger : results[i] + value;
      }
      ++taps;
    };
    for (std::int64_t z = zs.begin; z < zs.end; ++z) {
      for (std::int64_t y = ys.begin; y < ys.end; ++y) {
        const std::int64_t start = ((((plane * outer.input) + z) * middle.input) + y) * inner.input;
        for (std::int64_t x = xs.begin; x < xs.end; ++x) {
          include(load<kCount>(input + ((start + x) * pooling.depth) + channel));
        }
      }
    }
    Pack<T, kCount> pack{};
    for (int i = 0; i < kCount; ++i) {
      pack.lanes[i] =
          static_cast<T>(pooling.is_max ? results[i] : results[i] / static_cast<Real>(taps));
    }
    store(pack, output + (item * kCount));
  });
}

}  // namespace

void launch_pooling(const Pooling& pooling, const void* input, void* output, cudaStream_t stream) {
  std::int64_t elements = pooling.planes * pooling.depth;
  for (const PoolingAxis& axis : pooling.axes) elements *= axis.output;
  visit_element_type(pooling.dtype, [&]<class T>(T /*type*/) {
    const bool vectorised = pooling.depth % kLanes<T> == 0;
    const std::int64_t packs = vectorised ? elements / kLanes<T> : elements;
    launch_over(packs, vectorised ? pool<T, kLanes<T>> : pool<T, 1>, stream,
                static_cast<const T*>(input), static_cast<T*>(output), packs, pooling);
  });
}

}  // namespace layer_bench::cuda
