#include "layers/cuda/kernels/indexing.cuh"

namespace layer_bench {
// A kernel's name includes its parameters' types, and comparisons match runs' kernels by name.
// NOLINTNEXTLINE(misc-use-internal-linkage): the namespace is in the kernel's name too
struct Pick : IndexSelect {};
}  // namespace layer_bench

namespace layer_bench::cuda {
namespace {

// Each thread writes `kCount` neighbours.
template <class Word, int kCount>
__global__ void gather_packs(const __grid_constant__ PackReader<Word> input, Word* output,
                             std::int64_t packs) {
  for_each_item(packs, [&](std::int64_t item) {
    store(input.template read<kCount>(item * kCount), output + (item * kCount));
  });
}

template <class Word>
__global__ void pick_slices(const Word* input, const std::int64_t* indices, Word* output, Pick job,
                            Divisor width, Divisor picks) {
  for_each_item(job.outer * job.picks * job.width, [&](std::int64_t item) {
    const auto [slice, place] = width.divide(item);
    const auto [outer, pick] = picks.divide(slice);
    const std::int64_t index = indices[pick] < 0 ? indices[pick] + job.choices : indices[pick];
    output[item] = input[(((outer * job.choices) + index) * job.width) + place];
  });
}

// Large enough that a thread has many loads under way, and that finding a tile costs little.
template <class Word>
constexpr int kTile = sizeof(Word) <= 4 ? 64 : 32;

// A stack of matrices, whose rows are neighbours in the input and whose columns are in the output.
struct Transposition {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t input_column_stride;
  std::int64_t output_row_stride;
  Divisor row_tiles;
  Divisor column_tiles;
  std::int64_t tiles;  // over the whole stack
  StridedIndex input_matrices;
  StridedIndex output_matrices;
};

// Of a tile's lines in memory, a thread has one place in every `kLinesAtOnce`-th.
template <int kSide>
struct TileShare {
  static constexpr int kLinesAtOnce = kBlockThreads / kSide;
  static constexpr int kCells = kSide / kLinesAtOnce;

  // How many of its cells lie in a matrix that has that much left.
  __device__ int cells_within(std::int64_t lines, std::int64_t places) const {
    const auto tile_lines = static_cast<int>(lines < kSide ? lines : kSide);
    return place < places ? (tile_lines - first_line + kLinesAtOnce - 1) / kLinesAtOnce : 0;
  }
  __device__ int line(int cell) const { return first_line + (cell * kLinesAtOnce); }

