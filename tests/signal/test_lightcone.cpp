#include <numeric>
#include <thread>

#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "support/device.hpp"
#include "support/fields.hpp"
#include "support/oracle.hpp"

using namespace reion;
using namespace reion::test;

namespace {

/// A user's model that treats the axes differently: the first half along axis 0 is ionized.
struct HalfBox {
  double value = 1;

  void ionize(Snapshot<float>& snapshot, View<float> x_hi) const {
    for_each_cell(snapshot.box().cells, [&](Index i, Index j, Index k) {
      x_hi(i, j, k) = 2 * i < snapshot.box().cells[0] ? 0 : static_cast<float>(value);
    });
  }
};

template <Real T>
AnyModel<T> built_in_model() {
  return std::array<AnyModel<T>, 3>{
      ExcursionSet<>{},
      ExcursionSet<>{.flagging = Flagging::full_sphere, .filter = Smoothing::top_hat},
      Zreion{}}[GENERATE(0, 1, 2)];
}

}  // namespace

TEST_CASE("A lightcone from 21cmFAST's initial conditions matches its lightcone",
          "[device][slow]") {
  const Oracle oracle = Oracle::reference("21cmfast");
  const Json& entry = oracle.cases["lightcones"][0];
  Workspace workspace = device_workspace();
  const InitialConditions<float> initial(cosmology_of(entry), box_of(entry),
                                         oracle.field<float>(entry["hires_density"]), workspace,
                                         {.refinement = 3});
  const bool whole_boxes = GENERATE(true, false);
  const auto cone =
      simulate_lightcone(model_of<float>(entry), initial, {.whole_boxes = whole_boxes}, workspace);
  const Difference error = difference(cone.brightness_mk, oracle.field<float>(entry["tb"]));
  CHECK(error.rms < 0.3);
  CHECK(error.flags < 1e-3);
  const auto slices = oracle.table(entry["slices"]);
  for (Index slice = 0; slice < cone.geometry.slices(); ++slice) {
    CHECK_THAT(cone.geometry.slice_redshift[slice], WithinAbs(slices(slice, 1), 2e-3));
  }
  const auto nodes = oracle.table(entry["nodes"]);
  REQUIRE(cone.history.redshift.size() == nodes.shape(0));
  for (std::size_t row = 0; row < nodes.shape(0) && whole_boxes; ++row) {
    const auto node = std::ranges::lower_bound(cone.history.redshift, nodes(row, 0) - 1e-4) -
                      cone.history.redshift.begin();
    CHECK_THAT(cone.history.mean_x_hi.at(node), WithinAbs(nodes(row, 2), 5e-4));
  }
}

TEST_CASE("The geometry is 21cmFAST's, and every slice's weights add to one") {
  const Cosmology cosmology;
  const LightconeGeometry standard(cosmology, Box{}, 6, 16, 1.02);
  CHECK(standard.nodes() == 46);
  CHECK(standard.slices() == 551);
  CHECK_THAT(standard.slice_redshift[511], WithinAbs(14.746, 1e-3));

  RandomStream random(GENERATE(1, 2, 3, 4));
  // The second ends on a node, so its last slice lies beyond every node.
  for (const LightconeGeometry& geometry :
       {LightconeGeometry(cosmology, Box::cube(8, random.log_uniform(8, 2000)),
                          random.uniform(5, 8), random.uniform(8.1, 20),
                          1 + random.log_uniform(0.003, 0.5)),
        LightconeGeometry(cosmology, Box::cube(8, 100), 7, 15, 2)}) {
    std::vector<double> total(geometry.slices());
    for (Index node = 0; node < geometry.nodes(); ++node) {
      const auto share = geometry.share_of(node);
      for (Index n = 0; n < std::ssize(share.weights); ++n)
        total.at(share.first_slice + n) += share.weights[n];
    }
    CHECK_THAT(std::ranges::min(total), WithinAbs(1, 1e-12));
    CHECK_THAT(std::ranges::max(total), WithinAbs(1, 1e-12));
  }
}

