#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <cmath>

#include "reion/core/random.hpp"
#include "reion/ionization/profile/library.hpp"

using namespace reion;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

namespace {

SourceSpectrum stars() { return SourceSpectrum::blackbody(5e4); }
SourceSpectrum quasar() { return SourceSpectrum::power_law(1.5, 13.6, 1e4); }

void check_sensible(const ProfileSummary& summary, double z) {
  CHECK((summary.front_mpc > 0 && std::isfinite(summary.front_mpc)));
  CHECK((summary.ionized_temperature_k > 500 && summary.ionized_temperature_k < 1e7));
  CHECK(summary.temperature_k(0) == unheated_temperature_k(z));
  CHECK(summary.share_beyond(0) <= 1);
  CHECK(summary.share_beyond(1e4) == 0);
  bool monotonic = true;
  for (int i = 0; i < 100; ++i) {
    const double high = std::pow(0.8, i);
    monotonic = monotonic && summary.temperature_k(0.8 * high) <= summary.temperature_k(high) &&
                summary.share_beyond(1e4 * high) <= summary.share_beyond(0.8e4 * high);
  }
  CHECK(monotonic);
}

}  // namespace

TEST_CASE("Interpolated summaries match directly solved ones") {
  RandomStream random(2);
  for (const auto& spectrum : {stars(), quasar()}) {
    const ProfileLibrary library(spectrum, Cosmology());
    for (int trial = 0; trial < 5; ++trial) {
      const ProfileKey key{random.log_uniform(1e48, 1e61), random.log_uniform(0.5, 4),
                           random.uniform(5, 20), random.log_uniform(1, 1000)};
      CAPTURE(key.photons_per_s, key.density, key.redshift, key.age_myr);
      const ProfileSummary found = library.at(key);
      const ProfileSummary direct = summarize(solve_profile(library.problem(key), key.age_myr),
                                              unheated_temperature_k(key.redshift));
      CHECK_THAT(found.front_mpc, WithinRel(direct.front_mpc, 0.03));
      CHECK_THAT(found.ionized_temperature_k, WithinRel(direct.ionized_temperature_k, 0.08));
      CHECK_THAT(found.temperature_k(0.01), WithinRel(direct.temperature_k(0.01), 0.08));
      if (spectrum == quasar()) {
        CHECK_THAT(found.share_beyond(1), WithinRel(direct.share_beyond(1), 0.08));
      }
    }
  }
}

TEST_CASE("Stars leave no tail at any luminosity, and a power law a broad, warm one") {
  const ProfileLibrary soft(stars(), Cosmology());
  const ProfileLibrary hard(quasar(), Cosmology());
  for (int decade = 48; decade <= 61; ++decade) {
    const ProfileKey key{.photons_per_s = std::pow(10, decade), .redshift = 8, .age_myr = 100};
    CAPTURE(decade);
    CHECK(soft.at(key).share_beyond(0.5) < 2e-5);
    CHECK(hard.at(key).share_beyond(10) > 0.02);
  }
  const auto node = ProfileLibrary::nearest_node({1e54, 1, 7, 100});
  const auto far_out_k = [&](const ProfileLibrary& library) {
    const Profile& profile = library.profile(node);
    return profile.value_at(profile.temperature_k, profile.front_mpc() + 2);
  };
  CHECK_THAT(far_out_k(soft), WithinRel(unheated_temperature_k(7), 0.01));
  CHECK(far_out_k(hard) > 30 * unheated_temperature_k(7));
}

TEST_CASE("A faint source's tail is the penetrating share of its spectrum") {
  const ProfileLibrary library(quasar(), Cosmology(), {.recombinations = false});
  const ProfileSummary summary = library.at({1e48, 1, 7, 1});
  const double column_per_mpc = hydrogen_per_cm3(library.cosmology(), 7) * cm_per_mpc / 8;
  const auto between = [&](double from, double to) {
    return penetrating_share(quasar(), from * column_per_mpc) -
           penetrating_share(quasar(), to * column_per_mpc);
  };
  CHECK_THAT((summary.share_beyond(1) - summary.share_beyond(10)) /
                 (summary.share_beyond(10) - summary.share_beyond(1000)),
             WithinRel(between(1, 10) / between(10, 1000), 0.05));
}

