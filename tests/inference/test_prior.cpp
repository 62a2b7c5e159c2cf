#include <set>

#include "reion/inference/prior.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;

TEST_CASE("Priors have their known quantiles", "[prior]") {
  CHECK(Prior::uniform(7, 13).quantile(0.25) == 8.5);
  CHECK_THAT(Prior::log_uniform(1e8, 1e10).quantile(0.5), WithinRel(1e9, 1e-14));
  CHECK_THAT(Prior::truncated_normal(3, 2, -100, 100).quantile(0.975),
             WithinRel(3 + 2 * 1.959963984540054, 1e-12));
  // A half normal's median is the whole one's upper quartile.
  CHECK_THAT(Prior::truncated_normal(0, 1, 0, 50).quantile(0.5),
             WithinRel(0.6744897501960817, 1e-12));
  CHECK_THAT(Prior::truncated_normal(0, 1, -50, 0).quantile(0.5),
             WithinRel(-0.6744897501960817, 1e-12));
}

TEST_CASE("A prior's density is the slope of its distribution, far out in the tails too",
          "[prior]") {
  const Prior prior = GENERATE(
      Prior::uniform(-2, 5), Prior::log_uniform(1e-3, 1), Prior::truncated_normal(1, 2, -1, 2),
      Prior::truncated_normal(0, 1, 20, 21), Prior::truncated_normal(0, 1, -21, -20));
  CAPTURE(prior.low());
  CHECK_THAT(prior.quantile(0), WithinRel(prior.low(), 1e-12));
  CHECK_THAT(prior.quantile(1), WithinRel(prior.high(), 1e-12));
  RandomStream random(3);
  for (int i = 0; i < 50; ++i) {
    const double share = random.uniform(0.01, 0.99);
    const double width = prior.quantile(share + 1e-5) - prior.quantile(share - 1e-5);
    CHECK_THAT(std::exp(prior.log_density(prior.quantile(share))), WithinRel(2e-5 / width, 1e-5));
  }
  for (const double outside : {prior.low() - 1e-9, prior.high() + 1e-9, std::nan("")})
    CHECK(prior.log_density(outside) == -HUGE_VAL);
}

TEST_CASE("Impossible priors are refused", "[prior]") {
  CHECK_THROWS_WITH(Prior::uniform(2, 1), ContainsSubstring("lower one first"));
  CHECK_THROWS_WITH(Prior::uniform(0, HUGE_VAL), ContainsSubstring("finite"));
  CHECK_THROWS_WITH(Prior::log_uniform(-3, 0), ContainsSubstring("not its logarithm"));
  CHECK_THROWS_WITH(Prior::truncated_normal(0, 0, -1, 1), ContainsSubstring("sigma is 0"));
  CHECK_THROWS_WITH(Prior::truncated_normal(0, 1, 50, 60), ContainsSubstring("hold none"));
  CHECK_THROWS_WITH(Prior::uniform(0, 1).quantile(1.5), ContainsSubstring("1.5"));
  CHECK_THROWS_WITH(sobol_point(2, -1, 1), ContainsSubstring("starts at point 0"));
}

TEST_CASE("Without their flips, Sobol's points are the known ones", "[prior]") {
  const std::vector<std::array<unsigned, 3>> eighths{{0, 0, 0}, {4, 4, 4}, {6, 2, 2}, {2, 6, 6},
                                                     {3, 3, 5}, {7, 7, 1}, {5, 1, 7}, {1, 5, 3}};
  const std::vector<double> flips = sobol_point(3, 0, 9);
  for (Index index = 0; index < 8; ++index) {
    const std::vector<double> point = sobol_point(3, index, 9);
    for (int axis = 0; axis < 3; ++axis) {
      CHECK((static_cast<unsigned>(8 * point[axis]) ^ static_cast<unsigned>(8 * flips[axis])) ==
            eighths[index][axis]);
    }
  }
  CHECK(flips != sobol_point(3, 0, 10));
  CHECK(flips != sobol_point(3, 0, 9, 1));
}

TEST_CASE("64 of Sobol's points fill each of 64 intervals on every axis", "[prior]") {
  const std::uint64_t seed = GENERATE(1, 2, 3);
  std::array<std::set<int>, 7> filled;
  for (Index index = 0; index < 64; ++index) {
    const std::vector<double> point = sobol_point(7, index, seed);
    for (int axis = 0; axis < 7; ++axis) filled[axis].insert(static_cast<int>(64 * point[axis]));
  }
  for (const std::set<int>& intervals : filled) {
    CHECK(intervals.size() == 64);
    CHECK(*intervals.rbegin() == 63);
  }
}
