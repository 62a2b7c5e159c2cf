#include "demo/priors.hpp"
#include "ionization/collapse_fit.hpp"
#include "ionization/paint_spheres.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::demo;
using namespace reion::test;

static_assert(SlabModel<ExcursionSet<ConstantZeta>, double> && SnapshotModel<ExcursionSet<>>);

TEMPLATE_TEST_CASE("The excursion set matches 21cmFAST on its own densities", "[device]", float,
                   double) {
  const Oracle oracle = Oracle::each("21cmfast");
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["ionization"]) {
    const auto density = oracle.field<TestType>(entry["density"]);
    Snapshot snapshot(cosmology_of(entry), box_of(entry), entry["redshift"], density, workspace);
    auto x_hi = make_field<TestType>(snapshot.box().cells);
    const double mean = ionize(model_of<TestType>(entry), snapshot, x_hi);
    const Difference error = difference(x_hi, oracle.field<double>(entry["x_hi"]));
    CAPTURE(entry["name"]);
    CHECK(error.flags < 1e-3);
    CHECK(error.rms < 0.025);
    CHECK_THAT(mean, WithinAbs(entry["mean_x_hi"], 5e-4));
  }
}

TEMPLATE_TEST_CASE("A uniform box is ionized by exactly its photons", "[device]", float, double) {
  const Box box = coarse_box(GENERATE(Shape{8, 8, 8}, Shape{7, 11, 13}, Shape{1, 5, 40}));
  const ExcursionSet<> model{.flagging = GENERATE(Flagging::central_voxel, Flagging::full_sphere)};
  Workspace workspace = device_workspace();
  const auto density = uniform_field<TestType>(box.cells, 0);
  auto x_hi = make_field<TestType>(box.cells);
  const auto check_at = [&](double z, double expected) {
    Snapshot snapshot(Cosmology{}, box, z, density, workspace);
    ionize(model, snapshot, x_hi);
    CHECK(difference(x_hi, uniform_field<double>(box.cells, expected)).max < 1e-5);
  };
  check_at(8, 1 - model.photons_per_baryon(Cosmology{}, 8));
  check_at(5, 0);
  check_at(30, 1 - 2e-4);
}

TEST_CASE("The ladder of radii is 21cmFAST's") {
  const auto radii = filter_radii_mpc(Box::cube(256, 1000), 15);
  REQUIRE(radii.size() == 20);
  CHECK(radii[0] == 15);
  CHECK_THAT(radii[1], WithinAbs(14.82, 0.005));
  CHECK_THAT(radii[18], WithinAbs(2.932, 0.0005));
  CHECK_THAT(radii[19], WithinAbs(2.423, 0.0005));
  CHECK(filter_radii_mpc(Box::cube(256, 1000), 1).size() == 1);
  CHECK_THAT(filter_radii_mpc(Box::cube(32, 10), 15).front(), WithinAbs(6.2035, 1e-4));
}

TEST_CASE("The polynomial follows the collapsed fraction wherever it matters") {
  const Cosmology cosmology;
  RandomStream random(4);
  for (int trial = 0; trial < 300; ++trial) {
    const double z = random.uniform(5, 16);
    const Population population = trial % 2 == 0
                                      ? Population(draw_mass_dependent(random), cosmology, z)
                                      : Population(draw_constant(random), cosmology, z);
    const double radius = random.log_uniform(1.5, 50);
    const auto exact = population.within(radius);
    const auto fit = fit_collapse<float>(population, radius);
    double worst = 0;
    for (int step = 0; step < 60; ++step) {
      const double density = random.uniform(-1, 1.8);
      const double expected = exact(density) / population.mean_collapsed_fraction();
      const double found =
          CollapseFit<float>::relative_fraction(fit.root(static_cast<float>(density)));
      // A region with twenty times the photons that it needs is ionized whatever the error.
      const bool saturated = expected * population.photons_per_baryon() > 20;
      if (expected > 1e-4 && population.photons_per_baryon() > 1e-3) {
        worst = std::max(worst, std::abs(found / expected - 1) / (saturated ? 10 : 1));
      }
    }
    CAPTURE(trial, z, radius);
    CHECK(worst < 1e-3);
  }
}

