// cuDNN's operations as its manual defines them. It shares no code with the ops' references.
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <numbers>

#include "layers/dtype.h"
#include "layers/shape.h"
#include "tests/doubles/gpu/cudnn_recorder.h"
#include "tests/doubles/gpu/narrow_types.h"
#include "tests/doubles/gpu/state.h"

namespace layer_bench::gpu_double {
namespace {

void for_each_index(const Shape& dims, const auto& visit) {
  for (std::int64_t i = 0; i < product(dims); ++i) visit(index_at(i, dims));
}

// Calls `visit(i, offset)` for each row-major place i, with its offset under those strides.
void for_each_offset(const Shape& dims, const Shape& strides, const auto& visit) {
  Index index(dims.size());
  std::int64_t offset = 0;
  for (std::int64_t i = 0, count = product(dims); i < count; ++i) {
    visit(i, offset);
    for (std::size_t axis = dims.size(); axis-- > 0;) {
      offset += strides[axis];
      if (++index[axis] < dims[axis]) break;
      offset -= strides[axis] * std::exchange(index[axis], 0);
    }
  }
}

// Of a tensor whose dimensions of 1 are repeated.
Shape broadcast_strides(const Shape& dims) {
  Shape strides = row_major_strides(dims);
  for (std::size_t axis = 0; axis < dims.size(); ++axis) strides[axis] *= dims[axis] > 1 ? 1 : 0;
  return strides;
}

struct Tensor {
  explicit Tensor(Shape sizes) : dims(std::move(sizes)), values(product(dims)) {}

  double& operator[](const Index& index) { return values[offset_of(index, dims)]; }
  // Its values, repeated to fill those dimensions.
  std::vector<double> broadcast_to(const Shape& whole) const {
    require(
        std::ranges::equal(dims, whole, [](auto own, auto all) { return own == 1 || own == all; }),
        "a tensor cannot be broadcast to its operation's output");
    std::vector<double> all(product(whole));
    for_each_offset(whole, broadcast_strides(dims),
                    [&](std::int64_t i, std::int64_t own) { all[i] = values[own]; });
    return all;
  }

  Shape dims;
  std::vector<double> values;  // row-major
};

Shape dims_of(const Recorded& tensor) {
  return tensor.values<std::int64_t>(CUDNN_ATTR_TENSOR_DIMENSIONS);
}

// The graph's tensors, by uid: virtual ones here, and the others where the variant pack says.
class Memory {
 public:
  explicit Memory(const Recorded& pack) {
    const auto pointers = pack.values<std::byte*>(CUDNN_ATTR_VARIANT_PACK_DATA_POINTERS);
    for (const auto uid : pack.values<std::int64_t>(CUDNN_ATTR_VARIANT_PACK_UNIQUE_IDS)) {
      pointers_.emplace(uid, pointers.at(pointers_.size()));
    }
  }

  Tensor load(const Recorded& tensor) {
    if (tensor.value<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL) != 0) return virtual_.at(uid_of(tensor));
    Tensor loaded(dims_of(tensor));
    if (tensor.value<char>(CUDNN_ATTR_TENSOR_IS_BY_VALUE) != 0) {
      decode(type_of(tensor), pointers_.at(uid_of(tensor)), loaded.values);
      return loaded;
    }
    const std::vector<double> stored = read(tensor);
    if (stored.empty()) return loaded;
    for_each_offset(loaded.dims, strides_of(tensor), [&](std::int64_t i, std::int64_t offset) {
      loaded.values[i] = stored[offset];
    });
    return loaded;
  }

  void store(const Recorded& tensor, Tensor result) {
    if (tensor.value<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL) != 0) {
      virtual_.emplace(uid_of(tensor), std::move(result));
      return;
    }
    std::vector<double> stored = room_for(tensor);
    if (stored.empty()) return;
    for_each_offset(result.dims, strides_of(tensor), [&](std::int64_t i, std::int64_t offset) {
      stored[offset] = result.values[i];
    });
    encode(type_of(tensor), stored, pointers_.at(uid_of(tensor)));
  }

