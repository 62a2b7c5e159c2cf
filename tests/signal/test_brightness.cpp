#include "reion/ionization/excursion_set.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/signal/coeval.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEMPLATE_TEST_CASE("Brightness matches 21cmFAST, from the density or from its velocity", "[device]",
                   float, double) {
  const Oracle oracle = Oracle::each("21cmfast");
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["ionization"]) {
    if (!entry.contains("tb")) continue;
    const auto density = oracle.field<TestType>(entry["density"]);
    const auto x_hi = oracle.field<TestType>(entry["x_hi"]);
    const auto expected = oracle.field<double>(entry["tb"]);
    Snapshot snapshot(cosmology_of(entry), box_of(entry), entry["redshift"], density, workspace);
    auto brightness = x_hi;
    brightness_temperature(snapshot, brightness, brightness);
    CHECK(difference(brightness, expected).max < 5e-3);
    brightness_temperature(snapshot, x_hi, {oracle.field<TestType>(entry["velocity"])}, brightness);
    CHECK(difference(brightness, expected).max < 5e-3);
  }
}

TEST_CASE("A wave along the line of sight is boosted as Kaiser says, and one across it is not",
          "[device]") {
  const Box box = coarse_box({9, 8, 15});
  const Cosmology cosmology;
  const double mean = neutral_brightness_mk(cosmology, 9);
  const double rate = cosmology.growth_rate_per_s(9) / cosmology.hubble_per_s(9);
  Workspace workspace = device_workspace();
  const auto check = [&](const Shape& mode, const BrightnessOptions& options, double boost) {
    const auto density = plane_wave<double>(box.cells, mode, 0.1);
    Snapshot snapshot(cosmology, box, 9, density, workspace);
    auto brightness = make_field<double>(box.cells);
    brightness_temperature(snapshot, uniform_field<double>(box.cells, 0.5), brightness, options);
    const auto expected = field_of<double>(box.cells, [&](auto... cell) {
      return mean * 0.5 * (1 + density(cell...)) / (1 - boost * density(cell...));
    });
    CHECK(difference(brightness, expected).max < 1e-11);
  };
  check({0, 0, 2}, {}, rate);
  check({2, 1, 0}, {}, 0);
  check({2, 0, 0}, {.line_of_sight = 0}, rate);
  check({0, 0, 2}, {.redshift_space = RedshiftSpace::none}, 0);
}

TEST_CASE("Cells of a linear field that fall below -1 are empty, not negative") {
  const Box box = coarse_box({9, 8, 15});
  Workspace workspace(1);
  const auto density = white_noise<float>(box.cells, 1, 0.6);
  REQUIRE(std::ranges::min(density) < -1);
  const auto coeval =
      ionize_density<float>(ExcursionSet<>{}, Cosmology{}, box, density, {}, workspace);
  for (std::size_t i = 0; i < density.size(); ++i) {
    REQUIRE((coeval.brightness_mk.flat(i) > 0) ==
            (density.flat(i) > -1 && coeval.neutral_fraction.flat(i) > 0));
    REQUIRE(coeval.brightness_mk.flat(i) >= 0);
  }
}

TEST_CASE("A velocity in km/s is refused") {
  const Box box = Box::cube(4, 10);
  Workspace workspace(1);
  auto field = uniform_field<float>(box.cells, 0);
  Snapshot snapshot(Cosmology{}, box, 9, field, workspace);
  auto brightness = field;
  CHECK_THROWS_WITH(
      brightness_temperature(snapshot, field, {white_noise<float>(box.cells, 1, 100)}, brightness),
      ContainsSubstring("Mpc/s"));
}
