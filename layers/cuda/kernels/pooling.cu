#include "layers/cuda/kernels/indexing.cuh"

namespace layer_bench::cuda {
namespace {

// The taps of a window that lie inside the input.
struct Span {
  std::int64_t begin;
  std::int64_t end;
  std::int64_t taps_with_padding;
};

__device__ Span window_span(const WindowAxis& axis, std::int64_t window) {
  const std::int64_t begin = (window * axis.stride) - axis.pad_before;
  const auto taps_before = [&](std::int64_t place) {
    const std::int64_t taps = place <= begin ? 0 : quotient(place - begin - 1, axis.dilation) + 1;
    return taps < axis.kernel ? taps : axis.kernel;
  };
  return {.begin = begin + (taps_before(0) * axis.dilation),
          .end = begin + (taps_before(axis.input) * axis.dilation),
          .taps_with_padding = taps_before(axis.input + axis.pad_after)};
}

// The maxima or the averages, so far, of `kCount` channels.
template <class T, int kCount>
class Pooled {
 public:
  __device__ explicit Pooled(bool is_max) : is_max_(is_max) {}

  __device__ void include(const Pack<T, kCount>& pack) {
    for (int i = 0; i < kCount; ++i) {
      const auto value = static_cast<Real>(pack.lanes[i]);
      const Real larger = taps_ == 0 || value > lanes_[i] ? value : lanes_[i];
      lanes_[i] = is_max_ ? larger : lanes_[i] + value;
    }
    ++taps_;
  }

  __device__ Pack<T, kCount> result(std::int64_t least_divisor) const {
    const auto divisor = static_cast<Real>(taps_ > least_divisor ? taps_ : least_divisor);
    Pack<T, kCount> pack{};
    for (int i = 0; i < kCount; ++i) {
      pack.lanes[i] = narrow<T>(is_max_ ? lanes_[i] : lanes_[i] / divisor);
    }
    return pack;
  }

 private:
  using Real = Accumulator<T>;

  bool is_max_;
  Real lanes_[kCount] = {};
  std::int64_t taps_ = 0;
};

struct OutputSizes {
  Divisor depth;
  Divisor axes[3];
};

// Each thread pools one window for `kCount` channels that lie side by side.
template <class T, int kCount>
__global__ void pool(const T* input, T* output, std::int64_t packs, Pooling pooling,
                     OutputSizes sizes) {
  const WindowAxis& outer = pooling.axes[0];
  const WindowAxis& middle = pooling.axes[1];
  const WindowAxis& inner = pooling.axes[2];
  for_each_item(packs, [&](std::int64_t item) {
    const auto [pixel, channel] = sizes.depth.divide(item * kCount);
    const auto [row, x_window] = sizes.axes[2].divide(pixel);
    const auto [slice, y_window] = sizes.axes[1].divide(row);
    const auto [plane, z_window] = sizes.axes[0].divide(slice);
    const Span xs = window_span(inner, x_window);
    const Span ys = window_span(middle, y_window);
    const Span zs = window_span(outer, z_window);

    Pooled<T, kCount> pooled(pooling.is_max);
    for (std::int64_t z = zs.begin; z < zs.end; z += outer.dilation) {
      for (std::int64_t y = ys.begin; y < ys.end; y += middle.dilation) {
        const std::int64_t start = ((((plane * outer.input) + z) * middle.input) + y) * inner.input;
        for (std::int64_t x = xs.begin; x < xs.end; x += inner.dilation) {
          pooled.include(load<kCount>(input + ((start + x) * pooling.depth) + channel));
        }
      }
    }
    const std::int64_t padded = xs.taps_with_padding * ys.taps_with_padding * zs.taps_with_padding;
    store(pooled.result(pooling.counts_pad ? padded : 0), output + (item * kCount));
  });
}

}  // namespace

void launch_pooling(const Pooling& pooling, const void* input, void* output, cudaStream_t stream) {
  std::int64_t elements = pooling.planes * pooling.depth;
  OutputSizes sizes{.depth = Divisor(pooling.depth), .axes = {}};
  for (int axis = 0; axis < 3; ++axis) {
    elements *= pooling.axes[axis].output;
    sizes.axes[axis] = Divisor(pooling.axes[axis].output);
  }
  visit_element_type(pooling.dtype, [&]<class T>(T /*type*/) {
    const bool vectorised = pooling.depth % kLanes<T> == 0;
    const std::int64_t packs = vectorised ? elements / kLanes<T> : elements;
    launch_over(packs, vectorised ? pool<T, kLanes<T>> : pool<T, 1>, stream,
                static_cast<const T*>(input), static_cast<T*>(output), packs, pooling, sizes);
  });
}

}  // namespace layer_bench::cuda
