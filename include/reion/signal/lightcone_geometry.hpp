#pragma once

#include <vector>

#include "reion/core/box.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// The redshifts of `count` slices that lie `cell_mpc` apart, from `z_min` up.
[[nodiscard]] std::vector<double> slice_redshifts(const Cosmology& cosmology, double z_min,
                                                  double cell_mpc, Index count);

/// Where a lightcone's snapshots (nodes) and slices lie, lowest redshift first.
///
/// Nodes are at 1 + z = (1 + z_min) stepⁿ, up to the first at or above z_max. Slice j lies j cells
/// beyond z_min, up to the first beyond z_max. It is plane j mod N of the box's last axis, mixed
/// linearly in distance from the two nodes around it.
struct LightconeGeometry {
  static constexpr Index max_nodes = 10000;

  std::vector<double> node_redshift;
  std::vector<double> node_distance_mpc;
  std::vector<double> slice_redshift;
  std::vector<double> slice_distance_mpc;

  LightconeGeometry(const Cosmology& cosmology, const Box& box, double z_min, double z_max,
                    double step);

  [[nodiscard]] Index nodes() const { return std::ssize(node_redshift); }
  [[nodiscard]] Index slices() const { return std::ssize(slice_redshift); }

  /// The slices that a node contributes to, and its weight in each.
  struct Share {
    Index first_slice = 0;
    std::vector<double> weights;
  };
  [[nodiscard]] Share share_of(Index node) const;
};

}  // namespace reion
