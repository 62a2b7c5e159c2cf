#pragma once

#include <cmath>
#include <concepts>

#include "reion/core/error.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// Gives the rate of ionizing photons that escape from one halo. A law may also have a member
/// `m_min_msun`, below which halos are dark. Without one, or if it is 0, every halo of a catalogue
/// shines, and halos are sampled from 10⁹ M☉ up.
template <class L>
concept HaloLaw = requires(const L& law, const Cosmology& cosmology, double mass_msun, double z) {
  { law.photons_per_s(mass_msun, cosmology, z) } -> std::convertible_to<double>;
};

namespace detail {
inline void require_minimum_mass(double m_min_msun) {
  require(m_min_msun == 0 || (m_min_msun >= 1e4 && m_min_msun <= 1e15), "sources.m_min_msun is ",
          m_min_msun, ", but must be 0 or lie between 1e4 and 1e15 (solar masses, not their ",
          "logarithm)");
}
}  // namespace detail

/// Ṅ = A (M / 10¹⁰ M☉)^α. For α < 0 the lightest halos decide the result.
struct PowerLawHalos {
  double photons_per_s_at_1e10_msun = 1e53;
  double alpha = 1;
  double m_min_msun = 0;

  void validate() const {
    const double rate = photons_per_s_at_1e10_msun;
    require(rate == 0 || (rate >= 1e3 && rate <= 1e70), "sources.photons_per_s_at_1e10_msun is ",
            rate, ", but must be 0 or lie between 1e3 and 1e70 (a rate, not its logarithm)");
    require_between("sources.alpha", alpha, -5, 5);
    detail::require_minimum_mass(m_min_msun);
  }

  [[nodiscard]] double photons_per_s(double mass_msun, const Cosmology& /*cosmology*/,
                                     double /*z*/) const {
    return photons_per_s_at_1e10_msun * std::pow(mass_msun / 1e10, alpha);
  }
};

/// GRIZZLY's stars (Ghara et al. 2015): a fixed share of a halo's baryons, shining ζ times as
/// brightly as a standard population.
struct StellarHalos {
  double zeta = 1;
  double m_min_msun = 1e9;
  double f_star = 0.02;

  static constexpr double photons_per_s_per_stellar_msun = 2.85e45;

  void validate() const {
    require_between("sources.zeta", zeta, 0, 1e9);
    detail::require_minimum_mass(m_min_msun);
    require_between("sources.f_star", f_star, 0, 1);
  }

  [[nodiscard]] double photons_per_s(double mass_msun, const Cosmology& cosmology,
                                     double /*z*/) const {
    const CosmologyParameters& p = cosmology.parameters();
    return zeta * photons_per_s_per_stellar_msun * f_star * p.omega_b / p.omega_m * mass_msun;
  }
};

}  // namespace reion
