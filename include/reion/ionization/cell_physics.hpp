#pragma once

/// The arithmetic of one cell, for the kernels of every back end.

#include <algorithm>
#include <array>
#include <cmath>

#include "reion/core/types.hpp"

namespace reion {

/// Σ `coefficients[i]` tⁱ, where t = `scale` × x + `offset`.
template <Real T, int Terms>
struct Polynomial {
  static_assert(Terms % 2 == 0);

  T scale;
  T offset;
  std::array<T, Terms> coefficients;

  [[nodiscard]] constexpr T operator()(T x) const {
    // Even and odd powers apart, for two short chains in place of one long one.
    const T t = scale * x + offset;
    T even = coefficients[Terms - 2];
    T odd = coefficients[Terms - 1];
    for (int i = Terms - 4; i >= 0; i -= 2) {
      even = even * (t * t) + coefficients[i];
      odd = odd * (t * t) + coefficients[i + 1];
    }
    return even + odd * t;
  }
};

/// A region's collapsed fraction f against its overdensity δ, at one radius and redshift, in a form
/// that needs no table and no exponential.
///
/// The 64th root of f/f̄ is nearly linear in ln f, which is smooth. So a short polynomial gives the
/// root, six squarings give f/f̄, and thresholds apply to the root itself.
template <Real T>
struct CollapseFit {
  static constexpr int squarings = 6;
  /// Smaller roots would underflow when squared.
  static constexpr T least_root = T{0.3};
  /// Most cells lie below this overdensity.
  static constexpr T highest_common = T{0.8};

  /// In δ.
  Polynomial<T, 8> common;
  /// In √(δ_c - δ), since f changes fast just before collapse.
  Polynomial<T, 12> rare;
  T barrier;
  T lowest_density;
  T saturation;
  T saturated_root;

  /// For overdensities up to `highest_common`.
  [[nodiscard]] constexpr T common_root(T density) const {
    return std::max(common(std::max(density, lowest_density)), T{least_root});
  }

  /// Inlined by force, or else Clang would not vectorise its callers.
  [[nodiscard, gnu::always_inline]] constexpr T root(T density) const {
    const T bounded = std::min(std::max(density, lowest_density), saturation);
    const T usual = common_root(density);
    const T dense = std::max(rare(std::sqrt(barrier - bounded)), T{least_root});
    return density >= saturation ? saturated_root : (bounded > highest_common ? dense : usual);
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