TEST_CASE("Painted spheres are the union of balls, on any cells") {
  const Box box = GENERATE(Box::cube(14, 21), Box{{9, 16, 5}, {18, 20, 15}});
  const std::vector radii{9.0, 4.5, 3.1, 0.9};
  Workspace workspace(2);
  RandomStream random(6);
  std::vector<Mark> memory(box.size());
  for (int centre = 0; centre < 12; ++centre) {
    memory[random.below(box.size())] = static_cast<Mark>(centre == 0 ? 4 : 1 + random.below(3));
  }
  const View<Mark> marks(memory.data(), box.cells);
  std::vector<Mark> expected(box.size());
  for_each_cell(box.cells, [&](auto... centre) {
    if (marks(centre...) == 0) return;
    for_each_cell(box.cells, [&](auto... cell) {
      double distance2 = 0;
      for (int axis = 0; axis < 3; ++axis) {
        const Index apart = box.frequency(
            axis, wrap(Shape{cell...}[axis] - Shape{centre...}[axis], box.cells[axis]));
        distance2 += std::pow(static_cast<double>(apart) * box.cell_mpc(axis), 2);
      }
      if (distance2 < std::pow(radii[4 - marks(centre...)], 2))
        View(expected.data(), box.cells)(cell...) = 1;
    });
  });
  paint_spheres(marks, {box, radii}, workspace);
  CHECK(memory == expected);
}

TEST_CASE("A slab with the box's own calibration is that part of the box", "[device]") {
  // The last box has cells under 1 Mpc, so its last rung is filtered too.
  const Box box = GENERATE(coarse_box({31, 12, 10}), Box::cube(20, 16));
  const ExcursionSet<ConstantZeta> model{
      .flagging = GENERATE(Flagging::central_voxel, Flagging::full_sphere),
      .filter = GENERATE(Smoothing::sharp_k, Smoothing::top_hat)};
  Workspace workspace = device_workspace();
  const auto density = density_from_seed<float>(box, 2, 9, workspace);
  Snapshot snapshot(Cosmology{}, box, 9, density, workspace);
  auto whole = make_field<float>(box.cells);
  const Calibration calibration = model.ionize(snapshot, whole);
  auto slab = make_field<float>({6, box.cells[1], box.cells[2]});
  auto expected = slab;
  copy_planes<float>(whole, 17, expected, workspace);
  REQUIRE(size_of(whole).flags > 0.1);
  REQUIRE(size_of(whole).flags < 0.99);
  for (const Calibration& given : {calibration, Calibration{}}) {
    model.ionize_planes(snapshot, given, 17, slab);
    CHECK(difference(slab, expected).max < 1e-5);
  }
}

TEST_CASE("More photons, larger radii and whole spheres each ionize more") {
  const Box box = coarse_box({16, 18, 15});
  Workspace workspace(2);
  const auto density = density_from_seed<float>(box, GENERATE(1, 2, 3), 8, workspace);
  Snapshot snapshot(Cosmology{}, box, 8, density, workspace);
  auto base = make_field<float>(box.cells);
  auto more = base;
  const double mean = ionize(ExcursionSet<ConstantZeta>{.max_radius_mpc = 2.6}, snapshot, base);
  for (const ExcursionSet<ConstantZeta>& model :
       {ExcursionSet<ConstantZeta>{.sources = {.efficiency = 35}, .max_radius_mpc = 2.6},
        ExcursionSet<ConstantZeta>{},
        ExcursionSet<ConstantZeta>{.flagging = Flagging::full_sphere}}) {
    CHECK(ionize(model, snapshot, more) < mean);
    CHECK(std::ranges::equal(more, base, std::less_equal{}));
  }
}

TEST_CASE("Cells too light to hold a halo are never partly ionized", "[device]") {
  const Box box = Box::cube(24, 24);
  Workspace workspace = device_workspace();
  const auto density = density_from_seed<float>(box, 1, 6, workspace);
  Snapshot snapshot(Cosmology{}, box, 6, density, workspace);
  auto x_hi = make_field<float>(box.cells);
  const double mean = ionize(ExcursionSet<ConstantZeta>{.sources = {250, 1e6}}, snapshot, x_hi);
  CHECK((mean > 0.5 && mean < 1));
  CHECK(std::ranges::all_of(x_hi, [](float x) { return x == 0 || x == 1; }));
}

TEST_CASE("Fortran-ordered fields give the same bits as C-ordered ones", "[device]") {
  const Box box = coarse_box({10, 13, 8});
  Workspace workspace = device_workspace();
  const auto density = density_from_seed<float>(box, 3, 8, workspace);
  std::vector<float> memory(2 * box.size());
  const auto input = View<float>::fortran(memory.data(), box.cells);
  const auto output = View<float>::fortran(memory.data() + box.size(), box.cells);
  copy<float>(density, input, workspace);
  Snapshot by_columns(Cosmology{}, box, 8, input, workspace);
  Snapshot by_rows(Cosmology{}, box, 8, density, workspace);
  auto expected = make_field<float>(box.cells);
  ionize(ExcursionSet<>{}, by_rows, expected);
  ionize(ExcursionSet<>{}, by_columns, output);
  CHECK(difference(output, expected).max == 0);
}
