#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

// As many parts as fit a kernel's 4 kB of arguments with room to spare.
struct Parts {
  static constexpr int kMost = 128;

  int count;
  void* data[kMost];
  std::int64_t starts[kMost + 1];
};

// Each thread moves one word, so that accesses to the whole coalesce however narrow the parts are.
template <class Word>
__global__ void interleave(Word* whole, std::int64_t whole_width, std::int64_t rows, bool joins,
                           Parts parts) {
  const std::int64_t width = parts.starts[parts.count] - parts.starts[0];
  for_each_item(rows * width, [&](std::int64_t item) {
    const std::int64_t row = item / width;
    const std::int64_t column = parts.starts[0] + (item - (row * width));
    int part = 0;
    for (int end = parts.count; end - part > 1;) {
      const int middle = (part + end) / 2;
      (parts.starts[middle] <= column ? part : end) = middle;
    }
    const std::int64_t start = parts.starts[part];
    Word& in_part = static_cast<Word*>(
        parts.data[part])[(row * (parts.starts[part + 1] - start)) + column - start];
    Word& in_whole = whole[(row * whole_width) + column];
    if (joins) {
      in_whole = in_part;
    } else {
      in_part = in_whole;
    }
  });
}

}  // namespace

// One kernel serves both directions, so the side that is only read loses its const here.
void CudaKernels::launch(const Interleave& job, const Binding& binding) const {
  void* whole = job.joins ? binding.outputs[0] : const_cast<void*>(binding.inputs[0]);
  const std::int64_t count = std::ssize(job.starts) - 1;
  for (std::int64_t first = 0; first < count; first += Parts::kMost) {
    Parts parts{};
    parts.count = static_cast<int>(std::min<std::int64_t>(Parts::kMost, count - first));
    std::copy_n(job.starts.begin() + first, parts.count + 1, parts.starts);
    for (int i = 0; i < parts.count; ++i) {
      parts.data[i] =
          job.joins ? const_cast<void*>(binding.inputs[first + i]) : binding.outputs[first + i];
    }
    visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
      launch_over(job.rows * (parts.starts[parts.count] - parts.starts[0]), interleave<Word>,
                  stream_, static_cast<Word*>(whole), job.starts.back(), job.rows, job.joins,
                  parts);
    });
  }
}

}  // namespace layer_bench::cuda
