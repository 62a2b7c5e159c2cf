#pragma once

#include <memory>
#include <optional>
#include <vector>

namespace reion {

/// A flat ΛCDM universe. The defaults are Planck 2018, as in 21cmFAST.
struct CosmologyParameters {
  double h = 0.6766;
  double omega_m = 0.30964;
  double omega_b = 0.04897;
  double sigma_8 = 0.8102;
  double n_s = 0.9665;

  void validate() const;
};

/// A linear matter power spectrum at z = 0, in order of rising k. It is interpolated in the
/// logarithms, and continued past both ends with the shape of the built-in spectrum.
struct PowerTable {
  std::vector<double> k_per_mpc;
  std::vector<double> power_mpc3;
  /// Otherwise the table keeps its own amplitude, and `sigma_8` is taken from it.
  bool rescale_to_sigma_8 = false;
};

/// The rms linear overdensity at z = 0 in top-hat spheres of one mass, and its slope.
struct Sigma {
  double value;
  double dln_dln_mass;
};

/// The background, linear growth and linear power of one universe, with 21cmFAST 3's conventions.
/// It never changes, so threads can share it, and copies are cheap.
class Cosmology {
 public:
  /// The linear overdensity at which a sphere collapses.
  static constexpr double collapse_overdensity = 1.68;
  static constexpr double max_redshift = 300;
  /// The range of `sigma`.
  static constexpr double min_mass_msun = 1e2;
  static constexpr double max_mass_msun = 1e21;

  /// Without a table, the power spectrum is Eisenstein & Hu's (1999), with no baryon wiggles.
  explicit Cosmology(const CosmologyParameters& parameters = {},
                     const std::optional<PowerTable>& table = {});

  [[nodiscard]] const CosmologyParameters& parameters() const { return parameters_; }

  [[nodiscard]] double hubble_per_s(double z) const;
  /// Ω_m(z).
  [[nodiscard]] double matter_fraction(double z) const;
  /// The linear growth factor D, which is 1 today.
  [[nodiscard]] double growth(double z) const;
  /// (dD/dt) / D.
  [[nodiscard]] double growth_rate_per_s(double z) const;

  /// Distances and ages count photons and neutrinos (one of 0.06 eV) as astropy's Planck18 does.
  [[nodiscard]] double comoving_distance_mpc(double z) const;
  [[nodiscard]] double redshift_at_distance(double comoving_mpc) const;
  [[nodiscard]] double age_gyr(double z) const;

  [[nodiscard]] double mean_density_msun_per_mpc3() const;
  /// The mean mass within a sphere.
  [[nodiscard]] double mass_within_msun(double radius_mpc) const;

  /// P(k) at z = 0.
  [[nodiscard]] double linear_power_mpc3(double k_per_mpc) const;
  [[nodiscard]] Sigma sigma(double mass_msun) const;

 private:
  struct Linear;
  [[nodiscard]] static std::vector<double> tabulate_distances(
      const CosmologyParameters& parameters);

  CosmologyParameters parameters_;
  std::shared_ptr<const Linear> linear_;
  /// Even in the square root of the scale factor.
  std::shared_ptr<const std::vector<double>> distances_mpc_;
};

/// Refuses a redshift outside [0, `Cosmology::max_redshift`].
void require_redshift(const char* name, double z);

}  // namespace reion
