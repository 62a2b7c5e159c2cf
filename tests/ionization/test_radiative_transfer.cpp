#include <numbers>

#include "ionization/transfer.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/ionization/profile/gas.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/statistics/mean_free_path.hpp"
#include "reion/statistics/power_spectrum.hpp"

using namespace reion;
using namespace reion::test;

namespace {

constexpr double pi = std::numbers::pi;

Transport without_recombinations() { return {.recombinations = false}; }

/// The photons that the map and the density account for.
template <Real T>
double absorbed(const Scene<T>& scene, const RadiativeTransfer& model) {
  const double theta = model.age_myr * seconds_per_myr * model.transport.clumping *
                       case_b_recombination_cm3_per_s(1e4) * hydrogen_per_cm3(Cosmology{}, scene.z);
  double sum = 0;
  for_each_cell(scene.box.cells, [&](Index i, Index j, Index k) {
    const double gas = 1 + double{scene.density(i, j, k)};
    if (gas <= 0) return;
    const double cost =
        model.transport.recombinations ? -theta * gas / std::expm1(-theta * gas) : 1;
    sum += gas * cost * (1 - double{scene.x_hi(i, j, k)});
  });
  return sum * atoms_per_cell(Cosmology{}, scene.box);
}

/// From the centre of the cell that holds `position`, by the shortest way.
double distance_mpc(const Box& box, const std::array<double, 3>& position, const Shape& cell) {
  double squared = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const auto from = static_cast<Index>(position[axis] / box.cell_mpc(axis));
    const Index steps = box.frequency(axis, wrap(cell[axis] - from, box.cells[axis]));
    squared += std::pow(static_cast<double>(steps) * box.cell_mpc(axis), 2);
  }
  return std::sqrt(squared);
}

}  // namespace

TEMPLATE_TEST_CASE("One source in uniform gas ionizes the analytic sphere", "", float, double) {
  const Box box = GENERATE(Box::cube(40, 40), Box{{37, 41, 30}, {37, 33, 45}});
  const Assembly assembly = GENERATE(Assembly::merged, Assembly::source_by_source);
  const bool recombinations = GENERATE(false, true);
  const Halo halo{1e10, {0, 17.2, box.length_mpc[2] - 0.01}};
  Scene<TestType> scene{.box = box, .halos = {{halo}}};
  const PhotonCount count =
      scene.run({.sources = ionizing_mpc3(6000),
                 .transport = {.recombinations = recombinations, .assembly = assembly}});
  CHECK_THAT(count.emitted, WithinRel(6000 * atoms_per_mpc3(), 1e-3));

  // R³ = R_S³ (1 - e^(-t/t_rec)), with t_rec = 1 / (α n_H).
  const double theta = seconds_in_100_myr * 2.59e-13 * 1.904e-7 * std::pow(9, 3);
  const double volume = 6000 * (recombinations ? -std::expm1(-theta) / theta : 1);
  CHECK_THAT(scene.ionized_fraction() * box.volume_mpc3(),
             WithinRel(volume, recombinations ? 1e-3 : 1e-6));
  const double radius = std::cbrt(volume * 3 / (4 * pi));
  Index misplaced = 0;
  for_each_cell(box.cells, [&](Index i, Index j, Index k) {
    const double beyond = distance_mpc(box, halo.position_mpc, {i, j, k}) - radius;
    if (std::abs(beyond) > 0.5 && scene.x_hi(i, j, k) != (beyond > 0 ? 1 : 0)) ++misplaced;
  });
  CHECK(misplaced == 0);
}

