#pragma once

#include <cmath>
#include <concepts>
#include <numbers>

#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// Gives the share of all mass that is in halos, per unit ln ν, at peak height ν = δ_c / (D σ).
template <class F>
concept Multiplicity = std::is_invocable_r_v<double, const F&, double>;

struct PressSchechter {
  double operator()(double nu) const {
    return std::numbers::sqrt2 * std::numbers::inv_sqrtpi * nu * std::exp(-nu * nu / 2);
  }
};

/// The defaults are the fit of Jenkins et al. (2001), which 21cmFAST uses.
struct ShethTormen {
  double amplitude = 0.353;
  double a = 0.73;
  double p = 0.175;

  double operator()(double nu) const {
    const double scaled = std::sqrt(a) * nu;
    return amplitude * (1 + std::pow(scaled, -2 * p)) * PressSchechter{}(scaled);
  }
};

/// The share of all mass that is in halos, per unit ln M, when the growth factor is `growth`.
template <Multiplicity F = ShethTormen>
[[nodiscard]] double mass_fraction_per_ln_mass(const Sigma& sigma, double growth,
                                               const F& multiplicity = {}) {
  return multiplicity(Cosmology::collapse_overdensity / (growth * sigma.value)) *
         std::abs(sigma.dln_dln_mass);
}

/// The halo mass function dn / d ln M, per comoving Mpc³.
template <Multiplicity F = ShethTormen>
[[nodiscard]] double halos_per_mpc3_per_ln_mass(const Cosmology& cosmology, double mass_msun,
                                                double z, const F& multiplicity = {}) {
  return cosmology.mean_density_msun_per_mpc3() / mass_msun *
         mass_fraction_per_ln_mass(cosmology.sigma(mass_msun), cosmology.growth(z), multiplicity);
}

/// The mass of a halo that collapses at `z` with this virial temperature (Barkana & Loeb 2001).
/// Its gas is taken as ionized from 10⁴ K up, and as neutral below.
[[nodiscard]] double virial_mass_msun(const Cosmology& cosmology, double temperature_k, double z);

}  // namespace reion