 private:
  static std::int64_t uid_of(const Recorded& tensor) {
    return tensor.value<std::int64_t>(CUDNN_ATTR_TENSOR_UNIQUE_ID);
  }

  static DType type_of(const Recorded& tensor) {
    return dtype_of(tensor.value<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE));
  }
  static Shape strides_of(const Recorded& tensor) {
    return tensor.values<std::int64_t>(CUDNN_ATTR_TENSOR_STRIDES);
  }

  static std::optional<NarrowType> narrow_type_of(const Recorded& tensor) {
    // By their numbers, which older headers lack.
    static const std::map<int, NarrowType> types{
        {15, NarrowType::kE8M0}, {16, NarrowType::kE2M1}, {17, NarrowType::kInt4}};
    const auto found = types.find(tensor.value<cudnnDataType_t>(CUDNN_ATTR_TENSOR_DATA_TYPE));
    return found == types.end() ? std::nullopt : std::optional(found->second);
  }

  std::vector<double> read(const Recorded& tensor) {
    std::vector<double> stored = room_for(tensor);
    const std::byte* data = pointers_.at(uid_of(tensor));
    if (const auto narrow = narrow_type_of(tensor)) {
      for (std::int64_t i = 0; double& value : stored) value = narrow_number_at(*narrow, data, i++);
    } else {
      decode(type_of(tensor), data, stored);
    }
    return stored;
  }

  // For every element from the tensor's first to its last; none if they are not all allocated.
  std::vector<double> room_for(const Recorded& tensor) {
    const Shape dims = dims_of(tensor);
    const Shape strides = strides_of(tensor);
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < dims.size(); ++axis) {
      count += (dims[axis] - 1) * strides[axis];
    }
    const std::byte* data = pointers_.at(uid_of(tensor));
    require(reinterpret_cast<std::intptr_t>(data) %
                    tensor.value<std::int64_t>(CUDNN_ATTR_TENSOR_BYTE_ALIGNMENT) ==
                0,
            "a tensor is less aligned than cuDNN was told");
    const std::optional<NarrowType> narrow = narrow_type_of(tensor);
    const std::int64_t bits = narrow ? bits_of(*narrow) : 8 * bytes_per_element(type_of(tensor));
    return std::vector<double>(can_touch(data, divide_rounding_up(count * bits, 8)) ? count : 0);
  }

  std::map<std::int64_t, std::byte*> pointers_;
  std::map<std::int64_t, Tensor> virtual_;
};

struct Window {
  Shape strides;
  Shape pads;
  Shape dilations;

  // Moves `place` from an output to the input under that tap. False if it lands in the padding.
  bool reach(Index& place, const Index& tap, const Shape& input) const {
    for (std::size_t i = 2; i < place.size(); ++i) {
      place[i] = (place[i] * strides[i - 2]) - pads[i - 2] + (tap[i] * dilations[i - 2]);
      if (place[i] < 0 || place[i] >= input[i]) return false;
    }
    return true;
  }
};

// Exchanges the order of a tensor's values in memory for that of the strides, or back.
void relay(Tensor& tensor, const Shape& strides, bool back) {
  std::vector<double> moved(tensor.values.size());
  for_each_offset(tensor.dims, strides, [&](std::int64_t i, std::int64_t offset) {
    moved[back ? i : offset] = tensor.values[back ? offset : i];
  });
  tensor.values = std::move(moved);
}

// The pixels of x and of y, counted over all images, that one tap of the weights joins.
std::vector<std::pair<std::int64_t, std::int64_t>> pixels_under(const Window& window,
                                                                const Index& tap, Shape x,
                                                                Shape y) {
  x[1] = y[1] = 1;
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  for (std::int64_t pixel = 0; pixel < product(y); ++pixel) {
    Index source = index_at(pixel, y);
    if (window.reach(source, tap, x)) pairs.emplace_back(offset_of(source, x), pixel);
  }
  return pairs;
}

