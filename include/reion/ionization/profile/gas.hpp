#pragma once

/// Primordial gas, and the units that radiative transfer converts between.

namespace reion {

class Cosmology;

inline constexpr double hydrogen_mass_fraction = 0.752;
/// By number.
inline constexpr double helium_per_hydrogen =
    (1 - hydrogen_mass_fraction) / (4 * hydrogen_mass_fraction);
inline constexpr double seconds_per_myr = 3.15576e13;
inline constexpr double cm_per_mpc = 3.0856775814913673e24;

/// The proper number density of hydrogen nuclei, at mean density.
[[nodiscard]] double hydrogen_per_cm3(const Cosmology& cosmology, double z);

/// Of HII (Hui & Gnedin 1997): 2.59e-13 at 10⁴ K.
[[nodiscard]] double case_b_recombination_cm3_per_s(double temperature_k);

[[nodiscard]] constexpr double cmb_temperature_k(double z) { return 2.7255 * (1 + z); }

/// Of gas that has cooled adiabatically since it left the CMB's temperature at z = 150.
[[nodiscard]] constexpr double unheated_temperature_k(double z) {
  return 2.73 * (1 + z) * (1 + z) / 151;
}

}  // namespace reion
