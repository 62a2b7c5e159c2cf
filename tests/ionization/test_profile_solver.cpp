#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>
#include <numbers>

#include "reion/core/random.hpp"
#include "reion/ionization/profile/solver.hpp"
#include "reion/ionization/profile/summary.hpp"

using namespace reion;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

namespace {

constexpr std::array iliev_ages_myr{10.0, 30.0, 100.0, 200.0, 500.0};
constexpr std::array iliev_radii_mpc{1e-3, 3e-3, 5e-3};

void check_fronts(const std::vector<Profile>& profiles, const std::vector<double>& kpc) {
  REQUIRE(profiles.size() == kpc.size());
  for (std::size_t i = 0; i < kpc.size(); ++i) {
    CHECK_THAT(1e3 * profiles[i].front_mpc(), WithinRel(kpc[i], 0.003));
  }
}

void check_neutral_fractions(const Profile& profile, const std::array<double, 3>& x_hi) {
  for (int i = 0; i < 3; ++i) {
    CHECK_THAT(1 - profile.value_at(profile.x_hii, iliev_radii_mpc[i]), WithinRel(x_hi[i], 0.02));
  }
}

/// The sum over all nuclei of hydrogen of `value(shell)`, in static gas at redshift 0.
template <class Value>
double total(const ProfileProblem& problem, const Profile& profile, const Value& value) {
  double sum = 0;
  double inner = 0;
  for (std::size_t i = 0; i < profile.x_hii.size(); ++i) {
    const double outer = profile.outer_radius_mpc[i];
    sum += value(i) * (std::pow(outer, 3) - std::pow(inner, 3));
    inner = outer;
  }
  return sum * 4 * std::numbers::pi / 3 * std::pow(cm_per_mpc, 3) * problem.hydrogen_per_cm3;
}

}  // namespace

// The values for Iliev et al.'s (2006) two problems come from an independent, converged solver.
TEST_CASE("An isothermal HII region grows as in Iliev's test 1") {
  const auto profiles = solve_profiles({.spectrum = SourceSpectrum::monochromatic(13.6),
                                        .photons_per_s = 5e48,
                                        .helium_per_hydrogen = 0,
                                        .temperature_k = 1e4,
                                        .ionized_fraction = 1.2e-3,
                                        .collisional_ionization = false,
                                        .isothermal = true},
                                       iliev_ages_myr);
  check_fronts(profiles, {2.310, 3.255, 4.488, 5.117, 5.591});
  check_neutral_fractions(profiles.back(), {9.88e-4, 1.045e-2, 8.31e-2});
}

TEST_CASE("A blackbody ionizes and heats as in Iliev's test 2") {
  const auto profiles = solve_profiles({.spectrum = SourceSpectrum::blackbody(1e5),
                                        .photons_per_s = 5e48,
                                        .helium_per_hydrogen = 0,
                                        .secondary_electrons = false},
                                       iliev_ages_myr);
  check_fronts(profiles, {2.105, 3.057, 4.397, 5.184, 5.877});
  const Profile& last = profiles.back();
  check_neutral_fractions(last, {2.42e-3, 3.35e-2, 0.248});
  constexpr std::array kelvin{16860.0, 12860.0, 11160.0};
  for (int i = 0; i < 3; ++i) {
    CHECK_THAT(last.value_at(last.temperature_k, iliev_radii_mpc[i]), WithinRel(kelvin[i], 0.005));
  }
}

