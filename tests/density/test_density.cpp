#include "reion/density/velocity.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

namespace {

/// The default recipe as it is defined: 27 particles per cell, each deposited cloud-in-cell.
Field<double> deposit_by_hand(const InitialConditions<double>& initial, double z) {
  const Box& box = initial.box();
  const double start = initial.cosmology().growth(300);
  const double now = initial.cosmology().growth(z);
  auto density = uniform_field<double>(box.cells, -1);
  for_each_cell(box.cells, [&](Index i, Index j, Index k) {
    for_each_cell({3, 3, 3}, [&](auto... point) {
      std::array<double, 3> at{};
      for (int axis = 0; axis < 3; ++axis) {
        const double shift =
            (now - start) * initial.displacement_mpc(1, axis)(i, j, k) +
            3.0 / 7 * (now * now - start * start) * initial.displacement_mpc(2, axis)(i, j, k);
        at[axis] = static_cast<double>(Shape{i, j, k}[axis]) +
                   static_cast<double>(Shape{point...}[axis] - 1) / 3 + shift / box.cell_mpc(axis);
      }
      for_each_cell({2, 2, 2}, [&](auto... corner) {
        double mass = (1 + start * initial.linear_density()(i, j, k)) / 27;
        Shape cell{corner...};
        for (int axis = 0; axis < 3; ++axis) {
          cell[axis] += static_cast<Index>(std::floor(at[axis]));
          mass *= 1 - std::abs(at[axis] - static_cast<double>(cell[axis]));
          cell[axis] = wrap(cell[axis], box.cells[axis]);
        }
        density(cell[0], cell[1], cell[2]) += mass;
      });
    });
  });
  return density;
}

}  // namespace

TEMPLATE_TEST_CASE("Displacements, densities and velocities match 21cmFAST's fine grid", "[device]",
                   float, double) {
  const Oracle oracle = Oracle::reference("21cmfast");
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["perturbation"]) {
    const Box box = box_of(entry);
    const InitialConditions<TestType> initial(cosmology_of(entry), box,
                                              oracle.field<TestType>(entry["hires_density"]),
                                              workspace, {.refinement = 3});
    for (const int order : {1, 2}) {
      const auto psi = oracle.table(entry[join("psi", order)]);
      for (int axis = 0; axis < 3; ++axis) {
        auto found = make_field<TestType>(box.cells);
        copy<TestType>(initial.displacement_mpc(order, axis), found, workspace);
        CHECK(difference(found, View(&psi(axis, 0, 0, 0), box.cells)).max < 1e-4);
      }
    }
    auto density = make_field<TestType>(box.cells);
    perturb(initial, entry["redshift"], density, workspace);
    CHECK(difference(density, oracle.field<double>(entry["density"])).max < 1e-5);

    Snapshot snapshot(initial.cosmology(), box, entry["redshift"], density, workspace);
    auto velocity = make_field<TestType>(box.cells);
    velocity_mpc_per_s(snapshot, 2, velocity);
    const auto expected = oracle.field<double>(entry["velocity"]);
    CHECK(difference(velocity, expected).max < 1e-3 * size_of(expected).rms);
  }
}

TEST_CASE("The deposit equals a plain sum over particles, however far they move") {
  const Shape cells = GENERATE(Shape{9, 10, 37}, Shape{35, 7, 3}, Shape{2, 1, 13});
  const double cell_mpc = GENERATE(4.0, 0.2);
  Box box{.cells = cells};
  for (int axis = 0; axis < 3; ++axis)
    box.length_mpc[axis] = (cell_mpc + 0.1 * axis) * static_cast<double>(cells[axis]);
  Workspace workspace(3);
  const InitialConditions<double> initial(Cosmology{}, box, 5, workspace);
  auto density = make_field<double>(cells);
  perturb(initial, 5, density, workspace);
  CHECK(difference(density, deposit_by_hand(initial, 5)).max < 1e-12);
  CHECK(std::abs(size_of(density).mean) < 1e-13);
}

