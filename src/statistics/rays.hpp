#pragma once

#include <array>
#include <vector>

#include "reion/statistics/mean_free_path.hpp"

namespace reion {

/// The scale on which rays are measured: their unit of length is one bin.
struct RayBins {
  Index count = 0;
  /// The box's longest side, which lies in the last bin or on its upper edge.
  double cap = 0;
  /// Each at least 1 for the stepping estimator.
  std::array<double, 3> cell_sides{};
};

struct RayTally {
  /// The rays that ended in each bin, and then those that were capped.
  std::vector<Index> counts;
  /// As `BubbleSizes::mean_r_mpc` counts them.
  double total_length = 0;
};

/// `region` is not empty.
[[nodiscard]] RayTally cast_rays(const Region& region, const RayBins& bins,
                                 const MeanFreePathOptions& options, Workspace& workspace);

namespace gpu {
[[nodiscard]] RayTally cast_rays(const Region& region, const RayBins& bins,
                                 const MeanFreePathOptions& options, Workspace& workspace);
}

}  // namespace reion