TEST_CASE("Extreme keys and spectra give sensible summaries", "[slow]") {
  for (const auto& spectrum : {SourceSpectrum::monochromatic(13.6), stars(), quasar(),
                               SourceSpectrum::power_law(0, 1e3, 1e4)}) {
    const ProfileLibrary library(spectrum, Cosmology());
    for (const double photons_per_s : {1e48, 1e61}) {
      for (const double z : {5, 35}) {
        for (const double age_myr : {1, 1000}) {
          CAPTURE(spectrum.mean_energy_ev(), photons_per_s, z, age_myr);
          check_sensible(library.at({photons_per_s, 1, z, age_myr}), z);
        }
      }
    }
  }
}

TEST_CASE("Beyond the lattice, a front scales as a sharp one") {
  const ProfileLibrary library(stars(), Cosmology());
  CHECK_THAT(library.at({1e75, 1, 7, 100}).front_mpc,
             WithinRel(1e3 * library.at({1e66, 1, 7, 100}).front_mpc, 1e-9));
  check_sensible(library.at({1e10, 1e-6, 200, 1e-6}), 200);
}

TEST_CASE("Nodes are solved once, when needed, and in any order") {
  const ProfileLibrary lazy(stars(), Cosmology());
  CHECK(lazy.solved_nodes().empty());
  const ProfileSummary on_node = ProfileLibrary(lazy).at({1e54, 1, 7, 100});
  REQUIRE(lazy.solved_nodes() == std::vector<ProfileLibrary::Node>{{36, 0, 9, 0}});
  CHECK_THAT(on_node.front_mpc, WithinRel(lazy.profile({36, 0, 9, 0}).front_mpc(), 1e-12));

  const Workspace workspace(3);
  const ProfileLibrary filled(stars(), Cosmology());
  filled.fill({1e52, 1, 7, 100}, {1e55, 1, 8, 100}, workspace);
  CHECK(filled.solved_nodes().size() == 8);
  const auto key = [](Index i) { return ProfileKey{1e52 * std::pow(2, i), 1, 7.5, 100}; };
  std::array<ProfileSummary, 10> raced;
  workspace.parallel_for(10, [&](Index i, int) { raced[i] = lazy.at(key(i)); });
  for (Index i = 0; i < 10; ++i) {
    CHECK(filled.at(key(i)).front_mpc == raced[i].front_mpc);
    CHECK(filled.at(key(i)).log_shares == raced[i].log_shares);
  }
  CHECK(filled.solved_nodes().size() == 8);
}

TEST_CASE("Clumping shrinks a bubble, and a threshold line still warms it") {
  const auto at = [](const ProfileLibraryOptions& options) {
    return ProfileLibrary(SourceSpectrum::monochromatic(13.6), Cosmology(), options)
        .at({1e54, 1, 7, 10});
  };
  CHECK(at({.recombinations = false}).front_mpc > at({}).front_mpc);
  const ProfileSummary clumpy = at({.clumping = 100});
  const double recombinations = 100 * case_b_recombination_cm3_per_s(clumpy.ionized_temperature_k) *
                                hydrogen_per_cm3(Cosmology(), 7) * 10 * seconds_per_myr;
  CHECK_THAT(clumpy.front_mpc / at({.recombinations = false}).front_mpc,
             WithinRel(std::cbrt(-std::expm1(-recombinations) / recombinations), 0.01));
  CHECK_THAT(at({}).ionized_temperature_k, WithinRel(1e4, 0.05));
  CHECK(at({.min_heat_ev = 0}).ionized_temperature_k < 10);
}

TEST_CASE("Bad keys and options are refused") {
  const ProfileLibrary library(stars(), Cosmology());
  CHECK_THROWS_WITH(library.at({0, 1, 7, 100}), ContainsSubstring("photons_per_s is 0"));
  CHECK_THROWS_WITH(library.at({1e54, NAN, 7, 100}), ContainsSubstring("density"));
  CHECK_THROWS_WITH(library.at({1e54, 1, -1, 100}), ContainsSubstring("redshift is -1"));
  CHECK_THROWS_WITH(library.at({1e54, 1, 7, -5}), ContainsSubstring("age_myr is -5"));
  CHECK_THROWS_WITH(library.profile({0, 0, 0, 0}), ContainsSubstring("luminosity index is 0"));
  CHECK_THROWS_WITH(ProfileLibrary(stars(), Cosmology(), {.clumping = 0}),
                    ContainsSubstring("clumping is 0"));
  CHECK_THROWS_WITH(ProfileSummary{}.share_beyond(-1), ContainsSubstring("distance_mpc is -1"));
  CHECK_THROWS_WITH(ProfileSummary{}.temperature_k(2), ContainsSubstring("fraction is 2"));
}
