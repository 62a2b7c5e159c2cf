#include "reion/statistics/mean_free_path.hpp"

#include <algorithm>
#include <cmath>

#include "statistics/rays.hpp"

namespace reion {
namespace {

RayBins bins_of(const Box& box, double width_mpc) {
  const double cap = std::ranges::max(box.length_mpc) / width_mpc;
  // A side that is a whole number of bins but for rounding must not gain another.
  const double count = std::ceil(cap * (1 - 1e-9));
  require(count <= Box::max_cells_per_axis, "the box's longest side is ", cap,
          " times its cells' shortest, but rays can cross at most ", Box::max_cells_per_axis);
  return {.count = static_cast<Index>(count),
          .cap = std::min(cap, count),
          .cell_sides = {box.cell_mpc(0) / width_mpc, box.cell_mpc(1) / width_mpc,
                         box.cell_mpc(2) / width_mpc}};
}

}  // namespace

BubbleSizes mean_free_path(const Region& region, const MeanFreePathOptions& options,
                           Workspace& workspace) {
  require(options.rays >= 1 && options.rays <= MeanFreePathOptions::max_rays, "rays is ",
          options.rays, ", but must lie between 1 and ", MeanFreePathOptions::max_rays);
  const Box& box = region.box();
  const bool exact = options.estimator == RayEstimator::exact;
  require(options.bins >= 0 && (exact || options.bins == 0), "bins is ", options.bins,
          ", but must be 0, or positive with the exact estimator");
  const double width_mpc =
      options.bins > 0 ? std::ranges::max(box.length_mpc) / static_cast<double>(options.bins)
                       : std::min({box.cell_mpc(0), box.cell_mpc(1), box.cell_mpc(2)});
  const RayBins bins = bins_of(box, width_mpc);
  const bool empty = region.cells() == 0;
  const RayTally tally = empty ? RayTally{.counts = std::vector<Index>(bins.count + 1)}
                               : cast_rays(region, bins, options, workspace);

  const auto rays = static_cast<double>(options.rays);
  BubbleSizes sizes{.bin_width_mpc = width_mpc,
                    .capped_fraction = static_cast<double>(tally.counts.back()) / rays,
                    .mean_r_mpc = width_mpc * tally.total_length / rays,
                    .rays = empty ? 0 : options.rays,
                    .periodic = exact && options.periodic};
  for (Index bin = 0; bin < bins.count; ++bin) {
    const double r = static_cast<double>(bin) + (exact ? 0.5 : 0);
    const double fraction = static_cast<double>(tally.counts[bin]) / rays;
    sizes.r_mpc.push_back(r * width_mpc);
    sizes.fraction.push_back(fraction);
    sizes.r_dp_dr.push_back(r * fraction);
  }
  return sizes;
}

}  // namespace reion
