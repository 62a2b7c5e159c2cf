#include <algorithm>
#include <cmath>

#include "reion/statistics/power_spectrum.hpp"

namespace reion {
namespace {

/// The longest mode that fits along every axis. An axis of one cell has no modes, so a map's bins
/// follow its two real axes.
double longest_mode_per_mpc(const Box& box) {
  box.validate();
  double lowest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (box.cells[axis] > 1) lowest = std::max(lowest, box.fundamental_per_mpc(axis));
  }
  return lowest;
}

template <class Spacing>
WavenumberBins spanning(double lowest, double highest, Index count, const Spacing& between) {
  require(count >= 1 && count <= WavenumberBins::max_count, "the number of bins is ", count,
          ", but must lie between 1 and ", WavenumberBins::max_count);
  require(lowest > 0 && (highest > lowest || (highest == lowest && count == 1)),
          "the grid has too few cells for ", count, " bins");
  WavenumberBins bins;
  for (Index i = 0; i <= count; ++i) {
    const double t = static_cast<double>(i) / static_cast<double>(count);
    bins.edges_per_mpc.push_back(between(lowest, highest, t));
  }
  // Both ends lie on modes, which rounding must not drop.
  bins.edges_per_mpc.front() *= 1 - 1e-14;
  bins.edges_per_mpc.back() *= 1 + 1e-14;
  return bins;
}

}  // namespace

WavenumberBins WavenumberBins::logarithmic(const Box& box, Index count) {
  return logarithmic(longest_mode_per_mpc(box), box.corner_per_mpc(), count);
}

WavenumberBins WavenumberBins::logarithmic(double lowest_per_mpc, double highest_per_mpc,
                                           Index count) {
  return spanning(lowest_per_mpc, highest_per_mpc, count,
                  [](double low, double high, double t) { return low * std::pow(high / low, t); });
}

WavenumberBins WavenumberBins::linear(const Box& box, Index count) {
  return spanning(longest_mode_per_mpc(box), box.corner_per_mpc(), count,
                  [](double low, double high, double t) { return std::lerp(low, high, t); });
}

std::vector<double> WavenumberBins::centres_per_mpc() const {
  std::vector<double> centres;
  for (std::size_t i = 1; i < edges_per_mpc.size(); ++i)
    centres.push_back((edges_per_mpc[i - 1] + edges_per_mpc[i]) / 2);
  return centres;
}

void WavenumberBins::validate() const {
  const Index count = std::ssize(edges_per_mpc) - 1;
  require(count >= 1 && count <= max_count, "there are ", edges_per_mpc.size(),
          " bin edges, but there must be between 2 and ", max_count + 1);
  for (Index i = 0; i <= count; ++i) {
    const double edge = edges_per_mpc[i];
    require(edge >= 0 && std::isfinite(edge), "a bin edge is ", edge,
            ", but must be finite and not negative");
    if (i > 0 && edge <= edges_per_mpc[i - 1]) {
      fail("the bin edges must rise, but ", edge, " follows ", edges_per_mpc[i - 1]);
    }
  }
}

}  // namespace reion
