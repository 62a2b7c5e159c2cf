#include "reion/cosmology/mass_function.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("The background, power and sigma match 21cmFAST and astropy") {
  const Oracle oracle = Oracle::bundled("21cmfast");
  for (const Json& entry : oracle.cases["tables"]) {
    const Cosmology cosmology = cosmology_of(entry);
    const auto table = oracle.table(entry["file"]);
    for (std::size_t row = 0; row < table.shape(0); ++row) {
      const double x = table(row, 0);
      CAPTURE(entry["name"], x);
      if (entry["kind"] == "background") {
        CHECK_THAT(cosmology.hubble_per_s(x), WithinRel(table(row, 1), 1e-6));
        CHECK_THAT(cosmology.growth(x), WithinRel(table(row, 2), 1e-6));
        CHECK_THAT(cosmology.growth_rate_per_s(x) * cosmology.growth(x),
                   WithinRel(table(row, 3), 1e-3));
        CHECK_THAT(cosmology.comoving_distance_mpc(x), WithinRel(table(row, 5), 1e-4));
        CHECK_THAT(cosmology.age_gyr(x), WithinRel(table(row, 6), 2e-3));
      } else if (entry["kind"] == "power") {
        CHECK_THAT(cosmology.linear_power_mpc3(x), WithinRel(table(row, 1), 1e-4));
      } else if (entry["kind"] == "sigma") {
        const Sigma sigma = cosmology.sigma(x);
        CHECK_THAT(cosmology.mass_within_msun(table(row, 1)), WithinRel(x, 1e-5));
        CHECK_THAT(sigma.value, WithinRel(table(row, 2), 1e-4));
        CHECK_THAT(2 * sigma.value * sigma.value * sigma.dln_dln_mass / x,
                   WithinRel(table(row, 3), 1e-4));
      }
    }
  }
}

TEST_CASE("Redshift and distance invert each other, and the growth rate is D's derivative") {
  const Cosmology cosmology;
  for (const double z : {0.0, 0.01, 1.0, 6.0, 14.746, 100.0}) {
    CHECK_THAT(cosmology.redshift_at_distance(cosmology.comoving_distance_mpc(z)),
               WithinAbs(z, 1e-9));
    const double h = 1e-5;
    const double slope = std::log(cosmology.growth(z - h) / cosmology.growth(z + h)) / (2 * h);
    const double dz_dt =
        (1 + z) * 3.2407e-18 * 0.6766 * std::sqrt(0.30964 * std::pow(1 + z, 3) + 0.69036);
    CHECK_THAT(cosmology.growth_rate_per_s(z), WithinRel(slope * dz_dt, 1e-6));
  }
}

TEST_CASE("A user's power table is followed, continued, and rescaled only on request") {
  const Cosmology built_in;
  PowerTable table;
  for (int i = 0; i <= 60; ++i) {
    table.k_per_mpc.push_back(1e-3 * std::pow(10, i / 15.0));
    table.power_mpc3.push_back(4 * built_in.linear_power_mpc3(table.k_per_mpc.back()));
  }
  const Cosmology as_given({}, table);
  CHECK_THAT(as_given.parameters().sigma_8, WithinRel(2 * 0.8102, 1e-9));
  CHECK_THAT(as_given.sigma(1e7).value, WithinRel(2 * built_in.sigma(1e7).value, 1e-9));
  table.rescale_to_sigma_8 = true;
  CHECK_THAT(Cosmology({}, table).linear_power_mpc3(0.123),
             WithinRel(built_in.linear_power_mpc3(0.123), 1e-9));

  table.rescale_to_sigma_8 = false;
  table.power_mpc3[30] *= 1.5;
  CHECK_THAT(Cosmology({}, table).linear_power_mpc3(0.1), WithinRel(table.power_mpc3[30], 1e-9));
  std::swap(table.k_per_mpc[3], table.k_per_mpc[4]);
  CHECK_THROWS_WITH(Cosmology({}, table), ContainsSubstring("must rise"));
}

TEST_CASE("The Press-Schechter mass function integrates to its error function") {
  const Cosmology cosmology;
  const double step = 0.01;
  double collapsed = 0;
  for (int i = 0; i < 2000; ++i) {
    const double mass = 1e8 * std::exp((i + 0.5) * step);
    collapsed += mass * halos_per_mpc3_per_ln_mass(cosmology, mass, 7, PressSchechter{}) * step;
  }
  const double nu = 1.68 / (cosmology.growth(7) * cosmology.sigma(1e8).value);
  CHECK_THAT(collapsed / cosmology.mean_density_msun_per_mpc3(),
             WithinRel(std::erfc(nu / std::numbers::sqrt2), 1e-4));
}

TEST_CASE("Impossible cosmologies are refused by name") {
  CHECK_THROWS_WITH(Cosmology({.h = 67.66}), ContainsSubstring("cosmology.h is 67.66"));
  CHECK_THROWS_WITH(Cosmology({.omega_b = 0.5}), ContainsSubstring("cosmology.omega_b is 0.5"));
  CHECK_THROWS_WITH(Cosmology({.sigma_8 = std::nan("")}), ContainsSubstring("sigma_8 is nan"));
}
