#include <catch2/generators/catch_generators_range.hpp>

#include "hardening/models.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/statistics/cylindrical_spectrum.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/mean_free_path.hpp"

using namespace reion;
using namespace reion::test;

namespace {

const Box brick{{48, 64, 90}, {150, 220, 290}};

/// Every stage after the density, with the box's axes in the order `axes`. Fields are turned back.
struct Stages {
  Field<double> x_hi = make_field<double>(brick.cells);
  Field<double> gradient = x_hi;
  Field<double> moved = x_hi;
  std::vector<double> power;
  std::vector<std::vector<double>> cylindrical;
  std::vector<Index> groups;
  double mean_r_mpc = 0;

  Stages(const Configuration& c, const Field<double>& density, const std::array<int, 3>& axes) {
    Workspace workspace(2);
    const Box box = brick.permuted(axes);
    const int sight = static_cast<int>(std::ranges::find(axes, 2) - axes.begin());
    const auto turned = [&](Field<double>& field) { return View<double>(field).permuted(axes); };
    Snapshot<double> snapshot(c.cosmology, box, 7.5, View<const double>(density).permuted(axes),
                              workspace);
    ionize(c.model.in_precision<double>(), snapshot, turned(x_hi));
    brightness_temperature(snapshot, turned(x_hi), turned(gradient), {.line_of_sight = sight});
    brightness_temperature(snapshot, turned(x_hi), turned(moved),
                           {RedshiftSpace::cell_moving, sight});
    const WavenumberBins bins{{0.05, 0.11, 0.23, 0.47, 0.97}};
    power = power_spectrum(turned(moved), box, bins, workspace, {Taper::hann, sight}).power;
    cylindrical =
        cylindrical_spectrum(turned(moved), box, {bins, bins}, workspace, {.line_of_sight = sight})
            .power;
    const Region ionized(turned(x_hi), box, {.side = Side::at_or_below}, workspace);
    groups = friends_of_friends(ionized, {}, workspace).cells;
    mean_r_mpc = mean_free_path(ionized, {.rays = 400'000}, workspace).mean_r_mpc;
  }
};

}  // namespace

TEST_CASE("A 48×64×90 box goes through every stage", "[slow]") {
  const ModelCase model = GENERATE(from_range(model_cases()));
  Json json = model.configuration(brick);
  json["lightcone"] = {{"z_min", 7}, {"z_max", 9}, {"step", 1.1}};
  json["redshift_space"] = "cell_moving";
  const Configuration c(json);
  Workspace workspace(2);
  auto cone = std::get<1>(simulate<float>(c, workspace));
  CHECK(cone.box.cell_mpc(0) == brick.cell_mpc(0));
  CHECK_THAT(cone.box.cell_mpc(2), WithinRel(brick.cell_mpc(2), 1e-12));
  observe_lightcone(cone.brightness_mk, cone.box, cone.geometry.slice_redshift,
                    c.telescope.telescope, c.cosmology, {}, workspace);
  CHECK_THAT(size_of(cone.brightness_mk).mean, WithinAbs(0, 1e-3));
  const auto bins = WavenumberBins::logarithmic(cone.box, 4);
  CHECK(std::ranges::min(power_spectrum(cone.brightness_mk, cone.box, bins, workspace).power) > 0);
}

TEST_CASE("Permuting the axes with the line of sight permutes every result", "[slow]") {
  const Configuration c(
      {{"model", Json::parse(GENERATE("{}", R"({"flagging": "full_sphere"})",
                                      R"({"filter": "top_hat"})", R"({"kind": "zreion"})"))}});
  Workspace workspace(2);
  const auto density = density_from_seed<double>(brick, 1, 7.5, workspace);
  const Stages plain(c, density, {0, 1, 2});
  for (const std::array<int, 3>& axes : {std::array{2, 0, 1}, {0, 2, 1}, {1, 0, 2}}) {
    const Stages other(c, density, axes);
    CHECK(difference(other.x_hi, plain.x_hi).max < 1e-9);
    CHECK(difference(other.gradient, plain.gradient).max < 1e-7);
    CHECK(difference(other.moved, plain.moved).max < 1e-7);
    for (std::size_t i = 0; i < plain.power.size(); ++i) {
      CHECK_THAT(other.power[i], WithinRel(plain.power[i], 1e-8));
      CHECK_THAT(other.cylindrical[i][1], WithinRel(plain.cylindrical[i][1], 1e-8));
    }
    CHECK(other.groups == plain.groups);
    // Rays are random.
    CHECK_THAT(other.mean_r_mpc, WithinRel(plain.mean_r_mpc, 0.01));
  }
}

TEST_CASE("Radiative transfer favours no axis", "[slow]") {
  // Its sources take their turns in the order of the cells, which moves a few flags.
  const Configuration c(
      R"({"model": {"kind": "radiative_transfer", "sources": {"kind": "constant"}}})"_json);
  Workspace workspace(2);
  const auto density = density_from_seed<double>(brick, 1, 7.5, workspace);
  const Stages plain(c, density, {0, 1, 2});
  const Stages other(c, density, {2, 0, 1});
  const Difference change = difference(other.x_hi, plain.x_hi);
  CAPTURE(change.rms, change.flags, change.mean);
  CHECK(std::abs(change.mean) < 1e-3);
  CHECK(change.flags < 0.02);
  for (std::size_t i = 0; i < plain.power.size(); ++i)
    CHECK_THAT(other.power[i], WithinRel(plain.power[i], 0.03));
}

TEST_CASE("Two values of h scale every result as its units say") {
  const auto at = [](double h, const Json& model) {
    // The same box in Mpc/h.
    return Configuration({{"cosmology", {{"h", h}}},
                          {"box", {{"cells", 12}, {"length_mpc", 50 / h}}},
                          {"model", model}});
  };
  Workspace workspace(1);
  const auto density = white_noise<double>({12, 12, 12}, 1, 0.2);
  const auto run = [&](const Configuration& c) {
    return ionize_density<double>(c.model.in_precision<double>(), c.cosmology, c.box, density,
                                  c.coeval_options(), workspace);
  };

  // zreion's parameters are all in h units, and the brightness goes as Ω_b h² / √(Ω_m h²).
  const Configuration low = at(0.5, {{"kind", "zreion"}});
  const Configuration high = at(1, {{"kind", "zreion"}});
  const auto [first, second] = std::pair(run(low), run(high));
  CHECK(difference(*first.reionization_redshift, *second.reionization_redshift).max < 1e-10);
  CHECK_THAT(size_of(second.brightness_mk).mean,
             WithinRel(2 * size_of(first.brightness_mk).mean, 1e-6));
  // Radiation, whose density is fixed in physical units, moves distances by under 0.2%.
  CHECK_THAT(low.cosmology.comoving_distance_mpc(8),
             WithinRel(2 * high.cosmology.comoving_distance_mpc(8), 5e-3));
  CHECK_THAT(low.cosmology.mass_within_msun(8 / 0.5),
             WithinRel(2 * high.cosmology.mass_within_msun(8), 1e-12));
  for (const Configuration* c : {&low, &high}) {
    const double h = c->cosmology.parameters().h;
    CHECK_THAT(c->cosmology.sigma(c->cosmology.mass_within_msun(8 / h)).value,
               WithinRel(0.8102, 1e-3));
  }

  // A box of fixed size in Mpc/h holds atoms in proportion to 1/h, which one halo ionizes.
  const auto ionized = [&](double h) {
    const Configuration c = at(h, R"({"kind": "radiative_transfer", "recombinations": false,
        "sources": {"kind": "power_law", "photons_per_s_at_1e10_msun": 3e55}})"_json);
    const std::array halo{Halo{1e10, {10, 10, 10}}};
    return 1 - ionize_density<double>(c.model.in_precision<double>(), c.cosmology, c.box,
                                      uniform_field<double>(c.box.cells, 0), {}, workspace,
                                      {.halos = Halos(c.box, halo)})
                   .mean_x_hi;
  };
  CHECK_THAT(ionized(1), WithinRel(2 * ionized(0.5), 1e-6));
}
