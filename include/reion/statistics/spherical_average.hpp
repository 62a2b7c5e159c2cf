#pragma once

#include <vector>

#include "reion/statistics/region.hpp"

namespace reion {

struct SphericalAverageOptions {
  static constexpr Index max_radii = 255;

  /// The mean that a sphere must reach.
  double threshold = 0.95;
  /// Rising, and at most half the box's longest side. Empty means 20 radii, even in ln r, from two
  /// cells to half the shortest side.
  std::vector<double> radii_mpc;
  /// Whether spheres wrap around the box. If not, the field is zero outside it.
  bool periodic = true;
};

struct SphereSizes {
  std::vector<double> r_mpc;
  /// How many cells have each radius as their largest.
  std::vector<Index> cells;
  /// The same as shares that sum to 1, or zeros if no sphere reaches the threshold.
  std::vector<double> fraction;
  /// The mean over those cells, and their share of the box.
  double mean_r_mpc = 0;
  double volume_fraction = 0;
};

namespace detail {

template <Real T>
SphereSizes sphere_sizes(View<const T> field, const Box& box,
                         const SphericalAverageOptions& options, Workspace& workspace);

}  // namespace detail

/// Bubble sizes by the spherical average (Zahn et al. 2007) of a field such as the ionized
/// fraction. Each cell takes the largest radius at which the mean of the cells whose centres lie
/// that near to its own reaches the threshold, to within the rounding of an FFT.
template <StridedArray Array>
[[nodiscard]] SphereSizes spherical_average(const Array& field, const Box& box,
                                            const SphericalAverageOptions& options,
                                            Workspace& workspace) {
  return detail::sphere_sizes<ValueOf<Array>>(field, box, options, workspace);
}

/// The same for the field that is 1 in `region` and 0 elsewhere.
[[nodiscard]] SphereSizes spherical_average(const Region& region,
                                            const SphericalAverageOptions& options,
                                            Workspace& workspace);

}  // namespace reion
