// Kernels in which an output follows from its own place.
#include "layers/cuda/kernels/indexing.cuh"

namespace layer_bench::cuda {
namespace {

template <class Word>
__global__ void keep_triangle(const Word* input, Word* output, TriangleCopy job, Divisor columns,
                              Divisor rows) {
  for_each_item(job.elements, [&](std::int64_t item) {
    const auto [line, column] = columns.divide(item);
    const std::int64_t diagonal = column - rows.divide(line).remainder;
    const bool is_kept = job.is_upper ? diagonal >= job.diagonal : diagonal <= job.diagonal;
    output[item] = is_kept ? input[item] : Word{};
  });
}

template <class T>
__global__ void count_up(T* output, Sequence job) {
  for_each_item(job.elements, [&](std::int64_t item) {
    const double value = job.start + (job.step * static_cast<double>(item));
    output[item] = narrow<T>(static_cast<Accumulator<T>>(value));
  });
}

}  // namespace

void CudaKernels::launch(const TriangleCopy& job, const Binding& binding) const {
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    launch_over(job.elements, keep_triangle<Word>, stream_,
                static_cast<const Word*>(binding.inputs[0]), static_cast<Word*>(binding.outputs[0]),
                job, Divisor(job.columns), Divisor(job.rows));
  });
}

void CudaKernels::launch(const Sequence& job, const Binding& binding) const {
  visit_any_type(job.dtype, [&]<class T>(T /*type*/) {
    launch_over(job.elements, count_up<T>, stream_, static_cast<T*>(binding.outputs[0]), job);
  });
}

}  // namespace layer_bench::cuda
