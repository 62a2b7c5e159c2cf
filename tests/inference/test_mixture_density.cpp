#include <numbers>

#include "reion/inference/density.hpp"
#include "support/fields.hpp"

using namespace reion;
using namespace reion::test;
using Doubles = std::vector<double>;

namespace {

/// Rows near a curved surface, 0.05 thick, with the last column in other units.
Doubles curved_sheet(Index count, std::uint64_t seed) {
  RandomStream random(seed);
  Doubles rows;
  for (Index k = 0; k < count; ++k) {
    const double a = random.normal();
    const double b = random.normal();
    rows.insert(rows.end(), {a, b, 0.3 * a * a + 0.05 * random.normal(),
                             1e6 + 1000 * (0.3 * a * b + 0.05 * random.normal())});
  }
  return rows;
}

double mean_log_density(const GaussianMixtureDensity& density, std::span<const double> rows) {
  double sum = 0;
  for (std::size_t k = 0; k < rows.size(); k += 4) sum += density.log_density(rows.subspan(k, 4));
  return 4 * sum / static_cast<double>(rows.size());
}

}  // namespace

TEST_CASE("A mixture has its hand-computed density, and its draws are fitted back") {
  const GaussianMixtureDensity mixture({{.weight = 1, .mean = {1, 2}, .covariance = {4, 2, 2, 10}},
                                        {.weight = 3, .mean = {9, 9}, .covariance = {1, 0, 0, 1}}});
  const double expected =
      (0.25 * std::exp(-2.5) / 6 + 0.75 * std::exp(-18)) / (2 * std::numbers::pi);
  CHECK_THAT(mixture.log_density(Doubles{3, 9}), WithinRel(std::log(expected), 1e-13));
  CHECK_THAT(mixture.log_density(Doubles{1, 3e4 + 2}), WithinRel(-5e7, 1e-6));
  CHECK(std::isnan(mixture.log_density(Doubles{NAN, 0})));

  RandomStream random(1);
  Doubles rows;
  for (int k = 0; k < 8000; ++k) std::ranges::copy(mixture.draw(random), std::back_inserter(rows));
  const auto fitted = GaussianMixtureDensity::fit(rows, 2, 2);
  const auto light =
      std::ranges::min(fitted.components(), {}, &GaussianMixtureDensity::Component::weight);
  CHECK_THAT(light.weight, WithinAbs(0.25, 0.02));
  CHECK_THAT(light.mean[1], WithinAbs(2, 0.3));
  CHECK_THAT(light.covariance[1], WithinAbs(2, 0.6));
  CHECK_THAT(light.covariance[3], WithinAbs(10, 1.3));
}

TEST_CASE("A fitted mixture follows a curved sheet, repeats itself and survives JSON") {
  const Doubles rows = curved_sheet(3000, 1);
  const Doubles unseen = curved_sheet(3000, 2);
  const auto density = GaussianMixtureDensity::fit(rows, 4, 20);
  const double best = -2 * std::log(2 * std::numbers::pi * std::numbers::e) - std::log(0.05 * 50);
  // One Gaussian falls 4 short of the true density.
  CHECK(mean_log_density(density, unseen) > best - 0.5);
  CHECK(mean_log_density(density, unseen) < best);
  CHECK(GaussianMixtureDensity::fit(rows, 4, 20).to_json() == density.to_json());
  const auto loaded = GaussianMixtureDensity::from_json(Json::parse(density.to_json().dump()));
  CHECK(mean_log_density(loaded, unseen) == mean_log_density(density, unseen));
}

TEST_CASE("A mixture takes repeated and collinear rows, and refuses what has no density") {
  using Density = GaussianMixtureDensity;
  Doubles rows;
  for (int k = 0; k < 30; ++k) rows.insert(rows.end(), {1.0 * (k % 3), 2.0 * (k % 3)});
  const auto density = Density::fit(rows, 2, 5);
  CHECK(std::isfinite(density.log_density(Doubles{1, 2})));
  CHECK_THROWS_WITH(density.log_density(Doubles{1}), ContainsSubstring("1 coordinates"));
  CHECK_THROWS_WITH(Density::fit(rows, 2, 11), ContainsSubstring("at most 10"));
  CHECK_THROWS_WITH(Density::fit(Doubles(9, 0.1), 1, 1), ContainsSubstring("always 0.1"));
  CHECK_THROWS_WITH(Density::from_json(Json::array()), ContainsSubstring("not a Gaussian mixture"));
  Json json = density.to_json();
  json["components"][1]["covariance"][0] = -1;
  CHECK_THROWS_WITH(Density::from_json(json), ContainsSubstring("component 1 is not positive"));
  json["version"] = 2;
  CHECK_THROWS_WITH(Density::from_json(json), ContainsSubstring("version 2"));
}
