#pragma once

#include <array>
#include <vector>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

namespace reion {

/// The edges of bins in |k|. A bin holds its lower edge, and the last also holds its upper one.
struct WavenumberBins {
  static constexpr Index max_count = 100000;

  std::vector<double> edges_per_mpc;

  /// From the longest mode that fits along every axis, 2π / min(L), to the corner of the grid.
  /// The modes on both ends are inside.
  [[nodiscard]] static WavenumberBins logarithmic(const Box& box, Index count = 15);
  [[nodiscard]] static WavenumberBins linear(const Box& box, Index count);

  void validate() const;
};

/// A spherically averaged spectrum. An empty bin has no modes, and NaN for the rest.
struct PowerSpectrum {
  std::vector<double> edges_per_mpc;
  /// The mean |k| of each bin's modes.
  std::vector<double> k_per_mpc;
  /// P = V |F|² / N², in the field's units squared times Mpc³.
  std::vector<double> power;
  /// Δ² = k³ P / 2π², with the mean k.
  std::vector<double> delta2;
  /// Counted on the full grid, so both k and -k: half of them are independent.
  std::vector<Index> modes;
};

namespace detail {

template <Real T>
PowerSpectrum binned_power(View<const T> field, const View<const T>* other, const Box& box,
                           const WavenumberBins& bins, Workspace& workspace);

}  // namespace detail

/// The power spectrum of a periodic field. The mean is not subtracted (it lies at k = 0), and there
/// is no correction for the cells' window or for shot noise.
template <StridedArray Array>
[[nodiscard]] PowerSpectrum power_spectrum(const Array& field, const Box& box,
                                           const WavenumberBins& bins, Workspace& workspace) {
  return detail::binned_power<ValueOf<Array>>(field, nullptr, box, bins, workspace);
}

/// The same with Re(F₁ F₂*) for |F|².
template <StridedArray Array>
[[nodiscard]] PowerSpectrum cross_spectrum(const Array& field, View<const ValueOf<Array>> other,
                                           const Box& box, const WavenumberBins& bins,
                                           Workspace& workspace) {
  return detail::binned_power<ValueOf<Array>>(field, &other, box, bins, workspace);
}

}  // namespace reion
