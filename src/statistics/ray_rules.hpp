#pragma once

/// What rays have in common on every back end: their random bits, starts, directions and bins.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "reion/core/random.hpp"
#include "statistics/rays.hpp"

namespace reion {

/// Rays are numbered in launches of this many.
inline constexpr int rays_per_launch = 256;

/// Three words for a ray's walker, and one for `RayStarts`.
[[nodiscard]] constexpr RandomBlock ray_bits(std::uint32_t launch, std::uint32_t ray,
                                             std::uint64_t seed) {
  return philox({ray, launch, 0, 0}, seed);
}

/// Ray n of N starts anywhere in the n-th of N equal parts of the region. So every cell is as
/// likely as any other, and rays that follow each other share their cache lines.
class RayStarts {
 public:
  RayStarts(const Region& region, Index rays)
      : last_(region.cells() - 1),
        cells_per_ray_(static_cast<double>(region.cells()) / static_cast<double>(rays)) {}

  /// Which of the region's cells, in C order.
  [[nodiscard]] constexpr Index rank(Index ray, std::uint32_t random) const {
    const double place = static_cast<double>(ray) + random * 0x1p-32;
    return std::min(static_cast<Index>(place * cells_per_ray_), last_);
  }

 private:
  Index last_;
  double cells_per_ray_;
};

/// The box and the bins, in the precision of the rays.
struct RayGeometry {
  std::array<float, 3> last_cell{};
  std::array<float, 3> cell_sides{};
  Index bins;
  /// The length from which a ray is capped, and what it then adds to the total.
  float cap;
  float length_if_capped;

  RayGeometry(const Box& box, const RayBins& scale, RayEstimator estimator)
      : bins(scale.count),
        cap(estimator == RayEstimator::exact ? static_cast<float>(scale.cap)
                                             : static_cast<float>(scale.count)),
        length_if_capped(estimator == RayEstimator::exact ? cap : 0) {
    for (int axis = 0; axis < 3; ++axis) {
      last_cell[axis] = static_cast<float>(box.cells[axis] - 1);
      cell_sides[axis] = static_cast<float>(scale.cell_sides[axis]);
    }
  }

  /// Its place in `RayTally::counts`.
  [[nodiscard]] constexpr Index bin_of(float length) const {
    return length < cap ? static_cast<Index>(length) : bins;
  }
};

/// The whole degrees at which tools21cm casts its rays.
struct DegreeTable {
  std::array<float, 360> sines{};
  std::array<float, 360> cosines{};

  DegreeTable() {
    for (int degrees = 0; degrees < 360; ++degrees) {
      sines[degrees] = static_cast<float>(std::sin(degrees * std::numbers::pi / 180));
      cosines[degrees] = static_cast<float>(std::cos(degrees * std::numbers::pi / 180));
    }
  }
};

}  // namespace reion
