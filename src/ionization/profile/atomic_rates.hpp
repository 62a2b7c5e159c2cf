#pragma once

/// Cross-sections and rate coefficients of hydrogen and helium.

#include <array>

namespace reion::profile {

/// The absorbers, in the order of every `PerAbsorber`.
inline constexpr int hi = 0;
inline constexpr int hei = 1;
inline constexpr int heii = 2;
inline constexpr int absorbers = 3;
using PerAbsorber = std::array<double, absorbers>;

inline constexpr PerAbsorber threshold_ev{13.6, 24.59, 54.42};
inline constexpr double erg_per_ev = 1.602176634e-12;
inline constexpr double boltzmann_ev_per_k = 8.617333262e-5;

/// Verner et al. (1996), and zero below each threshold.
[[nodiscard]] PerAbsorber cross_sections_cm2(double energy_ev);

/// Coefficients of collisions with electrons (Hui & Gnedin 1997), in cm³/s and eV cm³/s.
/// A recombination is listed under the absorber that it makes.
struct CollisionRates {
  PerAbsorber recombination;
  PerAbsorber ionization;
  PerAbsorber recombination_cooling;
  /// By ionization and excitation of the absorber.
  PerAbsorber impact_cooling;
  /// d `impact_cooling` / d ln T.
  PerAbsorber impact_cooling_slope;
  /// For an ion of unit charge.
  double free_free_cooling;
};

/// From a table over 1 to 10⁹ K, and constant beyond it, except that cooling vanishes with T.
[[nodiscard]] CollisionRates collision_rates(double temperature_k);

/// What becomes of the energy of fast electrons (Shull & van Steenberg 1985).
struct SecondaryYields {
  double heat_share;
  /// Ionizations per eV, divided by the neutral fraction.
  double hi_per_ev;
  double hei_per_ev;
};

/// The fits start at an ionized fraction of 10⁻⁴, and are held constant below it.
[[nodiscard]] SecondaryYields secondary_yields(double ionized_fraction);

/// The part of a photoelectron's energy that the yields apply to. They are fits for keV electrons;
/// sending the first 13.6 eV to heat keeps a slow electron from ionizing.
[[nodiscard]] constexpr double fast_energy_ev(double electron_ev) {
  return electron_ev > threshold_ev[hi] ? electron_ev - threshold_ev[hi] : 0;
}

}  // namespace reion::profile
