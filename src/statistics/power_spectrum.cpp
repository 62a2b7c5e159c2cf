#include "reion/statistics/power_spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/dispatch.hpp"
#include "core/fft_layout.hpp"
#include "core/thread_scratch.hpp"
#include "reion/core/fft.hpp"
#include "reion/core/grid.hpp"
#include "statistics/bin_sums.hpp"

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
    std::fill_n(power, n0, 0.0);
    for (int twin = 0; twin < twins(k1, n1); ++twin) {
      const std::complex<T>* a = first.line(twin == 0 ? k1 : n1 - k1, k2);
      const std::complex<T>* b = second.line(twin == 0 ? k1 : n1 - k1, k2);
      for (Index i = 0; i < n0; ++i) {
        power[i] += cross_power(as_reals(a + i), as_reals(b + i));
      }
    }
#pragma omp simd
    for (Index i = 1; i <= (n0 - 1) / 2; ++i) power[i] += power[n0 - i];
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

template <Real T>
std::vector<BinSums> sum_sheets(const Spectrum<T>& first, const Spectrum<T>& second,
                                const std::vector<double>& edges, Workspace& workspace) {
  const Box& box = first.box();
  const Index count = std::ssize(edges) - 1;
  // A fixed number of tasks, added in order, whatever the threads.
  const Index tasks = std::min<Index>(first.sheets(), 64);
  std::vector<std::vector<BinSums>> partial(tasks);
  ThreadScratch<double> scratch(2 * box.cells[0] + 1, workspace);
  workspace.parallel_for(tasks, [&](Index task, int thread) {
    partial[task].resize(count);
    for (Index k2 = task; k2 < first.sheets(); k2 += tasks) {
      bin_sheet(first, second, k2, edges, scratch[thread], partial[task].data());
    }
  });

  std::vector<BinSums> totals(count);
  for (const std::vector<BinSums>& sums : partial) {
    for (Index bin = 0; bin < count; ++bin) totals[bin] += sums[bin];
  }
  return totals;
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::detail {
namespace {

template <Real T>
std::vector<BinSums> bin_modes(const Spectrum<T>& first, const Spectrum<T>& second,
                               std::vector<double> edges, Workspace& workspace) {
  // The last bin also holds its upper edge.
  edges.back() = std::nextafter(edges.back(), std::numeric_limits<double>::infinity());
  REION_RETURN_ON_GPU(workspace, sum_bins(first, second, edges, workspace));
  REION_DISPATCH(sum_sheets<T>, first, second, edges, workspace);
}

}  // namespace

template <Real T>
PowerSpectrum binned_power(View<const T> field, const View<const T>* other, const Box& box,
                           const WavenumberBins& bins, Workspace& workspace) {
  bins.validate();
  const auto transform = [&](const char* name, View<const T> cells) {
    require_shape(name, cells.shape(), box.cells);
    Spectrum<T> modes = forward_transform(cells, box, workspace);
    // The k = 0 mode sums every cell, so it shows a NaN without another pass.
    T sum = 0;
    copy<T>({modes.real_parts().data(), {1, 1, 1}}, {&sum, {1, 1, 1}}, workspace);
    if (!std::isfinite(sum)) summarise(name, cells, workspace);
    return modes;
  };
  const Spectrum<T> first = transform("the field", field);
  const Spectrum<T> second = other != nullptr ? transform("the second field", *other) : first;

  PowerSpectrum spectrum{.edges_per_mpc = bins.edges_per_mpc};
  for (const BinSums& total : bin_modes(first, second, bins.edges_per_mpc, workspace)) {
    require(std::isfinite(total.power),
            "the field's values are so large that its Fourier transform overflows");
    const double modes = total.modes > 0 ? total.modes : std::numeric_limits<double>::quiet_NaN();
    const double k = total.k / modes;
    const double power =
        total.power / modes * box.volume_mpc3() / std::pow(static_cast<double>(box.size()), 2);
    spectrum.k_per_mpc.push_back(k);
    spectrum.power.push_back(power);
    spectrum.delta2.push_back(k * k * k * power / (2 * std::numbers::pi * std::numbers::pi));
    spectrum.modes.push_back(static_cast<Index>(total.modes));
  }
  return spectrum;
}

template PowerSpectrum binned_power(View<const float>, const View<const float>*, const Box&,
                                    const WavenumberBins&, Workspace&);
template PowerSpectrum binned_power(View<const double>, const View<const double>*, const Box&,
                                    const WavenumberBins&, Workspace&);

}  // namespace reion::detail
#endif
