#pragma once

#include <functional>
#include <vector>

#include "reion/core/error.hpp"
#include "reion/sources/source_model.hpp"

namespace reion {

/// The weighted collapsed fraction f of a region of one size, against its overdensity, from the
/// conditional Press-Schechter mass function.
class ConditionalCollapse {
 public:
  /// From this overdensity up the region has collapsed whole, and f is 1.
  static constexpr double saturation = 0.99 * Cosmology::collapse_overdensity;

  [[nodiscard]] double operator()(double overdensity) const;

  /// Below this overdensity, f is too small to matter.
  [[nodiscard]] double negligible_below() const;

 private:
  friend class Population;

  /// f = b Σ amplitude exp(-b² rate), where b = δ_c - δ. The rates fall.
  std::vector<double> amplitudes_;
  std::vector<double> rates_;
};

/// The sources of one model at one redshift, tabulated over halo mass.
class Population {
 public:
  /// The end of the table, and of the global mean.
  static constexpr double max_mass_msun = 1e16;

  template <SourceModel Sources>
  Population(const Sources& sources, const Cosmology& cosmology, double z) : cosmology_(cosmology) {
    require_redshift("redshift", z);
    validate_if_possible(sources);
    zeta_ = sources.zeta(z);
    min_mass_msun_ = sources.min_mass_msun(cosmology, z);
    tabulate(z, [&](double mass_msun) -> double { return sources.weight(mass_msun, z); });
  }

  [[nodiscard]] double zeta() const { return zeta_; }
  [[nodiscard]] double min_mass_msun() const { return min_mass_msun_; }

  /// The weighted collapsed fraction of the whole universe, from the Sheth-Tormen mass function.
  [[nodiscard]] double mean_collapsed_fraction() const { return mean_; }
  [[nodiscard]] double photons_per_baryon() const { return zeta_ * mean_; }

  /// For spheres that hold more than `min_mass_msun()`.
  [[nodiscard]] ConditionalCollapse within(double radius_mpc) const;

 private:
  void tabulate(double z, const std::function<double(double)>& weight);

  Cosmology cosmology_;
  double zeta_ = 0;
  double min_mass_msun_ = 0;
  double mean_ = 0;
  double growth_ = 0;
  double ln_mass_step_ = 0;
  double last_weight_ = 0;
  /// Even in ln M: the variance (Dσ)², and the weight times |d variance / d ln M|.
  std::vector<double> variances_;
  std::vector<double> weighted_slopes_;
};

}  // namespace reion
