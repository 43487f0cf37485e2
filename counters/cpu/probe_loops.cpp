#include "counters/cpu/probe_loops.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <array>

namespace layer_bench {
namespace {

using Floats4 [[gnu::vector_size(16)]] = float;
using Floats8 [[gnu::vector_size(32)]] = float;
using Floats16 [[gnu::vector_size(64)]] = float;

// Enough independent sums to hide the latency of a multiply-add, and few enough for 16 registers.
constexpr int kChains = 12;
// A core fetches more from several places at once than from one.
constexpr std::size_t kStreams = 4;

// Makes the compiler assume that the value is both used and changed.
void conceal(auto& value) { asm volatile("" : "+m"(value)); }

template <class Real, std::size_t kBytes>
struct MultiplyAdd {
  using Vector [[gnu::vector_size(kBytes)]] = Real;
  struct Sum {  // as a template's argument, the type would lose its attribute
    Vector lanes;
  };

  [[gnu::always_inline]] static double run(std::int64_t steps) {
    Vector half = Vector{} + Real{0.5};
    std::array<Sum, kChains> sums{};
    conceal(half);
    conceal(sums);
    for (std::int64_t step = 0; step < steps; ++step) {
      for (Sum& sum : sums) sum.lanes = (sum.lanes * half) + half;
    }
    conceal(sums);
    return 2.0 * sizeof sums / sizeof(Real) * static_cast<double>(steps);
  }
};

enum class Access : std::uint8_t { kRead, kWrite, kUpdate };

template <class Vector, Access kAccess>
struct Stream {
  [[gnu::always_inline]] static double run(std::span<std::byte> memory) {
    auto* vectors = reinterpret_cast<Vector*>(memory.data());
    const std::size_t length = memory.size() / sizeof(Vector) / kStreams;
    std::array<Vector, kStreams> sums{};

    for (std::size_t i = 0; i < length; ++i) {
      for (std::size_t stream = 0; stream < kStreams; ++stream) {
        Vector& vector = vectors[(stream * length) + i];
        if (kAccess == Access::kRead) sums[stream] += vector;
        if (kAccess == Access::kWrite) vector = Vector{} + 1.0F;
        if (kAccess == Access::kUpdate) vector += 1.0F;
      }
    }
    conceal(sums);
    return static_cast<double>(memory.size()) * (kAccess == Access::kUpdate ? 2 : 1);
  }
};

template <class Vector>
struct Copy {
  [[gnu::always_inline]] static double run(std::span<std::byte> memory) {
    auto* vectors = reinterpret_cast<Vector*>(memory.data());
    const std::size_t half = memory.size() / sizeof(Vector) / 2;
    // The sum keeps the compiler from calling memcpy, whose stores bypass the caches.
    for (std::size_t i = 0; i < half; ++i) vectors[half + i] = vectors[i] + 1.0F;
    return static_cast<double>(memory.size());
  }
};

// Each of these compiles a loop for one instruction set.
struct Baseline {
  static constexpr auto kName = "baseline";
  using Vector = Floats4;
  template <class Loop, class Argument>
  static double run(Argument argument) {
    return Loop::run(argument);
  }
};

#ifdef __x86_64__
struct Avx2 {
  static constexpr auto kName = "avx2";
  using Vector = Floats8;
  template <class Loop, class Argument>
  [[gnu::target("avx2,fma")]] static double run(Argument argument) {
    return Loop::run(argument);
  }
};

struct Avx512 {
  static constexpr auto kName = "avx512";
  using Vector = Floats16;
  template <class Loop, class Argument>
  [[gnu::target("avx512f")]] static double run(Argument argument) {
    return Loop::run(argument);
  }
};

[[gnu::target("avx512f,avx512bf16")]] double multiply_add_bf16(std::int64_t steps) {
  __m512bh pairs = _mm512_cvtne2ps_pbh(_mm512_set1_ps(0.5F), _mm512_set1_ps(0.5F));
  std::array<Floats16, 2 * kChains> sums{};  // its latency is longer
  conceal(pairs);
  conceal(sums);
  for (std::int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll 24
    for (Floats16& sum : sums) sum = _mm512_dpbf16_ps(sum, pairs, pairs);
  }
  conceal(sums);
  return 4.0 * sizeof sums / sizeof(float) * static_cast<double>(steps);
}

using Ints16 [[gnu::vector_size(64)]] = long long;
using Ints8 [[gnu::vector_size(32)]] = long long;

[[gnu::target("avx512f,avx512vnni")]] double multiply_add_vnni(std::int64_t steps) {
  __m512i bytes = _mm512_set1_epi32(1);
  std::array<Ints16, kChains> sums{};
  conceal(bytes);
  conceal(sums);
  for (std::int64_t step = 0; step < steps; ++step) {
    for (Ints16& sum : sums) sum = _mm512_dpbusd_epi32(sum, bytes, bytes);
  }
  conceal(sums);
  return 2.0 * sizeof sums * static_cast<double>(steps);
}

// Without VNNI a multiply-add of bytes takes two multiplies and an add. As in a convolution, only
// the add waits for the step before.
[[gnu::target("avx2")]] double multiply_add_bytes(std::int64_t steps) {
  __m256i bytes = _mm256_set1_epi32(1);
  std::array<Ints8, kChains> sums{};
  conceal(bytes);
  conceal(sums);
  for (std::int64_t step = 0; step < steps; ++step) {
#pragma GCC unroll 12
    for (Ints8& sum : sums) {
      asm volatile("" : "+x"(bytes));
      sum = _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(bytes, bytes), bytes));
    }
  }
  conceal(sums);
  return 2.0 * sizeof sums * static_cast<double>(steps);
}
#endif

