// Forecasts SKA1-Low's errors on a simulated power spectrum, and makes a mock of a lightcone.

#include <iostream>

#include "reion/core/grid.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/signal/lightcone.hpp"
#include "reion/statistics/power_spectrum.hpp"
#include "reion/telescope/mock.hpp"
#include "reion/telescope/sensitivity.hpp"

int main() {
  reion::Workspace workspace;
  const reion::Cosmology cosmology;
  const auto box = reion::Box::cube(64, 250);
  const reion::InitialConditions<float> initial(cosmology, box, /*seed=*/1, workspace);
  auto cone = reion::simulate_lightcone(reion::ExcursionSet<>{}, initial, {.z_min = 7, .z_max = 9},
                                        workspace);
  const auto cube = reion::View<const float>(cone.brightness_mk).sliced(2, 48, 64);
  const auto power =
      reion::power_spectrum(cube, box, reion::WavenumberBins::logarithmic(box, 6), workspace);

  const reion::Telescope ska{.days = 180, .wedge = reion::Wedge::optimistic};
  const auto errors =
      reion::sensitivity(ska, cosmology, /*redshift=*/8,
                         {.edges_per_mpc = power.edges_per_mpc,
                          .signal = reion::interpolate_signal(power.k_per_mpc, power.delta2)},
                         workspace);
  for (std::size_t bin = 0; bin < power.delta2.size(); ++bin) {
    std::cout << "k = " << power.k_per_mpc[bin] << "/Mpc: " << power.delta2[bin] << " +- "
              << errors.total_mk2[bin] << " mK^2\n";
  }

  reion::observe_lightcone(cone.brightness_mk, cone.box, cone.geometry.slice_redshift, ska,
                           cosmology, {.seed = 7}, workspace);
  const auto seen = reion::summarise<float>("the mock", cone.brightness_mk, workspace);
  std::cout << "the mock runs from " << seen.min << " to " << seen.max << " mK\n";
}
