#pragma once

/// How well predictions of one quantity match the truth.

#include <span>

namespace reion {

struct Scores {
  double mse = 0;
  double rmse = 0;
  /// The mean of predicted less true.
  double bias = 0;
  /// 1 - mse / the truths' variance.
  double r2 = 0;
  /// Of predicted against true, by least squares: 0 for a guess, and 1 with no shrinkage.
  double slope = 0;
};

/// The lists are of one length, and not empty. Truths that never vary have no `r2` or `slope`: NaN.
[[nodiscard]] Scores score(std::span<const double> truth, std::span<const double> predicted);

/// The share of the truths that lie within their intervals.
[[nodiscard]] double coverage(std::span<const double> truth, std::span<const double> low,
                              std::span<const double> high);

/// The value with this share of `values` below it, linear between them as NumPy's is.
[[nodiscard]] double quantile(std::span<const double> values, double share);

[[nodiscard]] double mean_of(std::span<const double> values);

}  // namespace reion
