#pragma once

#include <cstdint>
#include <vector>

#include "reion/core/types.hpp"

namespace reion {

/// The distribution of one parameter, between finite bounds.
class Prior {
 public:
  [[nodiscard]] static Prior uniform(double low, double high);
  [[nodiscard]] static Prior log_uniform(double low, double high);
  [[nodiscard]] static Prior truncated_normal(double mean, double sigma, double low, double high);

  [[nodiscard]] double low() const { return low_; }
  [[nodiscard]] double high() const { return high_; }

  /// The value with this share of the distribution below it.
  [[nodiscard]] double quantile(double share) const;
  /// Normalised, and -∞ outside the bounds.
  [[nodiscard]] double log_density(double value) const;

 private:
  enum class Kind : std::uint8_t { uniform, log_uniform, normal };

  Prior(Kind kind, double low, double high);
  /// The normal's tail beyond `value`, on the side that the bounds lie on, where no digits cancel.
  [[nodiscard]] double tail(double value) const;

  Kind kind_;
  double low_;
  double high_;
  double mean_ = 0;
  /// Negative if the bounds lie mostly below the mean.
  double sigma_ = 1;
};

/// Point `index` of Sobol's sequence in the unit cube, with its bits flipped by `seed` and
/// `stream`. The first 2ⁿ points then still fill each axis evenly, and each point alone is uniform.
[[nodiscard]] std::vector<double> sobol_point(std::size_t dimensions, Index index,
                                              std::uint64_t seed, std::uint64_t stream = 0);

}  // namespace reion
