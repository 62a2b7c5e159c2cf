#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string_view>

#include "reion/core/error.hpp"

namespace reion {

/// Refuses a list that is not finite and strictly rising, or starts below zero.
inline void require_rising(std::string_view name, std::span<const double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    require(values[i] >= 0 && std::isfinite(values[i]), name, " holds ", values[i],
            ", but must be finite and not negative");
    if (i > 0) {
      require(values[i] > values[i - 1], name, " holds ", values[i], " after ", values[i - 1],
              ", but must rise");
    }
  }
}

/// The entries of a rising, positive list on either side of a value, which is clamped to its range.
struct LogBracket {
  std::size_t below = 0;
  std::size_t above = 0;
  /// The way from one to the other, in the logarithm.
  double fraction = 0;

  LogBracket(std::span<const double> list, double value) {
    above = std::lower_bound(list.begin(), list.end() - 1, value) - list.begin();
    if (above == 0) return;
    below = above - 1;
    fraction = std::min(1.0, std::log(value / list[below]) / std::log(list[above] / list[below]));
  }
};

}  // namespace reion
