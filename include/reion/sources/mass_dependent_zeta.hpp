#pragma once

#include <algorithm>
#include <cmath>

#include "reion/core/error.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// Stellar and escape fractions that are power laws of halo mass, each capped at 1, with light
/// halos quenched by exp(-M_turn / M) (Park et al. 2019).
struct MassDependentZeta {
  /// The share of a 10¹⁰ M☉ halo's baryons that is in stars, and its power of mass.
  double f_star10 = 0.05;
  double alpha_star = 0.5;
  /// The share of a 10¹⁰ M☉ halo's ionizing photons that escapes, and its power of mass.
  double f_esc10 = 0.1;
  double alpha_esc = -0.5;
  double m_turn_msun = 5e8;

  static constexpr double photons_per_stellar_baryon = 5000;

  void validate() const {
    for (const auto& [name, value] : {std::pair{"f_star10", f_star10}, {"f_esc10", f_esc10}}) {
      require(value > 0 && value <= 1, "sources.", name, " is ", value,
              ", but must be above 0 and at most 1 (a fraction, not its logarithm)");
    }
    require_between("sources.alpha_star", alpha_star, -5, 5);
    require_between("sources.alpha_esc", alpha_esc, -5, 5);
    require(m_turn_msun >= 1e4 && m_turn_msun <= 1e15, "sources.m_turn_msun is ", m_turn_msun,
            ", but must lie between 1e4 and 1e15 (solar masses, not their logarithm)");
  }

  [[nodiscard]] double zeta(double /*z*/) const {
    return photons_per_stellar_baryon * f_star10 * f_esc10;
  }

  [[nodiscard]] double weight(double mass_msun, double /*z*/) const {
    const double ln_mass = std::log(mass_msun / 1e10);
    return std::min(std::exp(alpha_star * ln_mass), 1 / f_star10) *
           std::min(std::exp(alpha_esc * ln_mass), 1 / f_esc10) *
           std::exp(-m_turn_msun / mass_msun);
  }

  [[nodiscard]] double min_mass_msun(const Cosmology& /*cosmology*/, double /*z*/) const {
    return m_turn_msun / 50;
  }
};

}  // namespace reion