TEST_CASE("A lightcone is its coeval boxes, mixed by distance", "[device]") {
  const Box box{.cells = {11, 14, 9}, .length_mpc = {40, 55, 38}};
  Workspace workspace = device_workspace();
  const InitialConditions<double> initial(Cosmology{}, box, 4, workspace);
  const ExcursionSet<> model{.flagging = Flagging::full_sphere};
  const auto cone = simulate_lightcone(model, initial,
                                       {.z_min = 6,
                                        .z_max = 10,
                                        .step = 1.1,
                                        .whole_boxes = true,
                                        .keep_neutral_fraction = true,
                                        .keep_density = true},
                                       workspace);
  auto brightness = uniform_field<double>(cone.box.cells, 0);
  auto x_hi = brightness;
  auto density = brightness;
  for (Index node = 0; node < cone.geometry.nodes(); ++node) {
    const auto coeval =
        simulate_coeval(model, initial, {.redshift = cone.history.redshift[node]}, workspace);
    CHECK_THAT(cone.history.mean_x_hi[node], WithinAbs(coeval.mean_x_hi, 1e-10));
    const auto share = cone.geometry.share_of(node);
    for_each_cell({11, 14, std::ssize(share.weights)}, [&](Index i, Index j, Index n) {
      const Index slice = share.first_slice + n;
      brightness(i, j, slice) += share.weights[n] * coeval.brightness_mk(i, j, slice % 9);
      x_hi(i, j, slice) += share.weights[n] * coeval.neutral_fraction(i, j, slice % 9);
      density(i, j, slice) += share.weights[n] * coeval.density(i, j, slice % 9);
    });
  }
  CHECK(difference(cone.brightness_mk, brightness).max < 1e-9);
  CHECK(difference(cone.neutral_fraction.value(), x_hi).max < 1e-10);
  CHECK(difference(cone.density.value(), density).max < 1e-12);
}

TEST_CASE("A reionization-time model ionizes each slice at its own redshift") {
  const Box box = coarse_box({10, 7, 12});
  Workspace workspace(2);
  const InitialConditions<float> initial(Cosmology{}, box, 4, workspace);
  const Zreion model{.z_mean = 9};
  const auto cone =
      simulate_lightcone(model, initial, {.z_max = 12, .keep_neutral_fraction = true}, workspace);
  const auto z_re = simulate_coeval(model, initial, {}, workspace).reionization_redshift.value();
  const auto expected = field_of<float>(cone.box.cells, [&](Index i, Index j, Index slice) {
    return z_re(i, j, slice % 12) > cone.geometry.slice_redshift[slice] ? 0 : 1;
  });
  CHECK(difference(cone.neutral_fraction.value(), expected).max == 0);
  CHECK(difference(cone.brightness_mk, expected).flags == 0);
  CHECK_THAT(cone.history.milestones().z50.value_or(0),
             WithinAbs(milestones_of<float>(z_re, workspace).z50.value_or(1), 0.03));
}

TEST_CASE("Times from the lightcone are the model's own, on the density lightcone as one box") {
  const Box box = coarse_box({10, 7, 12});
  Workspace workspace(2);
  const InitialConditions<float> initial(Cosmology{}, box, 4, workspace);
  const Zreion model{.z_mean = 9};
  const auto usual =
      simulate_lightcone(model, initial, {.z_max = 12, .keep_density = true}, workspace);
  const LightconeOptions options{
      .z_max = 12, .times_from_lightcone = true, .keep_neutral_fraction = true};
  const auto cone = simulate_lightcone(model, initial, options, workspace);
  Snapshot<float> whole(Cosmology{}, cone.box, 9, usual.density.value(), workspace);
  Field<float> z_re = make_field<float>(cone.box.cells);
  model.reionization_redshift(whole, z_re);
  const auto expected = field_of<float>(cone.box.cells, [&](Index i, Index j, Index slice) {
    return z_re(i, j, slice) > cone.geometry.slice_redshift[slice] ? 0 : 1;
  });
  CHECK(difference(cone.neutral_fraction.value(), expected).max == 0);
  CHECK(difference(cone.brightness_mk, expected).flags == 0);
  CHECK(difference(cone.brightness_mk, usual.brightness_mk).flags > 0);
  CHECK(cone.history.mean_x_hi == usual.history.mean_x_hi);
  CHECK_FALSE(cone.density.has_value());

  // A snapshot model has no times.
  CHECK(difference(simulate_lightcone(HalfBox{}, initial, options, workspace).brightness_mk,
                   simulate_lightcone(HalfBox{}, initial, {.z_max = 12}, workspace).brightness_mk)
            .max == 0);
}