TEST_CASE("A plane wave is displaced as Zel'dovich says, with no second order") {
  const Box box{.cells = {6, 20, 9}, .length_mpc = {24, 80, 36}};
  Workspace workspace(1);
  const InitialConditions<double> initial(Cosmology{}, box,
                                          plane_wave<double>(box.cells, {0, 2, 0}, 1), workspace);
  const double k = 2 * box.fundamental_per_mpc(1);
  const auto expected = plane_wave<double>(
      box.cells, {0, 2, 0}, top_hat_window(k * box.cell_radius_mpc()) / k, std::numbers::pi / 2);
  CHECK(difference(initial.displacement_mpc(1, 1), expected).max < 1e-9);
  CHECK(size_of(initial.displacement_mpc(1, 0)).max < 1e-12);
  CHECK(initial.largest_displacement_mpc(2) < 1e-12);
}

TEST_CASE("A seeded field has the linear power spectrum") {
  const Box box{.cells = GENERATE(Shape{48, 48, 48}, Shape{45, 37, 58}, Shape{128, 128, 2}),
                .length_mpc = {200, 170, 240}};
  Workspace workspace;
  // A white spectrum, so that a bin's mean is known whatever modes it holds.
  PowerTable white;
  for (int i = 0; i <= 400; ++i) {
    white.k_per_mpc.push_back(0.01 * std::pow(10, i / 150.0));
    white.power_mpc3.push_back(100);
  }
  const InitialConditions<float> initial(Cosmology({}, white), box, 3, workspace, {.order = 1});
  const auto spectrum =
      power_spectrum(initial.linear_density(), box, WavenumberBins::linear(box, 6), workspace);
  for (std::size_t bin = 0; bin < spectrum.power.size(); ++bin) {
    CHECK_THAT(spectrum.power[bin],
               WithinRel(100, 4 * std::sqrt(2 / static_cast<double>(spectrum.modes[bin]))));
  }
}

TEST_CASE("One seed is one universe, in both precisions and at every resolution") {
  Workspace workspace;
  const Box box = Box::cube(16, 100);
  CHECK(difference(density_from_seed<float>(box, 9, 7, workspace),
                   density_from_seed<double>(box, 9, 7, workspace))
            .max < 1e-5);
  CHECK(difference(density_from_seed<float>(box, 9, 7, workspace),
                   density_from_seed<float>(box, 10, 7, workspace))
            .rms > 0.1);

  const auto large_scale_power = [&](Index cells) {
    const InitialConditions<double> initial(Cosmology{}, Box::cube(cells, 100), 9, workspace);
    return power_spectrum(initial.linear_density(), initial.box(), {{0.05, 0.3}}, workspace)
        .power[0];
  };
  CHECK_THAT(large_scale_power(16), WithinRel(large_scale_power(27), 1e-9));
}

TEST_CASE("Impossible initial conditions and densities are refused by name") {
  Workspace workspace(1);
  const Box box = Box::cube(8, 30);
  const Cosmology cosmology;
  CHECK_THROWS_WITH(InitialConditions<float>(cosmology, Box::cube(40000, 1000), 1, workspace),
                    ContainsSubstring("40000x40000x40000") && ContainsSubstring("GB of memory"));
  CHECK_THROWS_WITH(InitialConditions<float>(cosmology, box, 1, workspace, {.order = 3}),
                    ContainsSubstring("order is 3"));
  auto field = white_noise<float>(box.cells, 1, 1e6);
  CHECK_THROWS_WITH(
      perturb(InitialConditions<float>(cosmology, box, field, workspace), 8, field, workspace),
      ContainsSubstring("too strong"));
  field = uniform_field<float>(box.cells, 1);
  CHECK_THROWS_WITH(Snapshot(cosmology, box, 8, field, workspace),
                    ContainsSubstring("overdensity"));
  CHECK_THROWS_WITH(Snapshot(cosmology, Box::cube(9, 30), 8, field, workspace),
                    ContainsSubstring("8x8x8"));
}
