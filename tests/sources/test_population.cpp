#include "reion/sources/constant_zeta.hpp"
#include "reion/sources/population.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Collapsed fractions match 21cmFAST") {
  const Oracle oracle = Oracle::bundled("21cmfast");
  for (const Json& entry : oracle.cases["tables"]) {
    const Cosmology cosmology = cosmology_of(entry);
    const auto table = oracle.table(entry["file"]);
    for (std::size_t row = 0; row < table.shape(0); ++row) {
      CAPTURE(entry["name"], row);
      const auto park = [&] {
        const double* p = &table(row, 0);
        return Population(park_sources({p[0], p[1], p[2], p[3], p[4]}), cosmology, p[5]);
      };
      if (entry["kind"] == "mean_fcoll_mi") {
        const ConstantZeta sources{.t_vir_min_k = std::pow(10, table(row, 0))};
        const Population population(sources, cosmology, table(row, 1));
        CHECK_THAT(population.min_mass_msun(), WithinRel(table(row, 2), 1e-5));
        CHECK_THAT(population.mean_collapsed_fraction(), WithinRel(table(row, 3), 5e-4));
      } else if (entry["kind"] == "mean_fcoll_park") {
        CHECK_THAT(park().mean_collapsed_fraction(), WithinRel(table(row, 6), 5e-4));
      } else if (entry["kind"] == "conditional_fcoll_park") {
        CHECK_THAT(park().within(table(row, 6))(table(row, 7)), WithinRel(table(row, 8), 3e-3));
      }
    }
  }
}

TEST_CASE("With constant zeta the conditional fraction is an error function") {
  const Cosmology cosmology;
  RandomStream random(1);
  for (int trial = 0; trial < 200; ++trial) {
    const double z = random.uniform(5, 16);
    const double radius = random.log_uniform(1.5, 200);
    const double density = random.uniform(-0.8, 1.6);
    const Population population(ConstantZeta{.t_vir_min_k = random.log_uniform(1e4, 1e6)},
                                cosmology, z);
    const double variance = std::pow(cosmology.sigma(population.min_mass_msun()).value, 2) -
                            std::pow(cosmology.sigma(cosmology.mass_within_msun(radius)).value, 2);
    const double expected =
        std::erfc((1.68 - density) / cosmology.growth(z) / std::sqrt(2 * variance));
    CAPTURE(z, radius, density);
    if (expected > 1e-15) CHECK_THAT(population.within(radius)(density), WithinRel(expected, 1e-3));
  }
}

TEST_CASE("Impossible sources are refused by name") {
  const Cosmology cosmology;
  CHECK_THROWS_WITH(Population(MassDependentZeta{.f_star10 = -1.3}, cosmology, 8),
                    ContainsSubstring("f_star10 is -1.3") && ContainsSubstring("logarithm"));
  CHECK_THROWS_WITH(Population(ConstantZeta{.t_vir_min_k = 4.7}, cosmology, 8),
                    ContainsSubstring("t_vir_min_k is 4.7"));
  struct Broken : ConstantZeta {
    static double weight(double mass, double /*z*/) { return std::log(1e12 / mass); }
  };
  CHECK_THROWS_WITH(Population(Broken{}, cosmology, 8), ContainsSubstring("weight is -"));
}
