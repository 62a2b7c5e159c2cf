// A small simulation that owns its arrays and its sources, and calls reion at every step.

#include <cmath>
#include <cstdio>
#include <random>
#include <vector>

#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/signal/brightness.hpp"
#include "reion/statistics/power_spectrum.hpp"

/// Galaxies whose smallest hosts grow as the gas is heated.
struct Galaxies {
  static double zeta(double /*z*/) { return 40; }
  static double weight(double mass_msun, double /*z*/) { return std::pow(mass_msun / 1e10, 0.1); }
  static double min_mass_msun(const reion::Cosmology& /*cosmology*/, double z) { return 5e9 / z; }
};

int main() {
  const reion::Box box{.cells = {32, 36, 40}, .length_mpc = {128, 144, 160}};
  std::vector<float> seeds(box.size());
  std::vector<float> density(box.size());
  std::vector<float> x_hi(box.size());
  std::vector<float> brightness_mk(box.size());
  const auto view = [&](std::vector<float>& cells) { return reion::View(cells.data(), box.cells); };
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (float& cell : seeds) cell = std::normal_distribution<float>(0, 2)(random);

  const reion::Cosmology cosmology;
  const reion::ExcursionSet<Galaxies> model;
  const auto bins = reion::WavenumberBins::logarithmic(box, 6);
  reion::Workspace workspace;
  std::puts("   z  mean x_HI  k [1/Mpc]  delta2 [mK2]");
  for (int z = 12; z >= 6; --z) {
    // The host's own physics: here, a log-normal field that grows.
    const double growth = cosmology.growth(z);
    for (std::size_t i = 0; i < seeds.size(); ++i)
      density[i] = static_cast<float>(std::expm1(growth * seeds[i] - 2 * growth * growth));

    reion::Snapshot snapshot(cosmology, box, z, view(density), workspace);
    const double mean = reion::ionize(model, snapshot, view(x_hi));
    reion::brightness_temperature(snapshot, view(x_hi), view(brightness_mk));
    const auto spectrum = reion::power_spectrum(view(brightness_mk), box, bins, workspace);
    std::printf("%4d %10.4f %10.3f %13.4g\n", z, mean, spectrum.k_per_mpc[3], spectrum.delta2[3]);
  }
}
