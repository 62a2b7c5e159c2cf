// Simulates a lightcone from a seed, and prints its history and the power near its midpoint.

#include "reion/signal/lightcone.hpp"

#include <iostream>

#include "reion/ionization/excursion_set.hpp"
#include "reion/statistics/power_spectrum.hpp"

int main() {
  reion::Workspace workspace;
  const auto box = reion::Box::cube(64, 250);
  const reion::InitialConditions<float> initial(reion::Cosmology{}, box, /*seed=*/1, workspace);

  const reion::ExcursionSet<> model{.sources = {.f_star10 = 0.04},
                                    .flagging = reion::Flagging::full_sphere};
  const auto cone = reion::simulate_lightcone(model, initial, {.z_min = 6, .z_max = 16}, workspace);
  for (const auto& [name, value] : cone.history.milestones().named()) {
    std::cout << name << ": " << value.value_or(0) << '\n';
  }

  const auto cube = reion::View<const float>(cone.brightness_mk).sliced(2, 160, 64);
  const auto bins = reion::WavenumberBins::logarithmic(box, 6);
  const auto spectrum = reion::power_spectrum(cube, box, bins, workspace);
  for (std::size_t bin = 0; bin < spectrum.delta2.size(); ++bin) {
    std::cout << "k = " << spectrum.k_per_mpc[bin] << "/Mpc: " << spectrum.delta2[bin] << " mK^2\n";
  }
}