TEST_CASE("A user's snapshot model sees the user's axes, and its results are checked") {
  const Box box = coarse_box({6, 4, 9});
  Workspace workspace(1);
  const InitialConditions<float> initial(Cosmology{}, box, 1, workspace);
  std::vector<Index> reports;
  const LightconeOptions options{
      .z_min = 7, .z_max = 8, .progress = [&](Index done, Index) { reports.push_back(done); }};
  const auto cone = simulate_lightcone(HalfBox{}, initial, options, workspace);
  const auto expected =
      field_of<float>(cone.box.cells, [](Index i, Index, Index) { return i < 3 ? 0 : 1; });
  CHECK(difference(cone.brightness_mk, expected).flags == 0);
  CHECK(reports == std::vector<Index>{1, 2, 3, 4, 5, 6, 7});
  CHECK_FALSE(cone.history.milestones().delta_z());
  CHECK_THROWS_WITH(simulate_lightcone(HalfBox{2}, initial, options, workspace),
                    ContainsSubstring("between 0 and 1"));
  CHECK_THROWS_WITH(simulate_lightcone(HalfBox{std::nan("")}, initial, options, workspace),
                    ContainsSubstring("NaN"));
}

TEMPLATE_TEST_CASE("One seed gives the same bits on 1, 2 and 7 threads", "", float, double) {
  const Box box = coarse_box(GENERATE(Shape{13, 17, 19}, Shape{16, 10, 36}));
  const AnyModel<TestType> model = built_in_model<TestType>();
  const auto run = [&](int threads) {
    Workspace workspace(threads);
    const InitialConditions<TestType> initial(Cosmology{}, box, 11, workspace);
    auto cone =
        simulate_lightcone(model, initial, {.z_min = 7, .z_max = 10, .step = 1.03}, workspace);
    auto power =
        power_spectrum(cone.brightness_mk, cone.box, WavenumberBins::linear(cone.box, 4), workspace)
            .power;
    return std::tuple{std::vector(cone.brightness_mk.begin(), cone.brightness_mk.end()),
                      cone.history.mean_x_hi, power};
  };
  const auto alone = run(1);
  CHECK((run(2) == alone));
  CHECK((run(7) == alone));
}

TEST_CASE("Two cosmologies can run at once") {
  const auto run = [](double sigma_8) {
    Workspace workspace(1);
    const InitialConditions<float> initial(Cosmology({.sigma_8 = sigma_8}), Box::cube(18, 70), 1,
                                           workspace);
    return simulate_coeval(ExcursionSet<>{}, initial, {}, workspace).mean_x_hi;
  };
  double other = 0;
  std::thread thread([&] { other = run(0.7); });
  const double own = run(0.85);
  thread.join();
  CHECK(own == run(0.85));
  CHECK(other == run(0.7));
  CHECK(own < other);
}

TEST_CASE("Milestones are linear between nodes, and empty when not reached") {
  const Milestones found = History{{6, 7, 9, 10}, {0.3, 0.4, 0.8, 0.9}}.milestones();
  CHECK_THAT(found.z25.value_or(0), WithinAbs(8.75, 1e-12));
  CHECK_THAT(found.z50.value_or(0), WithinAbs(7.5, 1e-12));
  CHECK_FALSE(found.z75);
  CHECK_FALSE(History{{6, 7}, {0.1, 0.6}}.milestones().z25);
}

TEST_CASE("Impossible lightcones are refused by name") {
  Workspace workspace(1);
  const InitialConditions<float> initial(Cosmology{}, Box::cube(4, 20), 1, workspace);
  CHECK_THROWS_WITH(simulate_lightcone(Zreion{}, initial, {.z_min = 9, .z_max = 7}, workspace),
                    ContainsSubstring("z_max is 7"));
  CHECK_THROWS_WITH(simulate_lightcone(Zreion{}, initial, {.step = 1}, workspace),
                    ContainsSubstring("step is 1"));
  CHECK_THROWS_WITH(simulate_lightcone(Zreion{}, initial, {.step = 1 + 1e-9}, workspace),
                    ContainsSubstring("nodes"));
}
