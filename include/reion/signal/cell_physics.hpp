#pragma once

/// The arithmetic of one cell, for the kernels of every back end.

#include <algorithm>

#include "reion/core/types.hpp"

namespace reion {

/// The brightness temperature of gas much hotter than the CMB, in the units of `mean_neutral`.
/// `gradient` is (∂v/∂r) / H along the line of sight. It is capped at ±0.2, as in 21cmFAST, since
/// the optically thin formula diverges at -1.
template <Real T>
[[nodiscard]] constexpr T brightness_of(T mean_neutral, T neutral_fraction, T density, T gradient) {
  const T capped = std::min(std::max(gradient, T{-0.2}), T{0.2});
  return mean_neutral * neutral_fraction * std::max(T{0}, 1 + density) / (1 + capped);
}

}  // namespace reion