// Calls `visit(x, w, y)` for each three elements that a product joins. Meanwhile the tensors have
// their output channels innermost, which makes whole networks affordable.
void for_each_product(const Recorded& geometry, Tensor& x, Tensor& w, Tensor& y,
                      const auto& visit) {
  require(geometry.value<cudnnConvolutionMode_t>(CUDNN_ATTR_CONVOLUTION_CONV_MODE) ==
              CUDNN_CROSS_CORRELATION,
          "a convolution flips its weights");
  const Window window{geometry.values<std::int64_t>(CUDNN_ATTR_CONVOLUTION_FILTER_STRIDES),
                      geometry.values<std::int64_t>(CUDNN_ATTR_CONVOLUTION_PRE_PADDINGS),
                      geometry.values<std::int64_t>(CUDNN_ATTR_CONVOLUTION_DILATIONS)};
  const std::int64_t inputs = x.dims[1];
  const std::int64_t outputs = y.dims[1];
  const std::int64_t group_inputs = w.dims[1];
  const std::int64_t group_outputs = outputs / (inputs / group_inputs);
  Shape taps = w.dims;
  taps[0] = taps[1] = 1;
  Shape weight_strides = row_major_strides(taps);
  for (std::int64_t& stride : weight_strides) stride *= group_inputs * outputs;
  weight_strides[0] = 1;
  weight_strides[1] = outputs;
  const auto relay_all = [&](bool back) {
    relay(x, channels_last_strides(x.dims), back);
    relay(w, weight_strides, back);
    relay(y, channels_last_strides(y.dims), back);
  };
  relay_all(false);
  for_each_index(taps, [&](const Index& tap) {
    double* of_tap = &w.values[offset_of(tap, taps) * group_inputs * outputs];
    for (const auto& [from, to] : pixels_under(window, tap, x.dims, y.dims)) {
      for (std::int64_t input = 0; input < inputs; ++input) {
        const std::int64_t first = input / group_inputs * group_outputs;
        // NOLINTBEGIN(misc-const-correctness): each pass writes another of the three
        double* weights = of_tap + (input % group_inputs * outputs) + first;
        double* sums = &y.values[(to * outputs) + first];
        double value = x.values[(from * inputs) + input];
        // NOLINTEND(misc-const-correctness)
        for (std::int64_t i = 0; i < group_outputs; ++i) visit(value, weights[i], sums[i]);
        x.values[(from * inputs) + input] = value;
      }
    }
  });
  relay_all(true);
}

void expect_overwrite(const Recorded& operation, Recorded::Attribute alpha,
                      Recorded::Attribute beta) {
  const auto scale = [&](Recorded::Attribute attribute) {
    return operation.bytes(attribute).size() == sizeof(float) ? operation.value<float>(attribute)
                                                              : operation.value<double>(attribute);
  };
  require(scale(alpha) == 1 && scale(beta) == 0, "a convolution scales or keeps its output");
}

void convolve(const Recorded& operation, Memory& memory) {
  expect_overwrite(operation, CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA,
                   CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_BETA);
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_Y);
  Tensor x = memory.load(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_X));
  Tensor w = memory.load(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_W));
  Tensor y(dims_of(output));
  for_each_product(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC), x, w, y,
                   [](double in, double weight, double& out) { out += in * weight; });
  memory.store(output, y);
}

void convolve_backward(const Recorded& operation, Memory& memory) {
  expect_overwrite(operation, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
                   CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA);
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX);
  Tensor dy = memory.load(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY));
  Tensor w = memory.load(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_W));
  Tensor dx(dims_of(output));
  for_each_product(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC), dx, w, dy,
                   [](double& out, double weight, double in) { out += in * weight; });
  memory.store(output, dx);
}

void convolve_for_weights(const Recorded& operation, Memory& memory) {
  expect_overwrite(operation, CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
                   CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA);
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW);
  Tensor x = memory.load(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X));
  Tensor dy = memory.load(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY));
  Tensor dw(dims_of(output));
  for_each_product(operation.part(CUDNN_ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC), x, dw, dy,
                   [](double in, double& weight, double out) { weight += in * out; });
  memory.store(output, dw);
}

