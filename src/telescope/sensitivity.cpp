#include "reion/telescope/sensitivity.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "reion/telescope/channel.hpp"
#include "reion/telescope/uv_coverage.hpp"
#include "telescope/tables.hpp"

namespace reion {
namespace {

/// The visited cells of half the uv plane at one distance from its centre.
struct Ring {
  Index cells = 0;
  double seconds_squared = 0;
};

/// By u² + v².
std::map<Index, Ring> rings_of(const UvCoverage& coverage) {
  std::map<Index, Ring> rings;
  for (Index u = 0; u <= coverage.radius; ++u) {
    for (Index v = u == 0 ? 1 : -coverage.radius; v <= coverage.radius; ++v) {
      if (const double seconds = coverage.seconds(u, v); seconds > 0) {
        Ring& ring = rings[u * u + v * v];
        ++ring.cells;
        ring.seconds_squared += seconds * seconds;
      }
    }
  }
  return rings;
}

std::vector<double> midpoints(const std::vector<double>& values) {
  std::vector<double> middles;
  for (std::size_t i = 1; i < values.size(); ++i)
    middles.push_back((values[i - 1] + values[i]) / 2);
  return middles;
}

struct Bins {
  std::vector<double> k_per_mpc;
  std::vector<double> edges_per_mpc;
};

Bins bins_of(const SensitivityOptions& options, double step_per_mpc) {
  if (!options.edges_per_mpc.empty())
    return {midpoints(options.edges_per_mpc), options.edges_per_mpc};
  std::vector<double> k = options.k_per_mpc;
  if (k.empty()) {
    for (int steps = 1; steps < options.channels; ++steps) k.push_back(steps * step_per_mpc);
  }
  std::vector<double> edges = midpoints(k);
  edges.insert(edges.begin(), k.front());
  edges.push_back(k.back());
  return {k, edges};
}

}  // namespace

SignalPower interpolate_signal(const std::vector<double>& k_per_mpc,
                               const std::vector<double>& delta2_mk2) {
  require(k_per_mpc.size() == delta2_mk2.size(), "the signal has ", k_per_mpc.size(),
          " values of k, but ", delta2_mk2.size(), " of its power");
  std::vector<double> k;
  std::vector<double> delta2;
  for (std::size_t i = 0; i < k_per_mpc.size(); ++i) {
    if (std::isnan(k_per_mpc[i]) && std::isnan(delta2_mk2[i])) continue;
    require_positive("the signal's k [1/Mpc]", k_per_mpc[i]);
    k.push_back(k_per_mpc[i]);
    delta2.push_back(delta2_mk2[i]);
  }
  require(!k.empty(), "the signal's spectrum has no bin that holds a mode");
  require_rising("the signal's k [1/Mpc]", k);
  return [k, delta2](double at_per_mpc) {
    const LogBracket at(k, at_per_mpc);
    return std::lerp(delta2[at.below], delta2[at.above], at.fraction);
  };
}

void SensitivityOptions::validate() const {
  require_between("telescope.bandwidth_mhz", bandwidth_mhz, 1e-3, 1e3);
  require_between("telescope.channels", channels, 3, 1e5);
  require(k_per_mpc.empty() || edges_per_mpc.empty(),
          "both k_per_mpc and edges_per_mpc are given, but only one can set the bins");
  require(k_per_mpc.size() != 1 && edges_per_mpc.size() != 1,
          "the bins have one value of k, but need at least two");
  require_rising("k_per_mpc", k_per_mpc);
  require_rising("edges_per_mpc", edges_per_mpc);
}

Sensitivity sensitivity(const Telescope& telescope, const Cosmology& cosmology, double redshift,
                        const SensitivityOptions& options, Workspace& workspace) {
  using std::numbers::pi;
  workspace.require_cpu("a sensitivity curve");
  options.validate();
  const Channel channel(telescope, cosmology, redshift);
  require(options.bandwidth_mhz < 2 * channel.frequency_mhz, "telescope.bandwidth_mhz is ",
          options.bandwidth_mhz, ", but the band is centred on ", channel.frequency_mhz, " MHz");
  const auto rings = rings_of(uv_coverage(telescope, redshift, workspace));
  const double fields = telescope.hours_per_day / telescope.field_hours(redshift);
  const double step_per_mpc = 2 * pi / (channel.depth_mpc_per_mhz * options.bandwidth_mhz);
  const auto [listed, edges] = bins_of(options, step_per_mpc);

  // The errors hold sums of inverse variances until the end.
  const std::vector<double> zeros(listed.size());
  Sensitivity result{listed, zeros, zeros, zeros, std::vector<Index>(listed.size())};
  for (const auto& [radius_squared, ring] : rings) {
    const double across = channel.uv_cell_per_mpc * std::sqrt(static_cast<double>(radius_squared));
    for (int steps = 0; 2 * steps < options.channels; ++steps) {
      const double along = steps * step_per_mpc;
      const double k = std::hypot(across, along);
      if (along < channel.wedge_edge_per_mpc(across) || k < edges.front() || k >= edges.back())
        continue;
      const double signal = options.signal ? options.signal(k) : 0;
      require(signal >= 0 && std::isfinite(signal), "the signal's power at k = ", k, "/Mpc is ",
              signal, " mK^2, but must be finite and not negative");
      // There are two signs of k along the line of sight, and 21cmSense counts two at zero as well.
      const double copies = 2 * fields;
      const double thermal = k * k * k / (2 * pi * pi) *
                             channel.noise_power_mk2_mpc3(std::sqrt(copies * ring.seconds_squared));
      const double sample = signal / std::sqrt(copies * static_cast<double>(ring.cells));
      const auto bin = std::ranges::upper_bound(edges, k) - edges.begin() - 1;
      result.thermal_mk2[bin] += 1 / (thermal * thermal);
      result.sample_variance_mk2[bin] += 1 / (sample * sample);
      result.total_mk2[bin] += 1 / ((thermal + sample) * (thermal + sample));
      result.modes[bin] += (steps == 0 ? 1 : 2) * ring.cells;
    }
  }
  for (auto* errors : {&result.thermal_mk2, &result.sample_variance_mk2, &result.total_mk2}) {
    for (double& error : *errors) error = 1 / std::sqrt(error);
  }
  return result;
}

}  // namespace reion
