#include <type_traits>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/map.cpp"
#include <hwy/foreach_target.h>
// Each of the rest is compiled for every instruction set, and so must come after that one.
#include <hwy/contrib/math/math-inl.h>

#include "layers/cpu/kernels/loops-inl.h"
#include "layers/cpu/kernels/strided-inl.h"

// Works in blocks: each operand's block is made dense and wide, in the first-level cache unless it
// is so already. One loop for each function then serves every dtype and every way of broadcasting.
HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

constexpr std::int64_t kBlock = 1024;

template <class Real>
using Operands = std::array<const Real*, 3>;

template <MapFunction kFunction, class Real>
void apply_to_all(const Operands<Real>& operands, Real* results, std::int64_t count) {
  const Real* a = operands[0];
  const Real* b = operands[1];
  const Real* c = operands[2];
#pragma omp simd
  for (std::int64_t i = 0; i < count; ++i) results[i] = apply<kFunction>(a[i], b[i], c[i]);
}

// The C library's functions take one value at a time. Highway's take vectors, but are right only
// within a range. False, with nothing done, if it lacks the function or a value lies outside.
bool apply_in_vectors(MapFunction function, const Operands<float>& operands, float* results,
                      std::int64_t count) {
  const hn::ScalableTag<float> tag;
  const auto lanes = static_cast<std::int64_t>(hn::Lanes(tag));
  const auto within = [&](float low, float high, const auto& of_vectors) {
    int outside = 0;
    for (std::int64_t i = 0; i < count; ++i) {
      outside |= operands[0][i] > low && operands[0][i] < high ? 0 : 1;
    }
    for (std::int64_t i = 0; outside == 0 && i < count; i += lanes) {
      const auto load = [&](int which) { return hn::LoadN(tag, operands[which] + i, count - i); };
      hn::StoreN(of_vectors(load(0), load(1)), tag, results + i, count - i);
    }
    return outside == 0;
  };
  const auto gelu_of_sum = [&](auto a, auto b) {
    const auto x = hn::Add(a, b);
    const auto slope =
        hn::MulAdd(hn::Mul(x, x), hn::Set(tag, -kGeluScale<float> * kGeluCubic<float>),
                   hn::Set(tag, -kGeluScale<float>));
    const auto exponent = hn::Min(hn::Mul(x, slope), hn::Set(tag, 80));
    return hn::Div(x, hn::Add(hn::Set(tag, 1), hn::Exp(tag, exponent)));
  };
  const auto softplus_of = [&](auto x) {
    return hn::Add(hn::ZeroIfNegative(x), hn::Log1p(tag, hn::Exp(tag, hn::Neg(hn::Abs(x)))));
  };
  const auto elu_of = [&](auto x, auto alpha, auto exponent) {
    return hn::IfNegativeThenElse(x, hn::Mul(alpha, hn::Expm1(tag, exponent)), x);
  };
  const auto selu_of = [&](auto a, auto b) {
    return hn::Mul(hn::Set(tag, operands[2][0]), elu_of(a, b, hn::Neg(hn::Abs(a))));
  };
  const auto celu_of = [&](auto a, auto b) {
    return elu_of(a, b, hn::Div(hn::Neg(hn::Abs(a)), b));
  };
  const auto tan_of = [&](auto a, auto) { return hn::Div(hn::Sin(tag, a), hn::Cos(tag, a)); };
  using enum MapFunction;
  // clang-format off
  switch (function) {
    case kSelu: return within(-FLT_MAX, FLT_MAX, selu_of);
    case kCelu: return operands[1][0] > 0 && within(-FLT_MAX, FLT_MAX, celu_of);
    case kTan: return within(-39000, 39000, tan_of);
    case kSin: return within(-39000, 39000, [&](auto a, auto) { return hn::Sin(tag, a); });
    case kCos: return within(-39000, 39000, [&](auto a, auto) { return hn::Cos(tag, a); });
    case kAsin: return within(-1, 1, [&](auto a, auto) { return hn::Asin(tag, a); });
    case kAcos: return within(-1, 1, [&](auto a, auto) { return hn::Acos(tag, a); });
    case kAtan: return within(-FLT_MAX, FLT_MAX, [&](auto a, auto) { return hn::Atan(tag, a); });
    case kSinh: return within(-88, 88, [&](auto a, auto) { return hn::Sinh(tag, a); });
    case kLog1p: return within(-1, FLT_MAX, [&](auto a, auto) { return hn::Log1p(tag, a); });
    case kLog2: return within(FLT_MIN, FLT_MAX, [&](auto a, auto) { return hn::Log2(tag, a); });
    case kLog10: return within(FLT_MIN, FLT_MAX, [&](auto a, auto) { return hn::Log10(tag, a); });
    case kExpm1: return within(-FLT_MAX, 88, [&](auto a, auto) { return hn::Expm1(tag, a); });
    case kSoftplus: return within(-FLT_MAX, FLT_MAX, [&](auto a, auto) { return softplus_of(a); });
    case kLogSigmoid:
      return within(-FLT_MAX, FLT_MAX, [&](auto a, auto) { return hn::Neg(softplus_of(hn::Neg(a))); });
    case kBiasGeluTanh: return within(-FLT_MAX, FLT_MAX, gelu_of_sum);
    default: return false;
  }
  // clang-format on
}

