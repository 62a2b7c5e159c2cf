#include "reion/ionization/zreion.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

TEMPLATE_TEST_CASE("Cell moving matches its definition and tools21cm, along any axis", "", float,
                   double) {
  const Oracle oracle = Oracle::reference("statistics");
  const Json& cases = oracle.cases["cases"];
  const Json& entry =
      *std::ranges::find(cases, "rsd", [](const Json& c) { return c["name"].get<std::string>(); });
  const Cosmology cosmology({.h = 0.7, .omega_m = 0.27, .omega_b = 0.044});
  const double z = entry["redshift"];
  // The case has its own H(z), and only v/H matters.
  const double rescale =
      cosmology.hubble_per_s(z) * 3.0856775814913673e19 / entry["hubble_km_s_mpc"].get<double>();
  auto velocity = oracle.field<TestType>(entry["velocity"]);
  for (TestType& v : velocity) v *= static_cast<TestType>(rescale);
  const auto field = oracle.field<TestType>(entry["field"]);

  const auto [axes, axis] =
      GENERATE(std::pair{std::array{0, 1, 2}, 2}, std::pair{std::array{0, 2, 1}, 1},
               std::pair{std::array{2, 1, 0}, 0});
  const auto turned = [order = axes](auto& array) {
    return View<std::remove_reference_t<decltype(*array.data())>>(array).permuted(order);
  };
  Workspace workspace(2);
  auto moved = field;
  move_cells(RealSpace(turned(field)), {turned(velocity), VelocityUnit::km_per_s, axis},
             Box{{16, 16, 64}, {48, 48, 192}}.permuted(axes), cosmology, {&z, 1}, turned(moved),
             workspace);
  CHECK(difference(moved, oracle.field<double>(entry["exact_cell_moving"])).max < 1e-3);
  CHECK_THAT(difference(moved, oracle.field<double>(entry["output"])).rms,
             WithinRel(entry["rms_difference_from_exact_cell_moving_mK"], 1e-3));
}

TEST_CASE("Every line keeps its sum, however the faces cross, in boxes and lightcones") {
  const Box box = coarse_box({5, 4, 37});
  const double km_per_s = GENERATE(0.0, 100.0, 2000.0);
  std::vector redshifts{9.0};
  if (GENERATE(false, true)) {
    while (redshifts.size() < 37) redshifts.push_back(redshifts.back() + 0.015);
  }
  Workspace workspace(3);
  const auto field = white_noise<double>(box.cells, 1);
  auto moved = field;
  move_cells(RealSpace(moved),
             {white_noise<double>(box.cells, 2, km_per_s), VelocityUnit::km_per_s}, box,
             Cosmology{}, redshifts, moved, workspace);
  for_each_cell({5, 4, 1}, [&](Index i, Index j, Index) {
    CHECK_THAT(
        difference(View(&moved(i, j, 0), {1, 1, 37}), View(&field(i, j, 0), {1, 1, 37})).mean,
        WithinAbs(0, 1e-14));
  });
  CHECK((difference(moved, field).max == 0) == (km_per_s == 0));
}

TEST_CASE("A uniform velocity shifts a box by v (1 + z) / H") {
  const Box box = coarse_box({2, 3, 16});
  const Cosmology cosmology;
  const double z = 7;
  Workspace workspace(1);
  const auto field = white_noise<double>(box.cells, 1);
  auto moved = field;
  const auto velocity =
      uniform_field<double>(box.cells, 2.25 * box.cell_mpc(2) * cosmology.hubble_per_s(z));
  move_cells(RealSpace(field), {velocity}, box, cosmology, {&z, 1}, moved, workspace);
  const auto expected = field_of<double>(box.cells, [&](Index i, Index j, Index k) {
    return 0.75 * field(i, j, wrap(k - 2, 16)) + 0.25 * field(i, j, wrap(k - 3, 16));
  });
  CHECK(difference(moved, expected).max < 1e-12);
  CHECK_THROWS_WITH(move_cells(RealSpace(field), {velocity, VelocityUnit::km_per_s}, box, cosmology,
                               {&z, 1}, moved, workspace),
                    ContainsSubstring("another unit"));
  CHECK_THROWS_WITH(move_cells(RealSpace(field), {velocity}, box, cosmology, std::vector{7.0, 8.0},
                               moved, workspace),
                    ContainsSubstring("16 slices"));
}

TEST_CASE("Neutral gas gains the Kaiser factor of 28/15") {
  const Box box = Box::cube(64, 1000);
  const Cosmology cosmology;
  Workspace workspace;
  // Every mode has the same small amplitude, so only the grid's directions are averaged.
  auto density = uniform_field<double>(box.cells, 0);
  density(0, 0, 0) = 0.01;
  Snapshot snapshot(cosmology, box, 12, density, workspace);
  const auto power_with = [&](RedshiftSpace redshift_space) {
    auto brightness = uniform_field<double>(box.cells, 1);
    brightness_temperature(snapshot, brightness, brightness, {.redshift_space = redshift_space});
    return power_spectrum(brightness, box, {{0.001, 0.025}}, workspace).power[0];
  };
  const double real_space = power_with(RedshiftSpace::none);
  CHECK_THAT(power_with(RedshiftSpace::cell_moving) / real_space, WithinRel(28.0 / 15, 0.015));
  CHECK_THAT(power_with(RedshiftSpace::velocity_gradient) / real_space,
             WithinRel(28.0 / 15, 0.015));
}

TEST_CASE("In a lightcone, moving the cells and the velocity gradient are alternatives") {
  Workspace workspace(2);
  const InitialConditions<float> initial(Cosmology{}, Box::cube(24, 300), 1, workspace);
  const auto power_with = [&](RedshiftSpace redshift_space) {
    const auto cone =
        simulate_lightcone(Zreion{.z_mean = 2}, initial,
                           {.z_min = 11, .z_max = 16, .redshift_space = redshift_space}, workspace);
    CHECK(cone.redshift_space == redshift_space);
    return power_spectrum(cone.brightness_mk, cone.box, {{0.04, 0.07}}, workspace,
                          {.taper = Taper::hann})
        .power[0];
  };
  const double moved = power_with(RedshiftSpace::cell_moving);
  CHECK_THAT(moved, WithinRel(power_with(RedshiftSpace::velocity_gradient), 0.08));
  CHECK(moved > 1.5 * power_with(RedshiftSpace::none));
}
