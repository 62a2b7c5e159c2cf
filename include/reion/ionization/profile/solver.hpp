#pragma once

#include <optional>
#include <span>
#include <vector>

#include "reion/cosmology/cosmology.hpp"
#include "reion/ionization/profile/gas.hpp"
#include "reion/ionization/profile/source_spectrum.hpp"

namespace reion {

/// A steady point source that turns on in uniform gas.
struct ProfileProblem {
  SourceSpectrum spectrum = SourceSpectrum::blackbody(5e4);
  /// Above 13.6 eV.
  double photons_per_s = 1e53;

  /// When the source turns on. It sets the CMB's temperature, and the ratio of comoving to proper
  /// lengths: leave it at 0 for proper radii.
  double redshift = 0;
  /// The gas expands with this universe from `redshift` on. Without one, it is static.
  std::optional<Cosmology> expansion;

  /// The gas when the source turns on. The density is proper, and helium starts neutral.
  double hydrogen_per_cm3 = 1e-3;
  double helium_per_hydrogen = reion::helium_per_hydrogen;
  double temperature_k = 100;
  double ionized_fraction = 0;

  /// ⟨n²⟩/⟨n⟩², which multiplies recombinations and their cooling.
  double clumping = 1;
  bool recombinations = true;
  bool collisional_ionization = true;
  /// Otherwise all of a photoelectron's energy becomes heat.
  bool secondary_electrons = true;
  bool isothermal = false;
  /// Heat added for each photoionization, beyond the photoelectron's own energy.
  double extra_heat_ev = 0;

  /// The gas ends this far beyond the largest sphere that the source's energy could ionize.
  double reach_mpc = 3000;
  /// Divides the widths of shells, time steps and energy groups. Cost grows nearly as its cube.
  double resolution = 1;

  void validate() const;
};

/// Counts since the source turned on. All but `escaped` and `recombinations` free an electron.
struct PhotonBudget {
  double emitted = 0;
  /// Through the outer edge of the gas.
  double escaped = 0;
  double secondary_ionizations = 0;
  double collisional_ionizations = 0;
  double recombinations = 0;
  /// Measured in the gas. It equals the balance of the others, to the solver's tolerance.
  double electrons_gained = 0;
};

/// The gas around a source at one age, as means over spherical shells. Radii are comoving.
struct Profile {
  double age_myr = 0;
  double redshift = 0;
  double helium_per_hydrogen = 0;
  /// The first shell starts at the source, and each other where the one before it ends.
  std::vector<double> outer_radius_mpc;
  /// x_HI is 1 - x_HII, and x_HeI is 1 - x_HeII - x_HeIII.
  std::vector<double> x_hii;
  std::vector<double> x_heii;
  std::vector<double> x_heiii;
  std::vector<double> temperature_k;
  PhotonBudget budget;

  /// One of the columns at a radius, linear between the middles of shells.
  [[nodiscard]] double value_at(std::span<const double> column, double radius_mpc) const;
  /// Where a column first falls below one half, going outwards; 0 if it starts below.
  [[nodiscard]] double front_mpc(std::span<const double> column) const;
  [[nodiscard]] double front_mpc() const { return front_mpc(x_hii); }

  /// Refuses columns of unequal lengths, radii that do not rise, and values out of range.
  void validate() const;
};

/// The profile at each of `ages_myr`, which must rise. It runs on the calling thread.
[[nodiscard]] std::vector<Profile> solve_profiles(const ProfileProblem& problem,
                                                  std::span<const double> ages_myr);

[[nodiscard]] Profile solve_profile(const ProfileProblem& problem, double age_myr);

}  // namespace reion