TEST_CASE("A sphere in expanding gas follows Shapiro and Giroux") {
  // A matter-dominated universe that is 563.98 Myr old.
  const double z = std::pow(2.0 / 3 * 9777.922 / 0.7 / 563.98, 2.0 / 3) - 1;
  ProfileProblem problem{.spectrum = SourceSpectrum::monochromatic(13.6),
                         .photons_per_s = 1e54,
                         .redshift = z,
                         .expansion = Cosmology({.h = 0.7, .omega_m = 1}),
                         .hydrogen_per_cm3 = 1.87e-4,
                         .helium_per_hydrogen = 0,
                         .temperature_k = 1e4,
                         .collisional_ionization = false,
                         .isothermal = true};
  const double a = 1 + z;
  check_fronts(solve_profiles(problem, std::array{50.0, 100.0, 300.0, 500.0}),
               {404.7 * a, 505.3 * a, 713.4 * a, 837.7 * a});

  // Gas that no photon reaches cools as a⁻².
  problem.isothermal = false;
  const Profile profile = solve_profile(problem, 563.98);
  CHECK_THAT(1 + profile.redshift, WithinRel(a / std::cbrt(4), 1e-3));
  CHECK_THAT(profile.temperature_k.back(), WithinRel(1e4 / std::cbrt(16), 2e-3));
}

TEST_CASE("The solver accounts for every photon") {
  RandomStream random(1);
  for (int trial = 0; trial < 24; ++trial) {
    const auto x_rays = SourceSpectrum::power_law(random.uniform(0, 3), 50, 1e4);
    const ProfileProblem problem{.spectrum = SourceSpectrum::blackbody(random.log_uniform(2e4, 2e5))
                                                 .mixed_with(x_rays, random.log_uniform(1e-4, 1)),
                                 .photons_per_s = random.log_uniform(1e46, 1e61),
                                 .hydrogen_per_cm3 = random.log_uniform(1e-5, 1e-2),
                                 .clumping = random.uniform(1, 3)};
    const double age_myr = random.log_uniform(1, 1000);
    const Profile p = solve_profile(problem, age_myr);
    CAPTURE(trial);
    CHECK_NOTHROW(p.validate());
    const PhotonBudget& b = p.budget;
    const double electrons = total(problem, p, [&](std::size_t i) {
      return p.x_hii[i] + helium_per_hydrogen * (p.x_heii[i] + 2 * p.x_heiii[i]);
    });
    CHECK_THAT(b.emitted, WithinRel(problem.photons_per_s * age_myr * seconds_per_myr, 1e-12));
    CHECK_THAT(b.electrons_gained, WithinRel(electrons, 1e-6));
    CHECK_THAT(
        electrons + b.recombinations,
        WithinRel(b.emitted - b.escaped + b.secondary_ionizations + b.collisional_ionizations,
                  5e-4));
  }
}

TEST_CASE("Helium's fronts lie where its photons run out") {
  ProfileProblem problem{.spectrum = SourceSpectrum::monochromatic(20),
                         .photons_per_s = 1e56,
                         .temperature_k = 1e4,
                         .recombinations = false,
                         .collisional_ionization = false,
                         .secondary_electrons = false,
                         .isothermal = true};
  const auto sphere_mpc = [](double share_of_photons, double electrons_per_hydrogen) {
    const double nuclei = share_of_photons * 1e57 * seconds_per_myr / electrons_per_hydrogen;
    return std::cbrt(nuclei / 1e-3 / (4 * std::numbers::pi / 3)) / cm_per_mpc;
  };
  const Profile soft = solve_profile(problem, 10);
  CHECK_THAT(soft.front_mpc(), WithinRel(sphere_mpc(1, 1), 1e-3));
  CHECK(soft.x_heii.front() == 0);

  problem.spectrum = SourceSpectrum::monochromatic(30);
  const Profile singly = solve_profile(problem, 10);
  CHECK_THAT(singly.front_mpc(), WithinRel(sphere_mpc(1, 1 + helium_per_hydrogen), 2e-3));
  CHECK_THAT(singly.front_mpc(singly.x_heii), WithinRel(singly.front_mpc(), 0.02));
  CHECK(singly.x_heiii.front() == 0);

  problem.spectrum = problem.spectrum.mixed_with(SourceSpectrum::monochromatic(60), 0.01);
  const Profile doubly = solve_profile(problem, 10);
  CHECK_THAT(doubly.front_mpc(doubly.x_heiii),
             WithinRel(sphere_mpc(0.01, helium_per_hydrogen), 0.02));
  CHECK_THAT(doubly.front_mpc(), WithinRel(sphere_mpc(0.99, 1 + helium_per_hydrogen), 2e-3));
}

