#pragma once

#include <cstdint>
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

  /// From `lowest` to `highest`, widened so that rounding cannot drop a mode on either end.
  [[nodiscard]] static WavenumberBins logarithmic(double lowest_per_mpc, double highest_per_mpc,
                                                  Index count);

  /// The middle of each bin's edges.
  [[nodiscard]] std::vector<double> centres_per_mpc() const;

  void validate() const;
};

/// A window along the line of sight, for a field that is not periodic along it.
enum class Taper : std::uint8_t { none, hann, blackman_harris };

struct PowerOptions {
  /// It is applied once the mean is subtracted, and is scaled so that the power is kept.
  Taper taper = Taper::none;
  int line_of_sight = 2;
};

/// A spherically averaged spectrum. An empty bin has no modes, and NaN for the rest.
struct PowerSpectrum {
  std::vector<double> edges_per_mpc;
  /// The mean |k| of each bin's modes.
  std::vector<double> k_per_mpc;
  /// The middle of its edges, which is what tools21cm reports.
  std::vector<double> k_centre_per_mpc;
  /// P = V |F|² / N², in the field's units squared times Mpc³.
  std::vector<double> power;
  /// Δ² = k³ P / 2π², with the mean k.
  std::vector<double> delta2;
  /// Their standard deviations from sample variance, for a Gaussian field.
  std::vector<double> power_error;
  std::vector<double> delta2_error;
  /// Counted on the full grid, so both k and -k: half of them are independent.
  std::vector<Index> modes;
};

namespace detail {

template <Real T>
PowerSpectrum binned_power(View<const T> field, const View<const T>* other, const Box& box,
                           const WavenumberBins& bins, Workspace& workspace,
                           const PowerOptions& options);

}  // namespace detail

/// The power spectrum of a periodic field. The mean is not subtracted (it lies at k = 0), and there
/// is no correction for the cells' window or for shot noise.
template <StridedArray Array>
[[nodiscard]] PowerSpectrum power_spectrum(const Array& field, const Box& box,
                                           const WavenumberBins& bins, Workspace& workspace,
                                           const PowerOptions& options = {}) {
  return detail::binned_power<ValueOf<Array>>(field, nullptr, box, bins, workspace, options);
}

/// The same with Re(F₁ F₂*) for |F|².
template <StridedArray Array>
[[nodiscard]] PowerSpectrum cross_spectrum(const Array& field, View<const ValueOf<Array>> other,
                                           const Box& box, const WavenumberBins& bins,
                                           Workspace& workspace, const PowerOptions& options = {}) {
  return detail::binned_power<ValueOf<Array>>(field, &other, box, bins, workspace, options);
}

/// Turns the spectrum of a `box` that is one cell deep into that of a two-dimensional map:
/// P = A |F|² / N², in the field's units squared times Mpc², and Δ² = k² P / 2π.
[[nodiscard]] PowerSpectrum as_map_spectrum(PowerSpectrum spectrum, const Box& box);

}  // namespace reion
