#pragma once

/// The arithmetic of one cell, for the kernels of every back end.

#include <algorithm>
#include <array>
#include <cmath>

#include "reion/core/types.hpp"

namespace reion {

/// A region's collapsed fraction f against its overdensity δ, at one radius and redshift, in a form
/// that needs no table and no exponential.
///
/// The 64th root of f/f̄ is nearly linear in ln f, which is smooth in √(δ_c - δ). So one short
/// polynomial gives the root, six squarings give f/f̄, and thresholds apply to the root itself.
template <Real T>
struct CollapseFit {
  static constexpr int squarings = 6;
  static constexpr int terms = 12;
  /// Smaller roots would underflow when squared.
  static constexpr T least_root = T{0.3};

  T barrier;
  T lowest_density;
  T saturation;
  T saturated_root;
  /// The polynomial's variable is `scale × √(barrier - δ) + offset`, in [-1, 1].
  T scale;
  T offset;
  std::array<T, terms> coefficients;

  [[nodiscard]] constexpr T root(T density) const {
    const T bounded = std::min(std::max(density, lowest_density), saturation);
    const T t = scale * std::sqrt(barrier - bounded) + offset;
    // Even and odd powers apart, for two short chains in place of one long one.
    const T t2 = t * t;
    T even = coefficients[terms - 2];
    T odd = coefficients[terms - 1];
    for (int i = terms - 4; i >= 0; i -= 2) {
      even = even * t2 + coefficients[i];
      odd = odd * t2 + coefficients[i + 1];
    }
    return density >= saturation ? saturated_root : std::max(even + odd * t, least_root);
  }

  /// f/f̄ from its root.
  [[nodiscard]] static constexpr T relative_fraction(T root) {
    for (int i = 0; i < squarings; ++i) root *= root;
    return root;
  }
};

/// The ionization of a cell that no bubble reached, by its own sources.
template <Real T>
struct PartialIonization {
  T zeta;
  /// The collapsed fraction per unit of f/f̄, once scaled to the global mean.
  T mean_fix;
  /// A cell whose halos weigh less than this, in units of the mean cell's mass, has no source.
  T least_mass;

  [[nodiscard]] constexpr T neutral_fraction(T root, T density) const {
    const T collapsed = mean_fix * CollapseFit<T>::relative_fraction(root);
    const T neutral = std::max(T{0}, 1 - zeta * std::min(collapsed, T{1}));
    return collapsed * (1 + density) < least_mass ? T{1} : neutral;
  }
};

/// The neutral fraction at `redshift` of a cell that is ionized at `z_re`.
template <Real T>
[[nodiscard]] constexpr T neutral_until(T z_re, T redshift) {
  return z_re > redshift ? T{0} : T{1};
}

}  // namespace reion
