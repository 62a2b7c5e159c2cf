#include "reion/statistics/power_spectrum.hpp"

#include <algorithm>
#include <cmath>

#include <numbers>

#include "core/dispatch.hpp"

#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "statistics/field_modes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/power_spectrum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

/// Adds sheet `k2` to `sums`. The up to four modes that share |k₀| and |k₁| are binned as one.
template <Real T>
void bin_sheet(const Spectrum<T>& first, const Spectrum<T>& second, Index k2,
               const std::vector<double>& edges, double* scratch, BinSums* sums) {
  const Box& box = first.box();
  const Index n0 = box.cells[0];
  const Index n1 = box.cells[1];

  const auto half = static_cast<int>(n0 / 2 + 1);
  double* HWY_RESTRICT power = scratch;
  double* HWY_RESTRICT k = scratch + n0;
  for (Index k1 = 0; k1 <= n1 / 2; ++k1) {
    fold_line(first, second, k1, k2, power);
    const double across = box.wavenumber_across_squared(k1, k2);
    const double step = box.fundamental_per_mpc(0);
    for (int i = 0; i < half; ++i) k[i] = std::sqrt(across + (i * step) * (i * step));

    // |k| rises along the line, so each bin takes one run of it.
    auto i = std::lower_bound(k, k + half, edges.front()) - k;
    auto upper = edges.begin() + 1;
    while (i < half) {
      upper = std::upper_bound(upper, edges.end(), k[i]);
      if (upper == edges.end()) break;
      BinSums run;
      for (; i < half && k[i] < *upper; ++i) {
        const double modes = twins(i, n0);
        run += {power[i], modes * k[i], modes};
      }
      sums[upper - edges.begin() - 1] += on_full_grid(run, k1, k2, box.cells);
    }
  }
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

template <Real T>
std::vector<BinSums> bin_modes(const Spectrum<T>& first, const Spectrum<T>& second,
                               const std::vector<double>& edges, Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, sum_bins(first, second, edges, workspace));
  return sum_over_sheets(first.box(), std::ssize(edges) - 1, workspace,
                         [&](Index k2, double* scratch, BinSums* sums) {
                           REION_DISPATCH(bin_sheet<T>, first, second, k2, edges, scratch, sums);
                         });
}

}  // namespace

PowerSpectrum as_map_spectrum(PowerSpectrum spectrum, const Box& box) {
  const auto thin = std::ranges::find(box.cells.rbegin(), box.cells.rend(), 1);
  require(thin != box.cells.rend(), "a map is one cell deep, but this box has ",
          to_string(box.cells), " cells");
  const double depth_mpc = box.length_mpc[box.cells.rend() - thin - 1];
  for (std::size_t bin = 0; bin < spectrum.modes.size(); ++bin) {
    const double dimensionless = std::pow(spectrum.k_per_mpc[bin], 2) / (2 * std::numbers::pi);
    spectrum.delta2[bin] = dimensionless * (spectrum.power[bin] /= depth_mpc);
    spectrum.delta2_error[bin] = dimensionless * (spectrum.power_error[bin] /= depth_mpc);
  }
  return spectrum;
}

namespace detail {

template <Real T>
PowerSpectrum binned_power(View<const T> field, const View<const T>* other, const Box& box,
                           const WavenumberBins& bins, Workspace& workspace,
                           const PowerOptions& options) {
  const std::vector<double> edges = half_open_edges(bins);
  std::vector<BinSums> sums;
  const auto estimates = FieldModes<T>(field, other, box, options, workspace)
                             .estimate(
                                 [&](const Spectrum<T>& first, const Spectrum<T>& second) {
                                   return bin_modes(first, second, edges, workspace);
                                 },
                                 sums);

  PowerSpectrum spectrum{.edges_per_mpc = bins.edges_per_mpc,
                         .k_centre_per_mpc = bins.centres_per_mpc()};
  for (std::size_t bin = 0; bin < sums.size(); ++bin) {
    const double k = mean_k_of(sums[bin]);
    const double dimensionless = k * k * k / (2 * std::numbers::pi * std::numbers::pi);
    spectrum.k_per_mpc.push_back(k);
    spectrum.power.push_back(estimates[bin].power);
    spectrum.delta2.push_back(dimensionless * estimates[bin].power);
    spectrum.power_error.push_back(estimates[bin].error);
    spectrum.delta2_error.push_back(dimensionless * estimates[bin].error);
    spectrum.modes.push_back(static_cast<Index>(sums[bin].modes));
  }
  return spectrum;
}

template PowerSpectrum binned_power(View<const float>, const View<const float>*, const Box&,
                                    const WavenumberBins&, Workspace&, const PowerOptions&);
template PowerSpectrum binned_power(View<const double>, const View<const double>*, const Box&,
                                    const WavenumberBins&, Workspace&, const PowerOptions&);

}  // namespace detail
}  // namespace reion
#endif
