#include "ionization/transfer.hpp"
#include "reion/ionization/stepper.hpp"
#include "reion/sources/constant_zeta.hpp"

using namespace reion;
using namespace reion::test;

namespace {

double myr_between(double early, double late) {
  return 1e3 * (Cosmology{}.age_gyr(late) - Cosmology{}.age_gyr(early));
}

/// `steps` steps from z = 12 to 7, in sizes that differ by up to `unevenness`.
std::vector<double> redshifts(int steps, double unevenness) {
  RandomStream random(2);
  std::vector<double> z{0};
  for (int step = 0; step < steps; ++step)
    z.push_back(z.back() + random.log_uniform(1, unevenness));
  const double total = z.back();
  for (double& at : z) at = 12 - 5 * at / total;
  return z;
}

Stepper<float> follow(const Emitters& sources, const Transport& transport,
                      const std::vector<double>& z, Field<float>& density) {
  Workspace workspace(1);
  const InitialConditions<float> initial(Cosmology{}, Box::cube(24, 72), 4, workspace);
  density = make_field<float>(initial.box().cells);
  Stepper<float> stepper(sources, transport);
  for (const double redshift : z) {
    perturb(initial, redshift, density, workspace);
    Snapshot snapshot(Cosmology{}, initial.box(), redshift, density, workspace);
    stepper.step(snapshot);
  }
  return stepper;
}

}  // namespace

TEST_CASE("A steady source's front follows the expanding Stromgren sphere") {
  Workspace workspace(1);
  Scene<double> scene{.box = Box::cube(32, 32), .halos = {{{1e10, {16.5, 16.5, 16.5}}}}};
  Stepper<double> stepper(ionizing_mpc3(1000));
  double mean = 1;
  for (const double z : redshifts(25, 8)) {
    scene.z = z;
    Snapshot snapshot = scene.snapshot(workspace);
    mean = stepper.step(snapshot);
  }
  // dV/dt = Ṅ/n - α n_H V in comoving volume, in small steps.
  double volume = 0;
  double z_at_5_mpc = 0;
  for (int step = 0; step < 5000; ++step) {
    const double z = 12 - 1e-3 * step;
    volume += myr_between(z, z - 1e-3) / 100 *
              (1000 - volume * seconds_in_100_myr * 2.59e-13 * 1.904e-7 * std::pow(1 + z, 3));
    if (volume < 523.6) z_at_5_mpc = z;
  }
  CHECK_THAT((1 - mean) * scene.box.volume_mpc3(), WithinRel(volume, 0.01));
  CHECK_THAT(stepper.reionization_redshift()(16, 21, 16), WithinAbs(z_at_5_mpc, 0.2));
  CHECK(stepper.reionization_redshift()(0, 0, 0) == 0);
  CHECK_THAT(stepper.photons().absorbed, WithinRel(stepper.photons().emitted, 1e-6));
}

TEST_CASE("Steps keep every photon while the gas moves") {
  const Emitters sources = GENERATE(Emitters(StellarHalos{.zeta = 0.05}), Emitters(ConstantZeta{}));
  Field<float> density;
  const Stepper<float> stepper =
      follow(sources, {.recombinations = false}, redshifts(6, 4), density);
  const Field<float> ionized_gas = (1 - stepper.neutral_fraction()) * (1 + density);
  const double ionized = size_of(ionized_gas).mean;
  CHECK(ionized > 0.2);
  CHECK_THAT(ionized * atoms_per_cell(Cosmology{}, Box::cube(1, 72)),
             WithinRel(stepper.photons().emitted, 1e-6));
}

TEST_CASE("Uneven steps converge to one history", "[slow]") {
  Field<float> density;
  const auto history = [&](int steps, double unevenness) {
    return follow(StellarHalos{.zeta = 0.1}, {}, redshifts(steps, unevenness), density);
  };
  const Stepper<float> fine = history(160, 1);
  const Stepper<float> coarse = history(8, 10);
  const Stepper<float> medium = history(48, 10);
  CHECK(std::abs(difference(medium.neutral_fraction(), fine.neutral_fraction()).mean) < 0.002);
  // Cells that are still neutral at the end count as ionized then.
  const auto times = [](const Stepper<float>& stepper) {
    return Field<float>(xt::maximum(stepper.reionization_redshift(), 7.0F));
  };
  const double error = difference(times(medium), times(fine)).rms;
  CHECK(error < 0.05);
  CHECK(error < 0.5 * difference(times(coarse), times(fine)).rms);
}

TEST_CASE("A step backwards or on another box is refused, and changes nothing") {
  Workspace workspace(1);
  Scene<float> scene{.box = Box::cube(8, 16), .halos = {{{1e10, {1, 1, 1}}}}, .z = 9};
  Stepper<float> stepper(ionizing_mpc3(100), {.recombinations = false});
  const auto step = [&](const Scene<float>& at) {
    Snapshot snapshot = at.snapshot(workspace);
    return stepper.step(snapshot);
  };
  CHECK(step(scene) == 1);
  CHECK_THROWS_WITH(step(scene), ContainsSubstring("below the last"));
  CHECK_THROWS_WITH(step({.box = Box::cube(8, 20), .z = 8.5}), ContainsSubstring("lengths"));
  scene.z = 8;
  CHECK_THAT((1 - step(scene)) * 4096, WithinRel(myr_between(9, 8), 1e-5));
}
