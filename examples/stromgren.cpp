// Grows an HII region around one source, and looks another up in a library of profiles.

#include <array>
#include <iostream>

#include "reion/ionization/profile/library.hpp"
#include "reion/ionization/profile/solver.hpp"

int main() {
  // Test 2 of Iliev et al. (2006). At the default redshift of 0, radii are proper.
  const reion::ProfileProblem problem{.spectrum = reion::SourceSpectrum::blackbody(1e5),
                                      .photons_per_s = 5e48,
                                      .hydrogen_per_cm3 = 1e-3,
                                      .helium_per_hydrogen = 0,
                                      .temperature_k = 100,
                                      .secondary_electrons = false};
  for (const auto& profile : reion::solve_profiles(problem, std::array{10.0, 100.0, 500.0})) {
    std::cout << profile.age_myr << " Myr: front at " << 1e3 * profile.front_mpc() << " kpc, "
              << profile.value_at(profile.temperature_k, 1e-3) << " K at 1 kpc\n";
  }

  const auto stars = reion::SourceSpectrum::blackbody(5e4);
  const auto x_rays = reion::SourceSpectrum::power_law(1.5, 100, 1e4);
  const reion::ProfileLibrary library(stars.mixed_with(x_rays, 0.01), reion::Cosmology());
  const auto bubble = library.at({.photons_per_s = 1e54, .redshift = 8, .age_myr = 100});

  std::cout << "a galaxy at z = 8: front at " << bubble.front_mpc << " Mpc, "
            << bubble.ionized_temperature_k << " K inside\n"
            << "share of its ions over 10 Mpc beyond: " << bubble.share_beyond(10)
            << "\ngas ionized to 0.1% is at " << bubble.temperature_k(1e-3) << " K\n";
}