template <class Isa>
ProbeLoops loops_for() {
  using Vector = Isa::Vector;
  return {.instruction_set = Isa::kName,
          .arithmetic = {{DType::kFp32,
                          Isa::template run<MultiplyAdd<float, sizeof(Vector)>, std::int64_t>},
                         {DType::kFp64,
                          Isa::template run<MultiplyAdd<double, sizeof(Vector)>, std::int64_t>}},
          .read = Isa::template run<Stream<Vector, Access::kRead>>,
          .write = Isa::template run<Stream<Vector, Access::kWrite>>,
          .update = Isa::template run<Stream<Vector, Access::kUpdate>>,
          .copy = Isa::template run<Copy<Vector>>,
          .narrow_types = {DType::kFp16, DType::kBf16, DType::kFp8}};
}

}  // namespace

ProbeLoops widest_probe_loops() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f")) {
    ProbeLoops loops = loops_for<Avx512>();
    if (__builtin_cpu_supports("amx-fp16")) std::erase(loops.narrow_types, DType::kFp16);
    if (__builtin_cpu_supports("amx-bf16")) {
      std::erase(loops.narrow_types, DType::kBf16);
    } else if (__builtin_cpu_supports("avx512bf16")) {
      loops.arithmetic[DType::kBf16] = multiply_add_bf16;
    }
    if (__builtin_cpu_supports("avx512vnni") && !__builtin_cpu_supports("amx-int8")) {
      loops.arithmetic[DType::kInt8] = multiply_add_vnni;
    }
    return loops;
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    ProbeLoops loops = loops_for<Avx2>();
    if (!__builtin_cpu_supports("avxvnni")) loops.arithmetic[DType::kInt8] = multiply_add_bytes;
    return loops;
  }
#endif
  return loops_for<Baseline>();
}

void count_in_registers(std::int64_t steps) {
  std::int64_t a = 0;
  std::int64_t b = 0;
  std::int64_t c = 0;
  std::int64_t d = 0;
  std::int64_t e = 0;
  std::int64_t f = 0;
  for (std::int64_t step = 0; step < steps; ++step) {
    a += step;
    b += step;
    c -= step;
    d += 3;
    e += 5;
    f -= 7;
    asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f));
  }
}

}  // namespace layer_bench