TEST_CASE("A keV photoelectron shares its energy as Shull and van Steenberg found") {
  // So faint that nearly every photon is absorbed in gas ionized to less than 10⁻⁴.
  ProfileProblem problem{.spectrum = SourceSpectrum::monochromatic(1000),
                         .photons_per_s = 1e49,
                         .helium_per_hydrogen = 0,
                         .temperature_k = 1e-3,
                         .recombinations = false};
  const auto ions_and_heat_ev = [&] {
    const Profile p = solve_profile(problem, 1);
    const auto heat = [&](std::size_t i) {
      return p.x_hii[i] > 0 ? 1.5 * 8.617333e-5 * (1 + p.x_hii[i]) * (p.temperature_k[i] - 1e-3)
                            : 0;
    };
    return std::pair(p.budget.electrons_gained / p.budget.emitted,
                     total(problem, p, heat) / p.budget.emitted);
  };
  problem.reach_mpc = 300;
  const auto [ions, heat_ev] = ions_and_heat_ev();
  CHECK_THAT(ions, WithinRel(1 + 0.3751 * 972.8 / 13.6, 0.005));
  CHECK_THAT(heat_ev, WithinRel(13.6 + 0.1114 * 972.8, 0.005));

  problem.secondary_electrons = false;
  const auto [primaries, all_heat_ev] = ions_and_heat_ev();
  CHECK_THAT(primaries, WithinRel(1, 1e-3));
  CHECK_THAT(all_heat_ev, WithinRel(986.4, 0.005));
}

TEST_CASE("A bright source's bubble and tail are converged at the default resolution") {
  const auto stars = SourceSpectrum::blackbody(5e4);
  for (const auto& spectrum :
       {stars, stars.mixed_with(SourceSpectrum::power_law(1.5, 100, 1e4), 0.01)}) {
    ProfileProblem problem{.spectrum = spectrum,
                           .photons_per_s = 1e59,
                           .redshift = 8,
                           .hydrogen_per_cm3 = 1.4e-4,
                           .temperature_k = 1.5};
    const ProfileSummary coarse = summarize(solve_profile(problem, 100), 1.5);
    problem.resolution = 3;
    const ProfileSummary fine = summarize(solve_profile(problem, 100), 1.5);
    CHECK_THAT(coarse.front_mpc, WithinRel(fine.front_mpc, 2e-3));
    CHECK_THAT(coarse.ionized_temperature_k, WithinRel(fine.ionized_temperature_k, 0.01));
    CHECK_THAT(coarse.share_beyond(0.02), WithinRel(fine.share_beyond(0.02), 0.03));
    CHECK_THAT(coarse.temperature_k(0.01), WithinRel(fine.temperature_k(0.01), 0.03));
  }
}

TEST_CASE("Bad problems are refused") {
  CHECK_THROWS_WITH(solve_profile({.photons_per_s = -1}, 1), ContainsSubstring("per_s is -1"));
  CHECK_THROWS_WITH(solve_profile({.hydrogen_per_cm3 = NAN}, 1), ContainsSubstring("hydrogen"));
  CHECK_THROWS_WITH(solve_profile({.ionized_fraction = 0.9}, 1), ContainsSubstring("is 0.9"));
  CHECK_THROWS_WITH(solve_profile({.resolution = 0}, 1), ContainsSubstring("resolution is 0"));
  CHECK_THROWS_WITH(solve_profile({}, 0), ContainsSubstring("age_myr is 0"));
  CHECK_THROWS_WITH(solve_profiles({}, {}), ContainsSubstring("is empty"));
  CHECK_THROWS_WITH(solve_profiles({}, std::array{2.0, 1.0}), ContainsSubstring("1 follows 2"));
  CHECK_THROWS_WITH(solve_profile({.expansion = Cosmology()}, 1), ContainsSubstring("and today"));
  CHECK_THROWS_WITH(Profile{}.front_mpc(), ContainsSubstring("0 values"));
}
