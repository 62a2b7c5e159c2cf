#pragma once

#include "reion/statistics/power_spectrum.hpp"

namespace reion {

struct CylindricalBins {
  /// In k⊥, and in |k∥|.
  WavenumberBins across;
  WavenumberBins along;

  /// Each from its smallest wavenumber above zero to its largest, with both inside.
  [[nodiscard]] static CylindricalBins logarithmic(const Box& box, Index count = 10,
                                                   int line_of_sight = 2);
  /// These, with logarithmic bins in place of any that have no edges.
  [[nodiscard]] CylindricalBins or_logarithmic(const Box& box, Index count,
                                               int line_of_sight) const {
    return {across.edges_per_mpc.empty() ? logarithmic(box, count, line_of_sight).across : across,
            along.edges_per_mpc.empty() ? logarithmic(box, count, line_of_sight).along : along};
  }
};

/// The power against k⊥ and |k∥|, in the units of `PowerSpectrum`. Tables are [k⊥ bin][k∥ bin].
struct CylindricalSpectrum {
  CylindricalBins bins;
  /// The mean of each bin's wavenumbers; NaN if it has none.
  std::vector<double> k_perp_per_mpc;
  std::vector<double> k_par_per_mpc;
  std::vector<std::vector<double>> power;
  /// The standard deviation of `power` from sample variance, for a Gaussian field.
  std::vector<std::vector<double>> power_error;
  std::vector<std::vector<Index>> modes;
};

namespace detail {

template <Real T>
CylindricalSpectrum cylindrical_power(View<const T> field, const View<const T>* other,
                                      const Box& box, const CylindricalBins& bins,
                                      Workspace& workspace, const PowerOptions& options);

}  // namespace detail

template <StridedArray Array>
[[nodiscard]] CylindricalSpectrum cylindrical_spectrum(const Array& field, const Box& box,
                                                       const CylindricalBins& bins,
                                                       Workspace& workspace,
                                                       const PowerOptions& options = {}) {
  return detail::cylindrical_power<ValueOf<Array>>(field, nullptr, box, bins, workspace, options);
}

template <StridedArray Array>
[[nodiscard]] CylindricalSpectrum cylindrical_cross_spectrum(
    const Array& field, View<const ValueOf<Array>> other, const Box& box,
    const CylindricalBins& bins, Workspace& workspace, const PowerOptions& options = {}) {
  return detail::cylindrical_power<ValueOf<Array>>(field, &other, box, bins, workspace, options);
}

}  // namespace reion