TEMPLATE_TEST_CASE("Photons are conserved, however much bubbles overlap", "", float, double) {
  RandomStream random(5);
  for (int draw = 0; draw < 24; ++draw) {
    Box box;
    for (int axis = 0; axis < 3; ++axis) {
      box.cells[axis] = 1 + random.below(30);
      box.length_mpc[axis] = static_cast<double>(box.cells[axis]) * random.log_uniform(1, 4);
    }
    Scene<TestType> scene{.box = box,
                          .density = white_noise<TestType>(box.cells, draw, 0.7),
                          .halos = scattered_halos(box, 1 + random.below(400), draw)};
    const RadiativeTransfer model{
        .sources = PowerLawHalos{.alpha = std::array{-2.0, 2.0, 1.0}[draw % 3]},
        .transport = {.recombinations = draw % 2 == 0,
                      .clumping = random.uniform(1, 5),
                      .assembly = draw % 5 == 0 ? Assembly::source_by_source : Assembly::merged},
        .ionized_fraction = draw % 4 == 0 ? 0.999 : random.uniform(0.05, 0.95),
        .tolerance = 1};
    const PhotonCount count = scene.run(model);
    CAPTURE(draw);
    CHECK(count.left == 0);
    CHECK_THAT(absorbed(scene, model), WithinRel(count.emitted, 1e-6));
    CHECK_THAT(count.absorbed, WithinRel(count.emitted, 1e-6));
  }
}

TEST_CASE("No sources, a giant source and empty cells give the right maps") {
  const Box box = Box::cube(12, 24);
  Scene<float> scene{.box = box, .halos = std::vector<Halo>{}};
  scene.density(3, 3, 3) = scene.density(9, 9, 9) = -1;
  CHECK(scene.run({}).emitted == 0);
  CHECK(scene.ionized_fraction() == 0);
  CHECK_THROWS_WITH(scene.run({.ionized_fraction = 0.5}), ContainsSubstring("no source shines"));

  scene.halos = std::vector{Halo{1e10, {7, 7, 7}}};
  scene.run({.sources = ionizing_mpc3(500)});
  CHECK(scene.x_hi(3, 3, 3) == 0);
  CHECK(scene.x_hi(9, 9, 9) == 1);

  const RadiativeTransfer giant{.sources = ionizing_mpc3(1e9)};
  const PhotonCount count = scene.run(giant);
  CHECK(scene.ionized_fraction() == 1);
  CHECK_THAT(absorbed(scene, giant), WithinRel(count.absorbed, 1e-6));
  CHECK_THAT(count.absorbed + count.left, WithinRel(count.emitted, 1e-12));
}

TEST_CASE("Shifts, the catalogue's order and the thread count change nothing") {
  const Box box{{70, 21, 26}, {140, 42, 52}};
  auto scene = Scene<float>::clustered(box);
  scene.halos = scattered_halos(box, 3000, 1);
  const RadiativeTransfer model{.sources = ionizing_mpc3(35)};
  scene.run(model);
  REQUIRE_THAT(scene.ionized_fraction(), WithinAbs(0.6, 0.2));

  const Shape shift{5, 11, 3};
  const auto shifted = [&](const Field<float>& field) {
    return field_of<float>(box.cells, [&](Index i, Index j, Index k) {
      return field(wrap(i - shift[0], 70), wrap(j - shift[1], 21), wrap(k - shift[2], 26));
    });
  };
  Scene<float> moved{.box = box, .density = shifted(scene.density), .halos = scene.halos};
  std::ranges::reverse(*moved.halos);
  for (Halo& halo : *moved.halos) {
    for (int axis = 0; axis < 3; ++axis) {
      halo.position_mpc[axis] = std::fmod(
          halo.position_mpc[axis] + 2.0 * static_cast<double>(shift[axis]), box.length_mpc[axis]);
    }
  }
  moved.run(model, 3);
  CHECK(difference(moved.x_hi, shifted(scene.x_hi)).max == 0);
}

TEST_CASE("Two sources in one cell are one source of their sum") {
  Scene<double> two{.box = Box::cube(16, 32),
                    .halos = {{{1e10, {4.1, 8.2, 9}}, {3e10, {5.9, 9.9, 8}}}}};
  Scene<double> one{.box = two.box, .halos = {{{4e10, {5, 9, 9}}}}};
  two.run({.sources = ionizing_mpc3(1000)});
  one.run({.sources = ionizing_mpc3(1000)});
  CHECK(difference(one.x_hi, two.x_hi).max < 1e-10);
  CHECK_THAT(two.run({.sources = per_cell(ionizing_mpc3(100, 2))}).emitted,
             WithinRel(1.6 * two.run({.sources = ionizing_mpc3(100, 2)}).emitted, 1e-12));
}

