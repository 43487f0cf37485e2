#pragma once

#include <span>
#include <vector>

// Where a noisy series changes its level.
namespace layer_bench {

// The positions from `begin` up to, but not including, `end`.
struct Segment {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  std::span<const double> of(std::span<const double> series) const {
    return series.subspan(begin, size());
  }
};

// The median of each point and its two neighbours, which removes lone spikes and keeps steps. The
// ends stay as they are.
std::vector<double> without_spikes(std::span<const double> series);

// Binary segmentation, to a fixed depth, wherever the means differ by far more than the noise.
std::vector<Segment> split_at_changes(std::span<const double> series, double noise_deviation);

// Whether two levels fit these neighbours better than one straight line does.
bool is_step(std::span<const double> series, const Segment& before, const Segment& after);

}  // namespace layer_bench
