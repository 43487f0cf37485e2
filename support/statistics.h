#pragma once

#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace layer_bench {

// There must be at least one sample.
double median(std::vector<double> samples);
double mean(std::span<const double> samples);

// There must be at least two.
double standard_deviation(std::span<const double> samples);

// The standard deviation of normal samples, from their median distance to their median, so that
// outliers do not move it.
double robust_deviation(std::vector<double> samples);

// To that many significant digits.
double rounded(double number, int digits);

// Keeps what was published, and drops the tail that a change of unit leaves.
inline double without_tail(double number) { return rounded(number, 13); }

// The mean without the lowest and the highest sample, if there are three or more.
double trimmed_mean(std::vector<double> samples);

// A 95% confidence interval of the median, of five samples or more. It comes from ranks, so it
// assumes no distribution.
std::pair<double, double> median_interval(std::vector<double> samples);

// Half the width of that interval, as a fraction of the median. Under five samples give none.
std::optional<double> median_noise(std::vector<double> samples);

}  // namespace layer_bench
