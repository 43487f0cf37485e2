#include <array>
#include <functional>
#include <span>
#include <vector>

#include "layers/cpu/kernels/kernels.h"
#include "layers/kernels/portable.h"
#include "layers/storage.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "layers/cpu/kernels/ranking.cpp"
#include <hwy/foreach_target.h>

#include "layers/cpu/kernels/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace layer_bench::cpu::HWY_NAMESPACE {
namespace {

// Puts the first `count` in order. A heap rejects most keys with one comparison, and so is the
// quickest way to find a few.
template <class Key>
HWY_NOINLINE void order_keys(std::vector<Key>& keys, std::int64_t count) {
  constexpr std::int64_t kFew = 64;
  const auto end = keys.begin() + count;
  if (count * kFew <= std::ssize(keys)) {
    return std::partial_sort(keys.begin(), end, keys.end(), std::greater());
  }
  std::nth_element(keys.begin(), end, keys.end(), std::greater());
  std::sort(keys.begin(), end, std::greater());
}

// For a few keys of a short line, as a router's: one pass for each, with no branch to mispredict.
template <class Key>
void pick_keys(std::span<const Key> keys, std::span<Key> best_first) {
  Key above = ~Key{0};
  for (Key& best : best_first) {
    Key found = 0;
    for (const Key key : keys) found = std::max(found, key <= above ? key : 0);
    best = found;
    above = found - 1;
  }
}

template <class T>
class Ranker {
 public:
  using Key = RankKey<T>;

  Ranker(const Ranking& job, const Binding& binding) : job_(job), binding_(binding) {}

  void rank_lines(std::int64_t begin, std::int64_t end) const {
    constexpr std::int64_t kMostPicks = 16;
    constexpr std::int64_t kShortLine = 512;
    const auto [outer, length, inner] = job_.lines;
    const bool picks = job_.count <= kMostPicks && length <= kShortLine;
    std::vector<Key> keys(length);
    std::vector<Key> picked(picks ? job_.count : 0);
    for (std::int64_t line = begin; line < end; ++line) {
      const T* input = input_of(line);
      for (std::int64_t i = 0; i < length; ++i) keys[i] = key_of(job_, input[i * inner], i);
      if (picks) {
        pick_keys<Key>(keys, picked);
      } else {
        order_keys(keys, job_.count);
      }
      for (std::int64_t i = 0; i < job_.count; ++i) put(line, i, picks ? picked[i] : keys[i]);
    }
  }

  void find_best_of_rows(std::int64_t begin, std::int64_t end) const {
    for (std::int64_t line = begin; line < end; ++line) {
      const T* input = input_of(line);
      Key best = 0;
      for (std::int64_t i = 0; i < job_.lines.length; ++i) {
        best = std::max(best, key_of(job_, input[i], i));
      }
      put(line, 0, best);
    }
  }

  // Takes neighbouring lines together, so that it reads whole cache lines.
  void find_best_of_columns(std::int64_t begin, std::int64_t end) const {
    constexpr std::int64_t kTogether = 512;
    const auto [outer, length, inner] = job_.lines;
    for (std::int64_t line = begin; line < end;) {
      const std::int64_t columns = std::min({kTogether, end - line, inner - (line % inner)});
      std::array<Key, kTogether> best{};
      const T* row = input_of(line);
      for (std::int64_t i = 0; i < length; ++i, row += inner) {
        for (std::int64_t j = 0; j < columns; ++j) {
          best[j] = std::max(best[j], key_of(job_, row[j], i));
        }
      }
      for (std::int64_t j = 0; j < columns; ++j) put(line++, 0, best[j]);
    }
  }

 private:
  const T* input_of(std::int64_t line) const {
    return static_cast<const T*>(binding_.inputs[0]) +
           start_of(job_.lines, line, job_.lines.length);
  }

  void put(std::int64_t line, std::int64_t rank, Key key) const {
    const std::int64_t place = place_of(job_, key);
    const std::int64_t offset = start_of(job_.lines, line, job_.count) + (rank * job_.lines.inner);
    if (job_.gives_values) {
      static_cast<T*>(binding_.outputs[0])[offset] = input_of(line)[place * job_.lines.inner];
    }
    static_cast<std::int64_t*>(binding_.outputs.back())[offset] = place;
  }

  const Ranking job_;  // a copy, which no store to an output can change
  const Binding& binding_;
};

void run_ranking(const Ranking& job, const Binding& binding) {
  const std::int64_t lines = job.lines.outer * job.lines.inner;
  visit_storage(job.dtype, [&]<class T>(T /*type*/) {
    in_parallel(lines, lines * job.lines.length * std::int64_t{sizeof(RankKey<T>)},
                [&](std::int64_t begin, std::int64_t end) {
                  const Ranker<T> ranker(job, binding);
                  if (job.count > 1) return ranker.rank_lines(begin, end);
                  if (job.lines.inner > 1) return ranker.find_best_of_columns(begin, end);
                  ranker.find_best_of_rows(begin, end);
                });
  });
}

// The boxes that a line keeps, the best first.
template <class T, class Real = RealFor<T>>
std::vector<std::int64_t> select_in_line(const BoxSelecting& job, const Binding& binding,
                                         std::int64_t line) {
  const Ranking best_first;
  const T* scores = static_cast<const T*>(binding.inputs[1]) + (line * job.boxes);
  std::vector<RankKey<T>> keys;
  for (std::int64_t box = 0; box < job.boxes; ++box) {
    if (static_cast<Real>(scores[box]) > job.threshold) {
      keys.push_back(key_of(best_first, scores[box], box));
    }
  }
  order_keys(keys, std::ssize(keys));
  std::vector<std::int64_t> kept;
  std::vector<Rectangle> places;
  for (const RankKey<T> key : keys) {
    const std::int64_t box = place_of(best_first, key);
    const auto own = Rectangle::of<Real>(job, static_cast<const T*>(binding.inputs[0]), line, box);
    const auto hides_it = [&](const Rectangle& better) {
      return own.overlaps(better, job.overlap);
    };
    if (std::ranges::any_of(places, hides_it)) continue;
    kept.push_back(box);
    places.push_back(own);
    if (std::ssize(kept) == job.top_k) break;
  }
  return kept;
}

void run_selection(const BoxSelecting& job, const Binding& binding) {
  std::vector<std::vector<std::int64_t>> kept(job.lines);
  visit_real_storage(job.dtype, [&]<class T>(T /*type*/) {
    for_each_in_parallel(
        job.lines, job.lines * job.boxes * std::int64_t{sizeof(T)},
        [&](std::int64_t line) { kept[line] = select_in_line<T>(job, binding, line); });
  });
  auto* row = static_cast<std::int64_t*>(binding.outputs[0]);
  std::int64_t* const end = row + (3 * job.rows);
  for (std::int64_t line = 0; line < job.lines; ++line) {
    for (const std::int64_t box : kept[line]) {
      if (row == end) return;
      row = std::ranges::copy(std::array{line / job.classes, line % job.classes, box}, row).out;
    }
  }
  std::fill(row, end, 0);
}

}  // namespace
}  // namespace layer_bench::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace layer_bench::cpu {

void CpuKernels::launch(const Ranking& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_ranking)(job, binding);
}

void CpuKernels::launch(const BoxSelecting& job, const Binding& binding) const {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_selection)(job, binding);
}

}  // namespace layer_bench::cpu
#endif
