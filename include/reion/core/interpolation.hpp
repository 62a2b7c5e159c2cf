#pragma once

#include <algorithm>
#include <span>

#include "reion/core/types.hpp"

namespace reion {

/// The cubic through four `points` at -1, 0, 1 and 2, evaluated at `t`.
template <Real T>
[[nodiscard]] constexpr T cubic_through(const T* points, T t) {
  const T bend = (2 - t) * (points[0] - 2 * points[1] + points[2]) +
                 (1 + t) * (points[1] - 2 * points[2] + points[3]);
  return points[1] + t * (points[2] - points[1] + (t - 1) * bend * (T{1} / 6));
}

/// A `table` of four or more entries at a fractional index. The end intervals, and points beyond
/// them, use the nearest cubic.
[[nodiscard]] inline double interpolate_cubic(std::span<const double> table, double at) {
  const Index left = std::clamp<Index>(static_cast<Index>(at), 1, std::ssize(table) - 3);
  return cubic_through(&table[left - 1], at - static_cast<double>(left));
}

}  // namespace reion
