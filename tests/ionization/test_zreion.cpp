#include "reion/ionization/ionize.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/history.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

static_assert(ReionizationTimeModel<Zreion, double> && !SnapshotModel<Zreion>);

TEMPLATE_TEST_CASE("Zreion matches the Python package", "[device]", float, double) {
  const Oracle oracle = Oracle::each("zreion");
  const Cosmology cosmology;
  Workspace workspace = device_workspace();
  for (const Json& entry : oracle.cases["cases"]) {
    CAPTURE(entry["name"]);
    const auto density = oracle.field<TestType>(entry["density"]);
    Box box{.cells = View<const TestType>(density).shape(), .length_mpc = entry["box_mpc_over_h"]};
    for (double& length : box.length_mpc) length /= cosmology.parameters().h;
    const Zreion model{.z_mean = entry["z_mean"],
                       .alpha = entry["alpha"],
                       .k0_h_per_mpc = entry["k0_h_over_mpc"],
                       .b0 = entry["b0"],
                       .smoothing_mpc_per_h = entry["r_smooth_mpc_over_h"],
                       .deconvolve_cic = entry["deconvolve_cic"]};
    Snapshot snapshot(cosmology, box, model.z_mean, density, workspace);
    auto z_re = make_field<TestType>(box.cells);
    model.reionization_redshift(snapshot, z_re);
    const bool exact = io::npy_is_double(oracle.folder / entry["output"].get<std::string>());
    CHECK(difference(z_re, oracle.field<double>(entry["output"])).max <
          tolerance<TestType>(1e-4, exact ? 1e-9 : 1e-4));

    const Milestones milestones = milestones_of<TestType>(z_re, workspace);
    CHECK_THAT(milestones.z25.value_or(0),
               WithinAbs(entry["z25"], tolerance<TestType>(1e-4, 1e-9)));
    CHECK_THAT(milestones.z50.value_or(0),
               WithinAbs(entry["z50"], tolerance<TestType>(1e-4, 1e-9)));
    CHECK_THAT(milestones.z75.value_or(0),
               WithinAbs(entry["z75"], tolerance<TestType>(1e-4, 1e-9)));
    for (std::size_t i = 0; i < entry["history_z"].size(); ++i) {
      const History history =
          history_of<TestType>(z_re, {entry["history_z"][i].get<double>()}, workspace);
      CHECK_THAT(1 - history.mean_x_hi[0],
                 WithinAbs(entry["history_x_hii"][i], tolerance<TestType>(2e-4, 1e-12)));
    }
  }
}

TEST_CASE("With no scale dependence, zreion ionizes the cells above one density") {
  const Box box = coarse_box({7, 12, 5});
  Workspace workspace(1);
  const auto density = white_noise<double>(box.cells, 1, 0.1);
  Snapshot snapshot(Cosmology{}, box, 8.5, density, workspace);
  auto x_hi = make_field<double>(box.cells);
  ionize(Zreion{.alpha = 0, .b0 = 0.5, .smoothing_mpc_per_h = 0, .deconvolve_cic = false}, snapshot,
         x_hi);
  const auto expected = field_of<double>(
      box.cells, [&](auto... cell) { return density(cell...) > 0.5 / 4.5 ? 0 : 1; });
  CHECK(difference(x_hi, expected).max == 0);
  CHECK_THROWS_WITH(ionize(Zreion{.k0_h_per_mpc = 0}, snapshot, x_hi),
                    ContainsSubstring("k0_h_per_mpc is 0"));
}