  int place = static_cast<int>(threadIdx.x) % kSide;
  int first_line = static_cast<int>(threadIdx.x) / kSide;
};

// A block passes a tile through shared memory, so that both its reads and its writes coalesce.
template <class Word>
__global__ void transpose_tiles(const Word* input, Word* output,
                                const __grid_constant__ Transposition job) {
  constexpr int kSide = kTile<Word>;
  constexpr int kSpare = sizeof(Word) < 4 ? 4 / sizeof(Word) : 1;  // avoids bank conflicts
  using Share = TileShare<kSide>;
  __shared__ Word tile[kSide][kSide + kSpare];
  const Share own;
  for (std::int64_t index = blockIdx.x; index < job.tiles; index += gridDim.x) {
    const auto [band, tile_column] = job.column_tiles.divide(index);
    const auto [matrix, tile_row] = job.row_tiles.divide(band);
    const std::int64_t left = tile_column * kSide;
    const std::int64_t top = tile_row * kSide;

    // All the loads start before the first is needed.
    Word held[Share::kCells] = {};
    const int reads = own.cells_within(job.columns - left, job.rows - top);
    const Word* source = input + job.input_matrices(matrix) + top + own.place +
                         ((left + own.first_line) * job.input_column_stride);
    for (int cell = 0; cell < Share::kCells; ++cell) {
      if (cell < reads) held[cell] = *source;
      source += Share::kLinesAtOnce * job.input_column_stride;
    }
    for (int cell = 0; cell < Share::kCells; ++cell) tile[own.line(cell)][own.place] = held[cell];
    __syncthreads();

    for (int cell = 0; cell < Share::kCells; ++cell) held[cell] = tile[own.place][own.line(cell)];
    const int writes = own.cells_within(job.rows - top, job.columns - left);
    Word* target = output + job.output_matrices(matrix) + left + own.place +
                   ((top + own.first_line) * job.output_row_stride);
    for (int cell = 0; cell < Share::kCells; ++cell) {
      if (cell < writes) *target = held[cell];
      target += Share::kLinesAtOnce * job.output_row_stride;
    }
    __syncthreads();
  }
}

Transposition transposition_of(const StridedCopy& copy, int row_axis, int side) {
  const int column_axis = copy.rank - 1;
  const Shape sizes(copy.sizes, copy.sizes + copy.rank);
  const Shape output_strides = row_major_strides(sizes);
  Shape stack = sizes;
  stack[row_axis] = stack[column_axis] = 1;
  const auto matrices_at = [&](const Shape& strides) {
    return StridedIndex(strided_copy_of(DType::kFp32, stack, strides));  // any dtype will do
  };
  const std::int64_t row_tiles = divide_rounding_up(sizes[row_axis], side);
  const std::int64_t column_tiles = divide_rounding_up(sizes[column_axis], side);
  return {.rows = sizes[row_axis],
          .columns = sizes[column_axis],
          .input_column_stride = copy.strides[column_axis],
          .output_row_stride = output_strides[row_axis],
          .row_tiles = Divisor(row_tiles),
          .column_tiles = Divisor(column_tiles),
          .tiles = product(stack) * row_tiles * column_tiles,
          .input_matrices = matrices_at({copy.strides, copy.strides + copy.rank}),
          .output_matrices = matrices_at(output_strides)};
}

template <class Word>
void launch_words(const StridedCopy& copy, const void* from, void* to, cudaStream_t stream) {
  constexpr std::int64_t kShortestTiledSide = 8;  // below this, most of a tile would be idle
  auto* output = static_cast<Word*>(to);
  const int last = copy.rank - 1;
  const auto row_axis =
      static_cast<int>(std::find(copy.strides, copy.strides + last, 1) - copy.strides);
  if (row_axis < last && std::min(copy.sizes[row_axis], copy.sizes[last]) >= kShortestTiledSide) {
    const Transposition job = transposition_of(copy, row_axis, kTile<Word>);
    launch(transpose_tiles<Word>, job.tiles, kBlockThreads, stream,
           static_cast<const Word*>(from) + copy.offset, output, job);
    return;
  }
  const PackReader<Word> input(from, copy);
  const bool in_packs = input.reads_whole_packs() && copy.elements() % kLanes<Word> == 0;
  const std::int64_t packs = copy.elements() / (in_packs ? kLanes<Word> : 1);
  launch_over(packs, in_packs ? gather_packs<Word, kLanes<Word>> : gather_packs<Word, 1>, stream,
              input, output, packs);
}

}  // namespace

void CudaKernels::launch(const StridedCopy& job, const Binding& binding) const {
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    launch_words<Word>(job, binding.inputs[0], binding.outputs[0], stream_);
  });
}

void CudaKernels::launch(const IndexSelect& job, const Binding& binding) const {
  visit_word(job.element_bytes, [&]<class Word>(Word /*type*/) {
    launch_over(job.outer * job.picks * job.width, pick_slices<Word>, stream_,
                static_cast<const Word*>(binding.inputs[0]),
                static_cast<const std::int64_t*>(binding.inputs[1]),
                static_cast<Word*>(binding.outputs[0]), Pick{job}, Divisor(job.width),
                Divisor(job.picks));
  });
}

}  // namespace layer_bench::cuda
