#pragma once

#include <cstdlib>
#include <vector>

#include "reion/core/workspace.hpp"
#include "reion/telescope/telescope.hpp"

namespace reion {

/// How often baselines fall in each cell of the uv plane, for one field. Cells are one station
/// diameter wide; u points east and v north.
struct UvCoverage {
  /// Cells run from -`radius` to `radius` along both axes.
  Index radius = 0;
  /// One day's samples of both signs of every baseline, as [u][v]. The central cell is emptied.
  /// Under the pessimistic wedge, sets of redundant baselines add in quadrature.
  std::vector<double> samples;
  /// What one sample is worth over all the days.
  double seconds_per_sample = 0;

  [[nodiscard]] Index side() const { return 2 * radius + 1; }

  /// The whole time in a cell. It is 0 beyond the grid.
  [[nodiscard]] double seconds(Index u, Index v) const {
    if (std::abs(u) > radius || std::abs(v) > radius) return 0;
    return seconds_per_sample * samples[(u + radius) * side() + v + radius];
  }
};

/// How many times a day each baseline samples one field. A last, partial integration counts whole.
[[nodiscard]] Index samples_per_field(const Telescope& telescope, double redshift);

/// Cells grow with the wavelength, so the redshift matters only to the length of a drift.
[[nodiscard]] UvCoverage uv_coverage(const Telescope& telescope, double redshift,
                                     Workspace& workspace);

}  // namespace reion
