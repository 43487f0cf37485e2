#include "layers/cuda/kernels/common.cuh"

namespace layer_bench::cuda {
namespace {

constexpr int kTile = 32;

// Each thread writes `kCount` neighbours, which lie `step` apart in the input.
template <class Word, int kCount>
__global__ void gather_packs(const Word* input, Word* output, std::int64_t packs, std::int64_t step,
                             Gather gather) {
  for_each_item(packs, [&](std::int64_t item) {
    const Word* source = input + strided_offset(gather, item * kCount);
    Pack<Word, kCount> pack{};
    for (int i = 0; i < kCount; ++i) pack.lanes[i] = source[i * step];
    store(pack, output + (item * kCount));
  });
}

// A stack of matrices, whose rows are neighbours in the input and whose columns are in the output.
struct Transposition {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t input_column_stride;
  std::int64_t output_row_stride;
  std::int64_t row_tiles;
  std::int64_t column_tiles;
  std::int64_t tiles;  // over the whole stack
  Gather input_matrices;
  Gather output_matrices;
};

// A block passes a tile through shared memory, so that both its reads and its writes coalesce.
template <class Word>
__global__ void transpose_tiles(const Word* input, Word* output, Transposition job) {
  __shared__ Word tile[kTile][kTile + 1];  // the spare column avoids bank conflicts
  const unsigned lane = threadIdx.x % kTile;
  for (std::int64_t index = blockIdx.x; index < job.tiles; index += gridDim.x) {
    const std::int64_t left = index % job.column_tiles * kTile;
    const std::int64_t top = index / job.column_tiles % job.row_tiles * kTile;
    const std::int64_t matrix = index / job.column_tiles / job.row_tiles;
    const Word* source = input + strided_offset(job.input_matrices, matrix);
    Word* target = output + strided_offset(job.output_matrices, matrix);
    for (unsigned i = threadIdx.x / kTile; i < kTile; i += kBlockThreads / kTile) {
      if (top + lane < job.rows && left + i < job.columns) {
        tile[i][lane] = source[((left + i) * job.input_column_stride) + top + lane];
      }
    }
    __syncthreads();
    for (unsigned i = threadIdx.x / kTile; i < kTile; i += kBlockThreads / kTile) {
      if (top + i < job.rows && left + lane < job.columns) {
        target[((top + i) * job.output_row_stride) + left + lane] = tile[lane][i];
      }
    }
    __syncthreads();
  }
}

Transposition transposition_of(const Gather& gather, int row_axis) {
  const int column_axis = gather.rank - 1;
  const Shape sizes(gather.sizes, gather.sizes + gather.rank);
  const Shape output_strides = row_major_strides(sizes);
  Transposition job{.rows = sizes[row_axis],
                    .columns = sizes[column_axis],
                    .input_column_stride = gather.strides[column_axis],
                    .output_row_stride = output_strides[row_axis],
                    .row_tiles = divide_rounding_up(sizes[row_axis], kTile),
                    .column_tiles = divide_rounding_up(sizes[column_axis], kTile),
                    .tiles = 0,
                    .input_matrices = gather,
                    .output_matrices = gather};
  job.tiles = product(sizes) / job.rows / job.columns * job.row_tiles * job.column_tiles;
  std::ranges::copy(output_strides, job.output_matrices.strides);
  for (Gather* matrices : {&job.input_matrices, &job.output_matrices}) {
    matrices->sizes[row_axis] = 1;
    matrices->sizes[column_axis] = 1;
  }
  return job;
}

template <class Word>
void launch_words(const Gather& gather, const void* from, void* to, cudaStream_t stream) {
  constexpr std::int64_t kShortestTiledSide = 8;  // below this, most of a tile would be idle
  const auto* input = static_cast<const Word*>(from) + gather.offset;
  auto* output = static_cast<Word*>(to);
  const int last = gather.rank - 1;
  const auto row_axis =
      static_cast<int>(std::find(gather.strides, gather.strides + last, 1) - gather.strides);
  if (row_axis < last &&
      std::min(gather.sizes[row_axis], gather.sizes[last]) >= kShortestTiledSide) {
    const Transposition job = transposition_of(gather, row_axis);
    launch(transpose_tiles<Word>, limited_blocks(job.tiles), kBlockThreads, stream, input, output,
           job);
    return;
  }
  const std::int64_t elements = gather.elements();
  const bool vectorised = gather.sizes[last] % kLanes<Word> == 0;
  const std::int64_t packs = vectorised ? elements / kLanes<Word> : elements;
  launch_over(packs, vectorised ? gather_packs<Word, kLanes<Word>> : gather_packs<Word, 1>, stream,
              input, output, packs, gather.strides[last], gather);
}

}  // namespace

void CudaKernels::launch(const Gather& job, const Binding& binding) const {
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    launch_words<Word>(job, binding.inputs[0], binding.outputs[0], stream_);
  });
}

}  // namespace layer_bench::cuda
