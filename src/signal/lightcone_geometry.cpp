#include "reion/signal/lightcone_geometry.hpp"

#include <algorithm>
#include <cmath>

namespace reion {

std::vector<double> slice_redshifts(const Cosmology& cosmology, double z_min, double cell_mpc,
                                    Index count) {
  require_redshift("z_min", z_min);
  const double nearest = cosmology.comoving_distance_mpc(z_min);
  std::vector<double> redshifts(count, z_min);
  for (Index slice = 1; slice < count; ++slice)
    redshifts[slice] =
        cosmology.redshift_at_distance(nearest + static_cast<double>(slice) * cell_mpc);
  return redshifts;
}

LightconeGeometry::LightconeGeometry(const Cosmology& cosmology, const Box& box, double z_min,
                                     double z_max, double step) {
  box.validate();
  require_between("lightcone.z_min", z_min, 0, 100);
  require_between("lightcone.z_max", z_max, 0, 100);
  require(z_min < z_max, "lightcone.z_max is ", z_max, ", but must be above z_min, which is ",
          z_min);
  require(step > 1 && step <= 2, "lightcone.step is ", step, ", but must be above 1 and at most 2");
  require(std::log((1 + z_max) / (1 + z_min)) / std::log(step) < max_nodes - 1,
          "lightcone.step is ", "so near 1 that the lightcone would have more than ", max_nodes,
          " nodes");
  for (double z = z_min;; z = (1 + z_min) * std::pow(step, nodes()) - 1) {
    node_redshift.push_back(z);
    node_distance_mpc.push_back(cosmology.comoving_distance_mpc(z));
    if (z >= z_max) break;
  }

  const double nearest = node_distance_mpc.front();
  const double depth_cells = (cosmology.comoving_distance_mpc(z_max) - nearest) / box.cell_mpc(2);
  require(depth_cells + 2 <= Box::max_cells_per_axis, "the lightcone would have ", depth_cells,
          " slices, but can have at most ", Box::max_cells_per_axis);
  slice_redshift =
      slice_redshifts(cosmology, z_min, box.cell_mpc(2), static_cast<Index>(depth_cells) + 2);
  for (Index slice = 0; slice < slices(); ++slice)
    slice_distance_mpc.push_back(nearest + static_cast<double>(slice) * box.cell_mpc(2));
}

LightconeGeometry::Share LightconeGeometry::share_of(Index node) const {
  const double here = node_distance_mpc.at(node);
  const bool first = node == 0;
  const bool last = node == nodes() - 1;
  const auto& slices = slice_distance_mpc;
  const auto begin =
      first ? slices.begin() : std::ranges::upper_bound(slices, node_distance_mpc[node - 1]);
  const auto end =
      last ? slices.end() : std::ranges::lower_bound(slices, node_distance_mpc[node + 1]);
  Share share{.first_slice = begin - slices.begin()};
  for (auto slice = begin; slice < end; ++slice) {
    // The last slice may lie a little beyond the last node, which then gives all of it.
    if (*slice == here || (last && *slice > here)) {
      share.weights.push_back(1);
    } else {
      const double neighbour = node_distance_mpc[*slice < here ? node - 1 : node + 1];
      share.weights.push_back((*slice - neighbour) / (here - neighbour));
    }
  }
  return share;
}

}  // namespace reion
