#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <vector>

#include "ionization/profile/atomic_rates.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/ionization/profile/gas.hpp"
#include "reion/ionization/profile/source_spectrum.hpp"

using namespace reion;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

TEST_CASE("Primordial gas has its known density, cross-sections and rates") {
  const Cosmology cosmology({.h = 0.7, .omega_m = 0.27, .omega_b = 0.044});
  CHECK_THAT(hydrogen_per_cm3(cosmology, 9), WithinRel(1.82e-4, 2e-3));
  CHECK_THAT(helium_per_hydrogen, WithinRel(0.0824, 1e-3));
  CHECK_THAT(case_b_recombination_cm3_per_s(1e4), WithinRel(2.59e-13, 2e-3));
  CHECK_THAT(unheated_temperature_k(150), WithinRel(cmb_temperature_k(150), 2e-3));
  CHECK_THAT(profile::cross_sections_cm2(13.6)[profile::hi], WithinRel(6.346e-18, 1e-3));
  CHECK_THAT(profile::cross_sections_cm2(24.59)[profile::hei], WithinRel(7.42e-18, 5e-3));
  CHECK_THAT(profile::cross_sections_cm2(54.42)[profile::heii], WithinRel(6.346e-18 / 4, 5e-3));
  CHECK(profile::cross_sections_cm2(24.5)[profile::hei] == 0);
  CHECK_THAT(profile::collision_rates(1e4).recombination[profile::hi], WithinRel(2.59e-13, 2e-3));
}

TEST_CASE("Spectra have their analytic mean energies") {
  CHECK(SourceSpectrum::monochromatic(20).mean_energy_ev() == 20);
  // Photons fall as E⁻³ from a to b, and so average 2 a b / (a + b).
  CHECK_THAT(SourceSpectrum::power_law(2, 100, 900).mean_energy_ev(), WithinRel(180, 1e-6));
  CHECK_THAT(SourceSpectrum::power_law(2, 1, 900).mean_energy_ev(),
             WithinRel(2 * 13.6 * 900 / 913.6, 1e-6));
  // So hot that nearly all photons ionize: 2.701 kT.
  CHECK_THAT(SourceSpectrum::blackbody(1e7).mean_energy_ev(), WithinRel(2.701 * 861.73, 1e-3));

  const std::vector<double> energies{100, 300, 900};
  CHECK_THAT(SourceSpectrum::table(energies, std::vector{729.0, 27.0, 1.0}).mean_energy_ev(),
             WithinRel(180, 1e-6));
  const std::vector<double> spike{14, 50, 50.001, 50.002, 900};
  CHECK_THAT(SourceSpectrum::table(spike, std::vector{0.0, 0.0, 1.0, 0.0, 0.0}).mean_energy_ev(),
             WithinRel(50.001, 1e-9));
}

TEST_CASE("A mixture shares its photons between its parts") {
  const auto stars = SourceSpectrum::blackbody(5e4);
  const auto line = SourceSpectrum::monochromatic(1000);
  CHECK_THAT(stars.mixed_with(line, 0.1).mean_energy_ev(),
             WithinRel(0.9 * stars.mean_energy_ev() + 100, 1e-12));
  CHECK(stars.mixed_with(line, 0) == SourceSpectrum::blackbody(5e4));
  CHECK(stars.mixed_with(line, 1) == line);
  CHECK(stars != line);
}

TEST_CASE("The penetrating share matches a fine integral far into the Wien tail") {
  const auto stars = SourceSpectrum::blackbody(5e4);
  CHECK(penetrating_share(stars, 0) == 1);
  CHECK_THAT(penetrating_share(SourceSpectrum::monochromatic(13.6), 1 / 6.346e-18),
             WithinRel(std::exp(-1.0), 1e-3));
  // Half a comoving Mpc at z = 8 is 2.4e19 per cm².
  for (const double column : {1e18, 2.4e19, 1e20}) {
    double all = 0;
    double beyond = 0;
    for (int i = 0; i < 20000; ++i) {
      const double e = 13.605 + 0.01 * i;
      const auto sigma = profile::cross_sections_cm2(e);
      const double helium = helium_per_hydrogen * sigma[profile::hei];
      const double total = sigma[profile::hi] + helium;
      const double fast_ev =
          (sigma[profile::hi] * std::max(0.0, e - 27.2) + helium * std::max(0.0, e - 38.19)) /
          total;
      const double ions = e * e / std::expm1(e / 4.30867) * (1 + 0.02978 * fast_ev);
      all += ions;
      beyond += ions * std::exp(-total * column);
    }
    CHECK_THAT(penetrating_share(stars, column), WithinRel(beyond / all, 0.02));
  }
  CHECK(penetrating_share(stars, 2.4e19) < 1e-4);
}

TEST_CASE("Bad spectra are refused") {
  using S = SourceSpectrum;
  const std::vector<double> ones{1, 1};
  CHECK_THROWS_WITH(S::monochromatic(10), ContainsSubstring("energy_ev is 10"));
  CHECK_THROWS_WITH(S::blackbody(NAN), ContainsSubstring("temperature_k"));
  CHECK_THROWS_WITH(S::power_law(1, 100, 50), ContainsSubstring("max_ev is 50"));
  CHECK_THROWS_WITH(S::power_law(1, 1, 10), ContainsSubstring("no photons"));
  CHECK_THROWS_WITH(S::table(std::vector{30.0, 20.0}, ones), ContainsSubstring("must rise"));
  CHECK_THROWS_WITH(S::table(std::vector{30.0}, ones), ContainsSubstring("1 energies and 2"));
  CHECK_THROWS_WITH(S::table(std::vector{20.0, 30.0}, std::vector{1.0, -1.0}),
                    ContainsSubstring("photons_per_ev is -1"));
  CHECK_THROWS_WITH(S::blackbody(5e4).mixed_with(S::blackbody(1e5), 2), ContainsSubstring("is 2"));
  CHECK_THROWS_WITH(penetrating_share(S::blackbody(5e4), -1), ContainsSubstring("is -1"));
}
