// Gathers and scatters whose indices are data.
#include "layers/cuda/kernels/indexing.cuh"

namespace layer_bench::cuda {
namespace {

// From an element of a gather's output, or of a scatter's updates, to its place in the data.
class PickedPlaces {
 public:
  PickedPlaces(const IndexedCopy& job, const Binding& binding)
      : job_(job),
        bases_(job.bases),
        width_(job.width),
        indices_(static_cast<const std::int64_t*>(binding.inputs[1])) {}

  __host__ __device__ std::int64_t items() const { return job_.picks * job_.width; }
  __device__ std::int64_t operator()(std::int64_t item) const {
    const auto [pick, column] = width_.divide(item);
    return bases_(pick) + reach_of(job_, indices_, pick) + column;
  }

 private:
  IndexedCopy job_;
  StridedIndex bases_;
  Divisor width_;
  const std::int64_t* indices_;
};

template <class Word>
__global__ void gather_picks(const Word* input, Word* output,
                             const __grid_constant__ PickedPlaces places) {
  for_each_item(places.items(), [&](std::int64_t item) { output[item] = input[places(item)]; });
}

template <class Word>
__global__ void scatter_updates(const Word* updates, Word* output,
                                const __grid_constant__ PickedPlaces places) {
  for_each_item(places.items(), [&](std::int64_t item) { output[places(item)] = updates[item]; });
}

// Updates may meet. Without an atomic instruction, each tries again until no other has come between
// its read and its write.
template <class T, class Word>
__global__ void reduce_updates(const T* updates, Word* output, ReduceFunction function,
                               const __grid_constant__ PickedPlaces places) {
  for_each_item(places.items(), [&](std::int64_t item) {
    const auto update = static_cast<Accumulator<T>>(updates[item]);
    Word* word = output + places(item);
    if constexpr (std::is_floating_point_v<T>) {
      if (function == ReduceFunction::kSum) {
        return add_atomically(reinterpret_cast<T*>(word), update);
      }
    }
    Word expected = 0;
    Word held = *word;
    do {
      expected = held;
      T value{};
      memcpy(static_cast<void*>(&value), &expected, sizeof value);
      value = narrow<T>(reduce_step(function, static_cast<Accumulator<T>>(value), update));
      Word desired = 0;
      memcpy(&desired, &value, sizeof value);
      held = compare_and_swap(word, expected, desired);
    } while (held != expected);
  });
}

}  // namespace

void CudaKernels::launch(const IndexedCopy& job, const Binding& binding) const {
  const PickedPlaces places(job, binding);
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    launch_over(places.items(), gather_picks<Word>, stream_,
                static_cast<const Word*>(binding.inputs[0]), static_cast<Word*>(binding.outputs[0]),
                places);
  });
}

void CudaKernels::launch(const Scattering& job, const Binding& binding) const {
  launch(job.whole, binding);
  const PickedPlaces places(job.places, binding);
  if (!job.reduces) {
    return visit_word(job.places.element_bytes, [&]<class Word>(Word /*type*/) {
      launch_over(places.items(), scatter_updates<Word>, stream_,
                  static_cast<const Word*>(binding.inputs[2]),
                  static_cast<Word*>(binding.outputs[0]), places);
    });
  }
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    if constexpr (sizeof(T) > 1) {
      using Wide = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
      using Word = std::conditional_t<sizeof(T) == 2, std::uint16_t, Wide>;
      launch_over(places.items(), reduce_updates<T, Word>, stream_,
                  static_cast<const T*>(binding.inputs[2]), static_cast<Word*>(binding.outputs[0]),
                  job.function, places);
    }
  });
}

}  // namespace layer_bench::cuda