using PointwiseFunction = std::function<double(double x, double b, double t)>;

PointwiseFunction clipping(const Recorded& function) {
  const auto setting = [&](Recorded::Attribute attribute, double fallback) {
    return function.has(attribute) ? function.value<double>(attribute) : fallback;
  };
  return
      [lower = setting(CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP, 0),
       slope = setting(CUDNN_ATTR_POINTWISE_RELU_LOWER_CLIP_SLOPE, 0),
       upper = setting(CUDNN_ATTR_POINTWISE_RELU_UPPER_CLIP, INFINITY)](double x, double, double) {
        return x <= lower ? lower + (slope * (x - lower)) : std::min(x, upper);
      };
}

double pointwise_result(cudnnPointwiseMode_t mode, double x, double b, double t) {
  // clang-format off
  switch (mode) {
    case CUDNN_POINTWISE_ADD: return x + b;
    case CUDNN_POINTWISE_SUB: return x - b;
    case CUDNN_POINTWISE_MUL: return x * b;
    case CUDNN_POINTWISE_DIV: return x / b;
    case CUDNN_POINTWISE_EXP: return std::exp(x);
    case CUDNN_POINTWISE_LOG: return std::log(x);
    case CUDNN_POINTWISE_TANH_FWD: return std::tanh(x);
    case CUDNN_POINTWISE_SIGMOID_FWD: return 1 / (1 + std::exp(-x));
    case CUDNN_POINTWISE_SWISH_FWD: return x / (1 + std::exp(-x));
    case CUDNN_POINTWISE_GELU_FWD: return x * (1 + std::erf(x / std::numbers::sqrt2)) / 2;
    case CUDNN_POINTWISE_GELU_APPROX_TANH_FWD:
      return x / (1 + std::exp(-std::sqrt(8 / std::numbers::pi) * (x + (0.044715 * x * x * x))));
    case CUDNN_POINTWISE_CMP_GE: return x >= b ? 1 : 0;
    case CUDNN_POINTWISE_CMP_GT: return x > b ? 1 : 0;
    case CUDNN_POINTWISE_CMP_LT: return x < b ? 1 : 0;
    case CUDNN_POINTWISE_LOGICAL_AND: return x != 0 && b != 0 ? 1 : 0;
    case CUDNN_POINTWISE_MAX: return std::max(x, b);
    case CUDNN_POINTWISE_BINARY_SELECT: return t != 0 ? x : b;
    default: throw std::logic_error("an unknown pointwise mode");
  }
  // clang-format on
}

void pointwise(const Recorded& operation, Memory& memory) {
  const Recorded function = operation.part(CUDNN_ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR);
  const auto mode = function.value<cudnnPointwiseMode_t>(CUDNN_ATTR_POINTWISE_MODE);
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_POINTWISE_YDESC);
  Tensor y(dims_of(output));
  if (mode == CUDNN_POINTWISE_GEN_INDEX) {
    const auto axis = function.value<std::int64_t>(CUDNN_ATTR_POINTWISE_AXIS);
    for_each_index(y.dims, [&](const Index& at) { y[at] = static_cast<double>(at.at(axis)); });
    return memory.store(output, y);
  }
  const auto operand = [&](Recorded::Attribute which) {
    return operation.has(which) ? memory.load(operation.part(which)).broadcast_to(y.dims)
                                : y.values;
  };
  const std::vector x = operand(CUDNN_ATTR_OPERATION_POINTWISE_XDESC);
  const std::vector b = operand(CUDNN_ATTR_OPERATION_POINTWISE_BDESC);
  const std::vector t = operand(CUDNN_ATTR_OPERATION_POINTWISE_TDESC);
  const PointwiseFunction result = mode == CUDNN_POINTWISE_RELU_FWD
                                       ? clipping(function)
                                       : std::bind_front(pointwise_result, mode);
  for (std::size_t i = 0; i < x.size(); ++i) y.values[i] = result(x[i], b[i], t[i]);
  memory.store(output, y);
}