template <class Real>
HWY_NOINLINE void apply_block(MapFunction function, const Operands<Real>& operands, Real* results,
                              std::int64_t count) {
  if constexpr (std::is_same_v<Real, float>) {
    if (apply_in_vectors(function, operands, results, count)) return;
  }
  constexpr auto kFunctions = static_cast<std::size_t>(MapFunction::kCount);
  vectorized([&] {
    [&]<std::size_t... kEach>(std::index_sequence<kEach...>) {
      ((function == MapFunction{kEach} ? apply_to_all<MapFunction{kEach}>(operands, results, count)
                                       : void()),
       ...);
    }(std::make_index_sequence<kFunctions>());
  });
}

template <class T>
class BlockReader {
 public:
  using Real = RealFor<T>;

  // An operand that repeats after a few elements, as a bias does, is made dense only once.
  void open(const StridedCopy& operand, const void* data) {
    operand_ = &operand;
    data_ = static_cast<const T*>(data);
    const std::int64_t elements = operand.elements();
    const std::int64_t period = operand.strides[0] == 0 ? elements / operand.sizes[0] : elements;
    if (period == elements || period > kLongestPeriod) return;
    period_ = period;
    repeated_ = make_dense(0, std::min(elements, period + kBlock));
  }

  const Real* read(std::int64_t begin, std::int64_t count) {
    return period_ > 0 ? repeated_ + (begin % period_) : make_dense(begin, count);
  }

 private:
  static constexpr std::int64_t kLongestPeriod = 2048;

  HWY_NOINLINE const Real* make_dense(std::int64_t begin, std::int64_t count) {
    const T* dense = dense_.data();
    const int last = operand_->rank - 1;
    if (operand_->rank == 1 && operand_->strides[0] == 1) {
      dense = data_ + begin;
    } else if (operand_->strides[last] == 1 &&
               (begin % operand_->sizes[last]) + count <= operand_->sizes[last]) {
      dense = data_ + operand_->source_of(begin);  // within one row
    } else {
      vectorized([&] { copy_range(*operand_, data_, begin, begin + count, dense_.data()); });
    }
    if constexpr (std::is_same_v<T, Real>) {
      return dense;
    } else {
      vectorized([&] { convert(dense, widened_.data(), count); });
      return widened_.data();
    }
  }

  alignas(64) std::array<T, kLongestPeriod + kBlock> dense_;
  alignas(64) std::array<Real, std::is_same_v<T, Real> ? 0 : kLongestPeriod + kBlock> widened_;
  const StridedCopy* operand_ = nullptr;
  const T* data_ = nullptr;
  std::int64_t period_ = 0;
  const Real* repeated_ = nullptr;
};

template <class T>
void map_blocks(const Map& job, const Binding& binding, std::int64_t first, std::int64_t last) {
  using Real = RealFor<T>;
  std::array<BlockReader<T>, 3> readers;
  for (int i = 0; i < job.operand_count; ++i) readers[i].open(job.operands[i], binding.inputs[i]);
  alignas(64) std::array<std::array<Real, kBlock>, 2> scalars;
  for (int i = 0; i < 2; ++i) {
    std::fill_n(scalars[i].begin(), std::min(kBlock, job.elements),
                static_cast<Real>(job.scalars[i]));
  }
  Operands<Real> operands{scalars[0].data(), scalars[0].data(), scalars[1].data()};

  for (std::int64_t begin = first * kBlock; begin < last * kBlock; begin += kBlock) {
    const std::int64_t count = std::min(kBlock, job.elements - begin);
    for (int i = 0; i < job.operand_count; ++i) operands[i] = readers[i].read(begin, count);
    T* output = static_cast<T*>(binding.outputs[0]) + begin;
    if constexpr (std::is_same_v<T, Real>) {
      apply_block(job.function, operands, output, count);
    } else {
      alignas(64) std::array<Real, kBlock> results;
      apply_block(job.function, operands, results.data(), count);
      convert(results.data(), output, count);
    }
  }
}

void run_map(const Map& job, const Binding& binding) {
  visit_storage(job.dtype, [&]<class T>(T /*type*/) {
    const std::int64_t bytes = job.elements * (job.operand_count + 1) * std::int64_t{sizeof(T)};
    in_parallel(
        divide_rounding_up(job.elements, kBlock), bytes,
        [&](std::int64_t first, std::int64_t last) { map_blocks<T>(job, binding, first, last); });
  });
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Map& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_map)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
