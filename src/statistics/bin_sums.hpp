#pragma once

#include <limits>
#include <vector>

#include "core/gpu.hpp"

namespace reion {

struct BinSums {
  double power = 0;
  double k = 0;
  double modes = 0;

  constexpr BinSums& operator+=(const BinSums& other) {
    return *this = {power + other.power, k + other.k, modes + other.modes};
  }
};

/// NaN for a bin with no modes.
[[nodiscard]] inline double mean_k_of(const BinSums& sums) {
  return sums.modes > 0 ? sums.k / sums.modes : std::numeric_limits<double>::quiet_NaN();
}

/// How many Fourier indices of an axis have the same |k| as `index`.
[[nodiscard]] constexpr int twins(Index index, Index cells) {
  return index == 0 || 2 * index == cells ? 1 : 2;
}

/// Re(a b*), from each mode's real and imaginary parts.
template <Real T>
[[nodiscard]] constexpr double cross_power(const T* a, const T* b) {
  return double{a[0]} * b[0] + double{a[1]} * b[1];
}

/// What the modes with |k₁| and |k₂| at these indices add to a bin. `run` has summed the power over
/// both signs of k₀ and of k₁, and the rest over both signs of k₀.
[[nodiscard]] constexpr BinSums on_full_grid(const BinSums& run, Index k1, Index k2,
                                             const Shape& cells) {
  const int lines = twins(k1, cells[1]) * twins(k2, cells[2]);
  return {run.power * twins(k2, cells[2]), run.k * lines, run.modes * lines};
}

namespace gpu {

/// The sums of each bin [`edges[i]`, `edges[i + 1]`).
template <Real T>
[[nodiscard]] std::vector<BinSums> sum_bins(const Spectrum<T>& first, const Spectrum<T>& second,
                                            const std::vector<double>& edges, Workspace& workspace);

}  // namespace gpu
}  // namespace reion
