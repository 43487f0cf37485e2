#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

constexpr std::uint64_t kSuppressed = 0;  // no box has this key

// One image's part of the workspace.
struct Lists {
  __device__ Lists(const Suppression& job, std::uint64_t* workspace, std::int64_t image)
      : count(workspace + (image * (1 + job.top_k + job.boxes))),
        best(count + 1),
        valid(best + job.top_k) {}

  std::uint64_t* count;  // of `valid`
  std::uint64_t* best;   // the best first
  std::uint64_t* valid;  // the keys of the boxes above the threshold, in any order
};

__global__ void clear_counts(Suppression job, std::uint64_t* workspace) {
  for_each_item(job.images, [&](std::int64_t image) { *Lists(job, workspace, image).count = 0; });
}

template <class T>
__global__ void find_valid(Suppression job, const Box<T>* input, std::uint64_t* workspace) {
  for_each_item(job.images * job.boxes, [&](std::int64_t item) {
    const auto score = static_cast<float>(input[item].score);
    if (score <= job.threshold) return;
    const Lists lists(job, workspace, item / job.boxes);
    lists.valid[take_next(lists.count)] = rank_key(score, item % job.boxes);
  });
}

// A key's rank is the number of larger ones. Most keys soon meet `top_k` of those, and stop.
__global__ void rank_valid(Suppression job, std::uint64_t* workspace) {
  for_each_item(job.images * job.boxes, [&](std::int64_t item) {
    const Lists lists(job, workspace, item / job.boxes);
    const auto count = static_cast<std::int64_t>(*lists.count);
    if (item % job.boxes >= count) return;
    const std::uint64_t key = lists.valid[item % job.boxes];
    std::int64_t rank = 0;
    for (std::int64_t i = 0; i < count && rank < job.top_k; ++i) {
      rank += lists.valid[i] > key ? 1 : 0;
    }
    if (rank < job.top_k) lists.best[rank] = key;
  });
}

// A block takes an image. For each box that is kept, its threads strike out the worse ones.
template <class T>
__global__ void suppress(Suppression job, const Box<T>* input, Box<T>* output,
                         std::uint64_t* workspace) {
  for (std::int64_t image = blockIdx.x; image < job.images; image += gridDim.x) {
    const Lists lists(job, workspace, image);
    const Box<T>* boxes = input + (image * job.boxes);
    std::int64_t next_row = image * job.boxes;
    const auto valid = static_cast<std::int64_t>(*lists.count);
    const std::int64_t count = valid < job.top_k ? valid : job.top_k;
    for (std::int64_t i = 0; i < count; ++i) {
      if (lists.best[i] == kSuppressed) continue;
      const Box<T> kept = boxes[box_of(lists.best[i])];
      if (threadIdx.x == 0) output[next_row++] = kept;
      for (std::int64_t j = i + 1 + threadIdx.x; j < count; j += blockDim.x) {
        std::uint64_t& key = lists.best[j];
        if (key != kSuppressed &&
            overlap_too_much<Accumulator<T>>(kept, boxes[box_of(key)], job.overlap)) {
          key = kSuppressed;
        }
      }
      __syncthreads();
    }
  }
}

}  // namespace

void CudaKernels::launch(const Suppression& job, const Binding& binding) const {
  const std::int64_t boxes = job.images * job.boxes;
  auto* workspace = static_cast<std::uint64_t*>(binding.workspace);
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    const auto* input = static_cast<const Box<T>*>(binding.inputs[0]);
    launch(Map{.dtype = job.dtype,
               .scalars = {-1, 0},
               .elements = boxes * std::int64_t{sizeof(Box<T>) / sizeof(T)}},
           binding);
    launch_over(job.images, clear_counts, stream_, job, workspace);
    launch_over(boxes, find_valid<T>, stream_, job, input, workspace);
    launch_over(boxes, rank_valid, stream_, job, workspace);
    cuda::launch(suppress<T>, job.images, kBlockThreads, stream_, job, input,
                 static_cast<Box<T>*>(binding.outputs[0]), workspace);
  });
}

}  // namespace layer_bench::cuda