TEST_CASE("Merged bubbles match the source-by-source ones", "[slow]") {
  const double alpha = GENERATE(-2, 1, 2);
  const double ionized = GENERATE(0.3, 0.8);
  Workspace workspace(1);
  auto scene = Scene<float>::clustered(Box::cube(64, 64 * 2.38), 9.1);
  const auto measure = [&](Assembly assembly) {
    scene.run({.sources = PowerLawHalos{.alpha = alpha},
               .transport = {.assembly = assembly},
               .ionized_fraction = ionized,
               .tolerance = 1});
    const Field<float> gas = scene.x_hi * (1 + scene.density);
    std::vector<double> measures =
        power_spectrum(gas, scene.box, WavenumberBins{{0.03, 0.1, 0.2, 0.33}}, workspace).power;
    const Region region(scene.x_hi, scene.box, {.side = Side::at_or_below}, workspace);
    measures.push_back(mean_free_path(region, {.rays = 200'000}, workspace).mean_r_mpc);
    return std::pair(measures, scene.ionized_fraction());
  };
  const auto [merged, merged_fraction] = measure(Assembly::merged);
  const auto [plain, plain_fraction] = measure(Assembly::source_by_source);
  CAPTURE(alpha, ionized, merged, plain);
  CHECK_THAT(merged_fraction, WithinAbs(plain_fraction, 0.002));
  for (std::size_t i = 0; i < plain.size(); ++i) CHECK_THAT(merged[i], WithinRel(plain[i], 0.05));
}

TEST_CASE("A harder spectrum gives broader fronts and warmer neutral gas", "[slow]") {
  const Assembly assembly = GENERATE(Assembly::merged, Assembly::source_by_source);
  Scene<float> scene{.box = Box::cube(48, 48), .halos = {{{1e10, {24.5, 24.5, 24.5}}}}};
  double last_width = -1;
  double last_temperature = 0;
  for (const SourceSpectrum& spectrum :
       {SourceSpectrum::blackbody(5e4), SourceSpectrum::power_law(1.5, 13.6, 1e4),
        SourceSpectrum::power_law(0.5, 13.6, 1e4)}) {
    const RadiativeTransfer model{.sources = ionizing_mpc3(2000),
                                  .transport = {.spectrum = spectrum, .assembly = assembly}};
    const PhotonCount count = scene.run(model);
    CHECK_THAT(absorbed(scene, model), WithinRel(count.emitted, 1e-6));
    // The share of the volume that a linear front would fill.
    const double partial = 6 * size_of(Field<float>(scene.x_hi * (1 - scene.x_hi))).mean;
    CHECK(partial > 1.5 * last_width);
    CHECK(scene.temperature_k(24, 24, 37) > 1.5 * last_temperature);
    CHECK(scene.temperature_k(24, 24, 24) > 5e3);
    if (last_width < 0) {
      CHECK_THAT(scene.temperature_k(24, 24, 37), WithinRel(2.73 * 81 / 151, 0.01));
    } else {
      // The share of the ionizations that lies 3 Mpc beyond the front is the profile's.
      const ProfileSummary profile =
          ProfileLibrary(spectrum, Cosmology{}).at({count.emitted / seconds_in_100_myr, 1, 8, 100});
      double far = 0;
      double all = 0;
      for_each_cell(scene.box.cells, [&](Index i, Index j, Index k) {
        all += 1 - scene.x_hi(i, j, k);
        if (distance_mpc(scene.box, {24.5, 24.5, 24.5}, {i, j, k}) > profile.front_mpc + 3)
          far += 1 - scene.x_hi(i, j, k);
      });
      CHECK_THAT(far / all, WithinRel(profile.share_beyond(3), 0.25));
    }
    last_width = partial;
    last_temperature = scene.temperature_k(24, 24, 37);
  }
}

TEST_CASE("Tails are paid for in a box that is nearly ionized", "[slow]") {
  auto scene = Scene<float>::clustered(Box::cube(24, 48));
  const RadiativeTransfer model{.transport = {.spectrum = SourceSpectrum::power_law(1, 13.6, 2e3)},
                                .ionized_fraction = GENERATE(0.02, 0.6, 0.9999),
                                .tolerance = 1};
  const PhotonCount count = scene.run(model, 2);
  CHECK_THAT(absorbed(scene, model), WithinRel(count.emitted, 1e-6));
  const Field<float> first = scene.x_hi;
  scene.run(model, 1);
  CHECK(difference(first, scene.x_hi).max == 0);
}

TEST_CASE("The amplitude that is found gives the fraction that was asked for") {
  const double target = GENERATE(0.0, 0.2, 0.9, 1.0);
  Workspace workspace(1);
  auto scene = Scene<float>::clustered(Box::cube(24, 72));
  Snapshot snapshot = scene.snapshot(workspace);
  const double amplitude =
      find_amplitude({.sources = StellarHalos{}}, target, snapshot, scene.x_hi);
  scene.run({.sources = StellarHalos{.zeta = amplitude}});
  CHECK_THAT(scene.ionized_fraction(), WithinAbs(target, 1.1e-4));
}

TEST_CASE("Collapsed-fraction sources ionize exactly their photons per baryon") {
  const double cell_mpc = GENERATE(0.2, 1.0, 8.0);
  auto scene = Scene<double>::clustered(Box::cube(20, 20 * cell_mpc));
  scene.run({.sources = ConstantZeta{}, .transport = without_recombinations()});
  const Field<double> ionized_gas = (1 - scene.x_hi) * (1 + scene.density);
  CHECK_THAT(size_of(ionized_gas).mean,
             WithinRel(Population(ConstantZeta{}, Cosmology{}, 8).photons_per_baryon(), 1e-6));
}

TEST_CASE("Halos can be the excursion set's sources") {
  Workspace workspace(1);
  Scene<float> scene{.box = Box::cube(40, 40), .halos = {{{1e10, {3, 20, 39}}}}};
  Snapshot snapshot = scene.snapshot(workspace);
  const auto volume = [&](const AnyModel<float>& model) {
    return (1 - ionize(model, snapshot, scene.x_hi)) * scene.box.volume_mpc3();
  };
  // The ladder's radii are 10% apart, so the sphere may lack a quarter of its volume.
  CHECK_THAT(volume(HaloExcursionSet{.sources = ionizing_mpc3(3000)}), WithinRel(2700, 0.2));
  CHECK(scene.x_hi(3, 20, 2) == 0);
  CHECK(scene.x_hi(23, 20, 20) == 1);
  CHECK(volume(HaloExcursionSet{.sources = ionizing_mpc3(1e12), .max_radius_mpc = 5}) <
        0.5 * 64000);
  CHECK(volume(HaloExcursionSet{.sources = ionizing_mpc3(3000),
                                .flagging = Flagging::full_sphere}) > 4 * 3000);
  const double zeta = 3000 * Cosmology{}.mean_density_msun_per_mpc3() / 1e10;
  CHECK_THAT(volume(ExcursionSet<ConstantZeta>{.sources = {.efficiency = zeta},
                                               .filter = Smoothing::top_hat}),
             WithinRel(volume(HaloExcursionSet{.sources = ionizing_mpc3(3000)}), 1e-3));
}

TEST_CASE("A law with a bad rate is refused") {
  struct Broken {
    static double photons_per_s(double /*mass_msun*/, const Cosmology& /*cosmology*/,
                                double /*z*/) {
      return -1;
    }
  };
  Scene<float> scene{.box = Box::cube(4, 8), .halos = {{{1e10, {1, 1, 1}}}}};
  CHECK_THROWS_WITH(scene.run({.sources = Broken{}}), ContainsSubstring("-1 photons per second"));
  CHECK_THROWS_WITH(scene.run({.sources = PowerLawHalos{53}}),
                    ContainsSubstring("not its logarithm"));
}