// Nothing promises that an engine clears an output in memory, so here it does not.
void reduce(const Recorded& operation, Memory& memory) {
  const auto how = operation.part(CUDNN_ATTR_OPERATION_REDUCTION_DESC)
                       .value<cudnnReduceTensorOp_t>(CUDNN_ATTR_REDUCTION_OPERATOR);
  const bool is_max = how == CUDNN_REDUCE_TENSOR_MAX;
  require(how == CUDNN_REDUCE_TENSOR_ADD || is_max || how == CUDNN_REDUCE_TENSOR_MIN,
          "an unknown reduction");
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_REDUCTION_YDESC);
  const Tensor x = memory.load(operation.part(CUDNN_ATTR_OPERATION_REDUCTION_XDESC));
  Tensor y(dims_of(output));
  if (output.value<char>(CUDNN_ATTR_TENSOR_IS_VIRTUAL) == 0) {
    y = memory.load(output);
  } else if (is_max) {
    std::ranges::fill(y.values, -std::numeric_limits<double>::infinity());
  }
  for_each_offset(x.dims, broadcast_strides(y.dims), [&](std::int64_t i, std::int64_t place) {
    double& result = y.values[place];
    const double extreme = is_max ? std::max(result, x.values[i]) : std::min(result, x.values[i]);
    result = how == CUDNN_REDUCE_TENSOR_ADD ? result + x.values[i] : extreme;
  });
  memory.store(output, y);
}

// An instance norm has statistics for each image and channel. The others have them for each index
// of the dimensions that the scale lacks.
void normalize(const Recorded& operation, Memory& memory) {
  const auto mode = operation.value<cudnnBackendNormMode_t>(CUDNN_ATTR_OPERATION_NORM_FWD_MODE);
  Tensor x = memory.load(operation.part(CUDNN_ATTR_OPERATION_NORM_FWD_XDESC));
  const Tensor scale = memory.load(operation.part(CUDNN_ATTR_OPERATION_NORM_FWD_SCALE_DESC));
  const double epsilon =
      memory.load(operation.part(CUDNN_ATTR_OPERATION_NORM_FWD_EPSILON_DESC)).values.at(0);
  Shape kept = x.dims;
  for (std::size_t axis = 0; axis < kept.size(); ++axis) {
    if (mode == CUDNN_INSTANCE_NORM ? axis > 1 : scale.dims[axis] > 1) kept[axis] = 1;
  }
  const auto mean_of = [&](const auto& term) {
    Tensor means(kept);
    const auto count = static_cast<double>(x.values.size()) / static_cast<double>(product(kept));
    for_each_offset(x.dims, broadcast_strides(kept), [&](std::int64_t i, std::int64_t place) {
      means.values[place] += term(x.values[i]) / count;
    });
    return means.broadcast_to(x.dims);
  };
  if (mode != CUDNN_RMS_NORM) {
    std::ranges::transform(x.values, mean_of(std::identity()), x.values.begin(), std::minus());
  }
  const std::vector squares = mean_of([](double value) { return value * value; });
  const std::vector scales = scale.broadcast_to(x.dims);
  const std::vector shifts =
      operation.has(CUDNN_ATTR_OPERATION_NORM_FWD_BIAS_DESC)
          ? memory.load(operation.part(CUDNN_ATTR_OPERATION_NORM_FWD_BIAS_DESC))
                .broadcast_to(x.dims)
          : std::vector<double>(x.values.size());
  for (std::size_t i = 0; i < x.values.size(); ++i) {
    x.values[i] = (x.values[i] / std::sqrt(squares[i] + epsilon) * scales[i]) + shifts[i];
  }
  memory.store(operation.part(CUDNN_ATTR_OPERATION_NORM_FWD_YDESC), x);
}

