#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

// The workspace, after that of the sort.
struct Survivors {
  std::int64_t* order;   // each line's boxes, the best first; a suppressed one is inverted
  std::int64_t* kept;    // `top_k` for each line
  std::int64_t* counts;  // of those
};

Ranking ranking_of(const BoxSelecting& job) {
  return {.dtype = job.dtype, .lines = {job.lines, job.boxes, 1}, .count = job.boxes};
}

// A block takes a line. For each box that is kept, its threads strike out the worse ones.
template <class T>
__device__ void suppress_in_line(const BoxSelecting& job, const T* boxes, const T* scores,
                                 const Survivors& lists, std::int64_t line) {
  using Real = Accumulator<T>;
  std::int64_t* order = lists.order + (line * job.boxes);
  const auto score_of = [&](std::int64_t entry) {
    return static_cast<Real>(scores[(line * job.boxes) + (entry < 0 ? ~entry : entry)]);
  };
  std::int64_t count = 0;
  for (std::int64_t i = 0; i < job.boxes && count < job.top_k; ++i) {
    if (score_of(order[i]) <= job.threshold) break;
    if (order[i] < 0 || std::isnan(score_of(order[i]))) continue;
    if (threadIdx.x == 0) lists.kept[(line * job.top_k) + count] = order[i];
    ++count;
    const auto kept = Rectangle::of<Real>(job, boxes, line, order[i]);
    for (std::int64_t j = i + 1 + threadIdx.x; j < job.boxes; j += blockDim.x) {
      const std::int64_t box = order[j];
      if (score_of(box) <= job.threshold) break;
      if (box >= 0 && Rectangle::of<Real>(job, boxes, line, box).overlaps(kept, job.overlap)) {
        order[j] = ~box;
      }
    }
    __syncthreads();
  }
  if (threadIdx.x == 0) lists.counts[line] = count;
}

template <class T>
__global__ void suppress_in_lines(BoxSelecting job, const T* boxes, const T* scores,
                                  Survivors lists) {
  for (std::int64_t line = blockIdx.x; line < job.lines; line += gridDim.x) {
    suppress_in_line(job, boxes, scores, lists, line);
  }
}

__global__ void list_survivors(BoxSelecting job, Survivors lists, std::int64_t* output) {
  for_each_item(job.lines * job.top_k, [&](std::int64_t item) {
    const std::int64_t line = quotient(item, job.top_k);
    std::int64_t row = item - (line * job.top_k);
    if (row >= lists.counts[line]) return;
    for (std::int64_t earlier = 0; earlier < line; ++earlier) row += lists.counts[earlier];
    if (row >= job.rows) return;
    output[3 * row] = line / job.classes;
    output[(3 * row) + 1] = line % job.classes;
    output[(3 * row) + 2] = lists.kept[item];
  });
}

}  // namespace

std::int64_t CudaKernels::workspace_bytes(const BoxSelecting& job) const {
  return workspace_bytes(ranking_of(job)) + (8 * job.lines * (job.boxes + job.top_k + 1));
}

void CudaKernels::launch(const BoxSelecting& job, const Binding& binding) const {
  auto* order =
      static_cast<std::int64_t*>(binding.workspace) + (workspace_bytes(ranking_of(job)) / 8);
  std::int64_t* kept = order + (job.lines * job.boxes);
  const Survivors lists{order, kept, kept + (job.lines * job.top_k)};
  launch(ranking_of(job), {{binding.inputs[1]}, {order}, binding.workspace});
  launch(Map{.dtype = DType::kInt64, .elements = 3 * job.rows}, binding);
  visit_wide_type(job.dtype, [&]<class T>(T /*type*/) {
    cuda::launch(suppress_in_lines<T>, job.lines, kBlockThreads, stream_, job,
                 static_cast<const T*>(binding.inputs[0]), static_cast<const T*>(binding.inputs[1]),
                 lists);
  });
  launch_over(job.lines * job.top_k, list_survivors, stream_, job, lists,
              static_cast<std::int64_t*>(binding.outputs[0]));
}

}  // namespace layer_bench::cuda
