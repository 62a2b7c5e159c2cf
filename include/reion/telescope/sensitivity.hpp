#pragma once

#include <functional>
#include <vector>

#include "reion/core/workspace.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/telescope/telescope.hpp"

namespace reion {

/// Δ² [mK²] against |k| [1/Mpc].
using SignalPower = std::function<double(double)>;

/// Interpolates a spectrum at rising k, linearly in log k, and is constant beyond its ends. The NaN
/// entries of a `PowerSpectrum`'s empty bins are skipped.
[[nodiscard]] SignalPower interpolate_signal(const std::vector<double>& k_per_mpc,
                                             const std::vector<double>& delta2_mk2);

struct SensitivityOptions {
  /// Its depth sets the step in k along the line of sight.
  double bandwidth_mhz = 8;
  int channels = 82;
  /// As in 21cmSense, each mode from the first k up to the last goes to the nearest. By default
  /// these are 1 to `channels` - 1 steps.
  std::vector<double> k_per_mpc;
  /// Instead of `k_per_mpc`: the edges of bins, each of which holds its lower one.
  std::vector<double> edges_per_mpc;
  /// Without one there is no sample variance.
  SignalPower signal;

  void validate() const;
};

/// 1σ errors on Δ², with the modes of a bin weighted by inverse variance. A bin with no modes has
/// infinite errors.
struct Sensitivity {
  /// As listed, or midway between the edges.
  std::vector<double> k_per_mpc;
  std::vector<double> thermal_mk2;
  std::vector<double> sample_variance_mk2;
  /// The two add in each mode before it is weighted, so this is at least their sum.
  std::vector<double> total_mk2;
  /// The independent modes of one field.
  std::vector<Index> modes;
};

[[nodiscard]] Sensitivity sensitivity(const Telescope& telescope, const Cosmology& cosmology,
                                      double redshift, const SensitivityOptions& options,
                                      Workspace& workspace);

}  // namespace reion
