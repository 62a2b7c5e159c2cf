#pragma once

#include <vector>

#include "reion/statistics/region.hpp"

namespace reion {

struct FriendsOfFriendsOptions {
  /// Whether cells on opposite faces of the box touch.
  bool periodic = true;
};

/// The connected parts of a region, largest first. An empty region has none.
struct BubbleVolumes {
  std::vector<Index> cells;
  std::vector<double> volume_mpc3;
  /// The largest part's share of the region, which nears 1 once the region percolates.
  double largest_fraction = 0;
};

/// Joins the cells of `region` that share a face.
[[nodiscard]] BubbleVolumes friends_of_friends(const Region& region,
                                               const FriendsOfFriendsOptions& options,
                                               Workspace& workspace);

}  // namespace reion
