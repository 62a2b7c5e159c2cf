#pragma once

#include <vector>

#include "reion/core/types.hpp"

namespace reion {

/// The points of one cell's fine grid, in C order.
[[nodiscard]] inline std::vector<Shape> fine_points(Index refinement) {
  std::vector<Shape> points(refinement * refinement * refinement);
  for (Index n = 0; n < std::ssize(points); ++n) {
    points[n] = {n / (refinement * refinement), n / refinement % refinement, n % refinement};
  }
  return points;
}

}  // namespace reion