// Row `row` of A, counted over all its matrices, times that matrix of B.
void multiply_row(const Tensor& a, std::int64_t row, const Tensor& b, std::int64_t matrix,
                  Tensor& c) {
  const std::int64_t depth = a.dims.back();
  const std::int64_t columns = c.dims.back();
  for (std::int64_t k = 0; k < depth; ++k) {
    for (std::int64_t column = 0; column < columns; ++column) {
      c.values[(row * columns) + column] +=
          a.values[(row * depth) + k] * b.values[(((matrix * depth) + k) * columns) + column];
    }
  }
}

// Neighbouring heads share one of B's matrices, if it has fewer.
void matmul(const Recorded& operation, Memory& memory) {
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_MATMUL_CDESC);
  const Tensor a = memory.load(operation.part(CUDNN_ATTR_OPERATION_MATMUL_ADESC));
  const Tensor b = memory.load(operation.part(CUDNN_ATTR_OPERATION_MATMUL_BDESC));
  Tensor c(dims_of(output));
  const std::int64_t rows = product(c.dims) / c.dims.back();
  const std::int64_t matrices = product(b.dims) / a.dims.back() / c.dims.back();
  for (std::int64_t row = 0; row < rows; ++row) multiply_row(a, row, b, row / (rows / matrices), c);
  memory.store(output, c);
}

// A token's key or value is in the page that its sequence's table names. K comes out as columns.
void load_pages(const Recorded& operation, Memory& memory) {
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_YDESC);
  Tensor pages = memory.load(operation.part(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_CONTAINER_DESC));
  Tensor table = memory.load(operation.part(CUDNN_ATTR_OPERATION_PAGED_CACHE_LOAD_PAGE_TABLE_DESC));
  const bool is_transposed = output.values<std::int64_t>(CUDNN_ATTR_TENSOR_STRIDES).at(2) == 1;
  Tensor y(dims_of(output));
  for_each_index(y.dims, [&](const Index& at) {
    const auto [page, token] = std::div(at[is_transposed ? 3 : 2], pages.dims[2]);
    y[at] =
        pages[{std::llround(table[{at[0], 0, page, 0}]), at[1], token, at[is_transposed ? 2 : 3]}];
  });
  memory.store(output, y);
}

// The block's sizes are those of the last dimensions.
void dequantize(const Recorded& operation, Memory& memory) {
  Tensor x = memory.load(operation.part(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_XDESC));
  Tensor scales =
      memory.load(operation.part(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_SCALE_DESC));
  const auto block =
      operation.values<std::int32_t>(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_BLOCK_SIZE);
  for_each_index(x.dims, [&](const Index& at) {
    x[at] *= scales[{at[0], at[1] / block.at(0), at[2] / block.at(1)}];
  });
  memory.store(operation.part(CUDNN_ATTR_OPERATION_BLOCK_SCALE_DEQUANTIZE_YDESC), x);
}

#if CUDNN_VERSION >= 91800
// An expert has the tokens from its first up to the next expert's.
void multiply_by_experts(const Recorded& operation, Memory& memory) {
  const auto load = [&](Recorded::Attribute which) { return memory.load(operation.part(which)); };
  const Tensor tokens = load(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_TOKEN_DESC);
  const Tensor weights = load(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_WEIGHT_DESC);
  const Tensor firsts = load(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_FIRST_TOKEN_OFFSET_DESC);
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_MOE_GROUPED_MATMUL_OUTPUT_DESC);
  Tensor y(dims_of(output));
  for (std::int64_t row = 0; row < y.dims[1]; ++row) {
    const auto next = std::ranges::upper_bound(firsts.values, static_cast<double>(row));
    multiply_row(tokens, row, weights, next - firsts.values.begin() - 1, y);
  }
  memory.store(output, y);
}
#endif

