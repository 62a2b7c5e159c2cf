#pragma once

#include <cstdint>
#include <vector>

#include "reion/statistics/region.hpp"

namespace reion {

enum class RayEstimator : std::uint8_t {
  /// Isotropic rays from anywhere in the region, to the face of the first cell outside it.
  exact,
  /// The method of tools21cm, biases included: rays from cell centres, at whole degrees, advance a
  /// bin at a time until the interpolated mask falls to 1/2. They never wrap around the box.
  tools21cm,
};

struct MeanFreePathOptions {
  static constexpr Index max_rays = 100'000'000'000;

  RayEstimator estimator = RayEstimator::exact;
  Index rays = 10'000'000;
  std::uint64_t seed = 1;
  /// Whether exact rays wrap around the box. If not, they end at its faces.
  bool periodic = true;
  /// Of exact rays, up to the box's longest side; 0 makes them as wide as a cell's shortest side.
  Index bins = 0;
};

/// The distribution of the distance from a point of a region to its edge. Bins
/// reach the box's longest side. An empty region gives zeros.
struct BubbleSizes {
  double bin_width_mpc = 0;
  /// The centre of each bin; with `tools21cm`, its lower edge.
  std::vector<double> r_mpc;
  /// The share of the rays that end in each bin.
  std::vector<double> fraction;
  /// R dP/dR: `fraction` times `r_mpc` over the bins' width.
  std::vector<double> r_dp_dr;
  /// The share of the rays that outrun the last bin, and so are in none.
  double capped_fraction = 0;
  /// Capped rays count at the box's longest side; with `tools21cm`, as zero.
  double mean_r_mpc = 0;
  /// How many rays were cast, and whether they wrapped around the box.
  Index rays = 0;
  bool periodic = false;
};

/// Bubble sizes by the mean-free-path method (Mesinger & Furlanetto 2007).
[[nodiscard]] BubbleSizes mean_free_path(const Region& region, const MeanFreePathOptions& options,
                                         Workspace& workspace);

}  // namespace reion
