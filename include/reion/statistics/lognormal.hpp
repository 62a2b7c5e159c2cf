#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "reion/statistics/mean_free_path.hpp"

namespace reion {

/// f(r) = a / (r σ √2π) exp(-(ln r - μ)² / 2σ²), whose area is `a`.
struct LogNormal {
  double a = std::numeric_limits<double>::quiet_NaN();
  double mu = std::numeric_limits<double>::quiet_NaN();
  double sigma = std::numeric_limits<double>::quiet_NaN();

  [[nodiscard]] double operator()(double r) const {
    if (r <= 0) return 0;
    const double z = (std::log(r) - mu) / sigma;
    return a * std::exp(-z * z / 2) / (r * sigma * std::sqrt(2 * std::numbers::pi));
  }

  /// The r at which it is highest.
  [[nodiscard]] double peak() const { return std::exp(mu - sigma * sigma); }
};

struct LogNormalFit {
  /// The solver's last estimate, or NaN if fewer than three values were positive.
  LogNormal curve;
  /// False if the solver found no minimum, or one whose peak lies beyond the largest r.
  bool converged = false;
  double rms_residual = std::numeric_limits<double>::quiet_NaN();
};

/// Unweighted least squares on the points with r > 0. No r or value may be negative.
[[nodiscard]] LogNormalFit fit_lognormal(std::span<const double> r, std::span<const double> values);

/// The fit of Choudhury et al. (2025), to R dP/dR scaled to unit area in r. Here r is in Mpc: add
/// ln h to μ for their Mpc/h.
[[nodiscard]] LogNormalFit fit_lognormal(const BubbleSizes& sizes);

}  // namespace reion