void pool(const Recorded& operation, Memory& memory) {
  const Recorded geometry = operation.part(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_DESC);
  const auto whole = [&](Recorded::Attribute attribute) {
    Shape values;
    for (const auto [above, below] : geometry.values<cudnnFraction_t>(attribute)) {
      values.push_back(above / below);
    }
    return values;
  };
  Shape taps = whole(CUDNN_ATTR_RESAMPLE_WINDOW_DIMS);
  const Window window{whole(CUDNN_ATTR_RESAMPLE_STRIDES), whole(CUDNN_ATTR_RESAMPLE_PRE_PADDINGS),
                      Shape(taps.size(), 1)};
  taps.insert(taps.begin(), {1, 1});
  const auto mode = geometry.value<cudnnResampleMode_t>(CUDNN_ATTR_RESAMPLE_MODE);
  const bool pads_with_zeros =
      geometry.value<cudnnPaddingMode_t>(CUDNN_ATTR_RESAMPLE_PADDING_MODE) == CUDNN_ZERO_PAD;
  const Recorded output = operation.part(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_YDESC);
  Tensor x = memory.load(operation.part(CUDNN_ATTR_OPERATION_RESAMPLE_FWD_XDESC));
  Tensor y(dims_of(output));
  for_each_index(y.dims, [&](const Index& place) {
    double largest = -std::numeric_limits<double>::infinity();
    double sum = 0;
    double count = 0;
    for_each_index(taps, [&](const Index& tap) {
      Index source = place;
      const bool is_inside = window.reach(source, tap, x.dims);
      const double value = is_inside ? x[source] : 0;
      if (is_inside || pads_with_zeros) largest = std::max(largest, value);
      if (is_inside || mode != CUDNN_RESAMPLE_AVGPOOL_EXCLUDE_PADDING) ++count;
      sum += value;
    });
    y[place] = mode == CUDNN_RESAMPLE_MAXPOOL ? largest : sum / count;
  });
  memory.store(output, y);
}

}  // namespace

DType dtype_of(cudnnDataType_t type) {
  return std::map<cudnnDataType_t, DType>{
      {CUDNN_DATA_FLOAT, DType::kFp32},    {CUDNN_DATA_HALF, DType::kFp16},
      {CUDNN_DATA_BFLOAT16, DType::kBf16}, {CUDNN_DATA_DOUBLE, DType::kFp64},
      {CUDNN_DATA_INT8, DType::kInt8},     {CUDNN_DATA_FP8_E4M3, DType::kFp8},
      {CUDNN_DATA_INT32, DType::kInt32}}
      .at(type);
}

void compute(const Recorded& graph, const Recorded& variant_pack) {
  const std::map<cudnnBackendDescriptorType_t, void (*)(const Recorded&, Memory&)> models{
      {CUDNN_BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR, convolve},
      {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR, convolve_backward},
      {CUDNN_BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR, convolve_for_weights},
      {CUDNN_BACKEND_OPERATION_MATMUL_DESCRIPTOR, matmul},
      {CUDNN_BACKEND_OPERATION_PAGED_CACHE_LOAD_DESCRIPTOR, load_pages},
      {CUDNN_BACKEND_OPERATION_BLOCK_SCALE_DEQUANTIZE_DESCRIPTOR, dequantize},
#if CUDNN_VERSION >= 91800
      {CUDNN_BACKEND_OPERATION_MOE_GROUPED_MATMUL_DESCRIPTOR, multiply_by_experts},
#endif
      {CUDNN_BACKEND_OPERATION_NORM_FORWARD_DESCRIPTOR, normalize},
      {CUDNN_BACKEND_OPERATION_REDUCTION_DESCRIPTOR, reduce},
      {CUDNN_BACKEND_OPERATION_POINTWISE_DESCRIPTOR, pointwise},
      {CUDNN_BACKEND_OPERATION_RESAMPLE_FWD_DESCRIPTOR, pool}};
  Memory memory(variant_pack);  // NOLINT(misc-const-correctness): the models change it
  for (auto* handle : graph.values<cudnnBackendDescriptor_t>(CUDNN_ATTR_OPERATIONGRAPH_OPS)) {
    const Recorded operation(handle);
    models.at(operation.type())(operation, memory);
  }
}

}  // namespace layer_bench::gpu_double
