#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

// Each thread maps one pack of 16 bytes, and the last one also what is left over. `map` is given a
// pack of any length, and the offset of its first element.
template <class T, class Map>
__global__ void map_packs(const T* input, T* output, std::int64_t elements, Map map) {
  for_each_item((elements + kLanes<T> - 1) / kLanes<T>, [&](std::int64_t item) {
    const std::int64_t first = item * kLanes<T>;
    if (first + kLanes<T> <= elements) {
      store(map(load<kLanes<T>>(input + first), first), output + first);
      return;
    }
    for (std::int64_t i = first; i < elements; ++i) store(map(load<1>(input + i), i), output + i);
  });
}

template <class T, class Map>
void launch_map(std::int64_t elements, const void* input, void* output, const Map& map,
                cudaStream_t stream) {
  launch_over(divide_rounding_up(elements, kLanes<T>), map_packs<T, Map>, stream,
              static_cast<const T*>(input), static_cast<T*>(output), elements, map);
}

struct Rectify {
  template <class T, int kCount>
  __device__ Pack<T, kCount> operator()(Pack<T, kCount> pack, std::int64_t /*first*/) const {
    for (T& lane : pack.lanes) {
      const auto value = static_cast<Accumulator<T>>(lane);
      lane = narrow<T>(value < 0 ? 0 : value);
    }
    return pack;
  }
};

template <class Real>
struct Affine {
  Real factor;
  Real offset;

  template <class T>
  __device__ T operator()(T value) const {
    return narrow<T>((static_cast<Real>(value) * factor) + offset);
  }
};

// A source of coefficients gives those of `kCount` channels in a row.
template <class T>
struct BiasCoefficients {
  const T* bias;

  template <int kCount>
  __device__ Pack<Affine<Accumulator<T>>, kCount> from(std::int64_t channel) const {
    const auto offsets = load<kCount>(bias + channel);
    Pack<Affine<Accumulator<T>>, kCount> result{};
    for (int i = 0; i < kCount; ++i) {
      result.lanes[i] = {1, static_cast<Accumulator<T>>(offsets.lanes[i])};
    }
    return result;
  }
};

template <class Real>
struct NormCoefficients {
  Normalization values;

  template <int kCount>
  __device__ Pack<Affine<Real>, kCount> from(std::int64_t channel) const {
    const auto read = [&](const void* all) {
      return load<kCount>(static_cast<const Real*>(all) + channel);
    };
    const auto scale = read(values.scale);
    const auto shift = read(values.shift);
    const auto mean = read(values.mean);
    const auto variance = read(values.variance);
    const auto epsilon = static_cast<Real>(values.epsilon);
    Pack<Affine<Real>, kCount> result{};
    for (int i = 0; i < kCount; ++i) {
      const Real factor = scale.lanes[i] * reciprocal_root(variance.lanes[i] + epsilon);
      result.lanes[i] = {factor, shift.lanes[i] - (mean.lanes[i] * factor)};
    }
    return result;
  }
};

// For channels-last tensors whose packs never straddle two pixels: coefficients load as vectors.
template <class Coefficients>
struct AcrossChannels {
  Coefficients coefficients;
  std::int64_t channels;

  template <class T, int kCount>
  __device__ Pack<T, kCount> operator()(Pack<T, kCount> pack, std::int64_t first) const {
    const auto affine = coefficients.template from<kCount>(first % channels);
    for (int i = 0; i < kCount; ++i) pack.lanes[i] = affine.lanes[i](pack.lanes[i]);
    return pack;
  }
};

// For any other tensor: coefficients load again only where the channel changes.
template <class Coefficients>
struct AlongChannels {
  Coefficients coefficients;
  ChannelMap map;

  template <class T, int kCount>
  __device__ Pack<T, kCount> operator()(Pack<T, kCount> pack, std::int64_t first) const {
    std::int64_t channel = first / map.channel_stride % map.channels;
    std::int64_t left_in_channel = map.channel_stride - (first % map.channel_stride);
    auto affine = coefficients.template from<1>(channel).lanes[0];
    for (T& lane : pack.lanes) {
      if (left_in_channel == 0) {
        channel = channel + 1 == map.channels ? 0 : channel + 1;
        left_in_channel = map.channel_stride;
        affine = coefficients.template from<1>(channel).lanes[0];
      }
      lane = affine(lane);
      --left_in_channel;
    }
    return pack;
  }
};

template <class T, class Coefficients>
void launch_affine(const ChannelMap& map, const void* input, void* output,
                   const Coefficients& coefficients, cudaStream_t stream) {
  if (map.channel_stride == 1 && map.channels % kLanes<T> == 0) {
    launch_map<T>(map.elements, input, output,
                  AcrossChannels<Coefficients>{coefficients, map.channels}, stream);
  } else {
    launch_map<T>(map.elements, input, output, AlongChannels<Coefficients>{coefficients, map},
                  stream);
  }
}

}  // namespace

void launch_relu(DType dtype, std::int64_t elements, const void* input, void* output,
                 cudaStream_t stream) {
  visit_element_type(dtype, [&]<class T>(T /*type*/) {
    launch_map<T>(elements, input, output, Rectify{}, stream);
  });
}

void launch_bias(const ChannelMap& map, const void* input, const void* bias, void* output,
                 cudaStream_t stream) {
  visit_element_type(map.dtype, [&]<class T>(T /*type*/) {
    launch_affine<T>(map, input, output, BiasCoefficients<T>{static_cast<const T*>(bias)}, stream);
  });
}

void launch_batchnorm(const ChannelMap& map, const void* input, const Normalization& values,
                      void* output, cudaStream_t stream) {
  visit_wide_type(map.dtype, [&]<class T>(T /*type*/) {
    launch_affine<T>(map, input, output, NormCoefficients<Accumulator<T>>{values}, stream);
  });
}

}  // namespace layer_bench::cuda
