// Moves a box into redshift space, and shows the extra power along the line of sight.

#include <iostream>

#include "reion/ionization/excursion_set.hpp"
#include "reion/signal/coeval.hpp"
#include "reion/statistics/cylindrical_spectrum.hpp"

int main() {
  reion::Workspace workspace;
  const auto box = reion::Box::cube(64, 250);
  const reion::InitialConditions<float> initial(reion::Cosmology{}, box, /*seed=*/1, workspace);
  const reion::WavenumberBins low_and_high{{0, 0.1, 0.3}};

  const auto power_with = [&](reion::RedshiftSpace treatment) {
    const auto coeval = reion::simulate_coeval(
        reion::ExcursionSet<>{}, initial, {.redshift = 15, .redshift_space = treatment}, workspace);
    return reion::cylindrical_spectrum(coeval.brightness_mk, box, {low_and_high, low_and_high},
                                       workspace)
        .power;
  };
  const auto real = power_with(reion::RedshiftSpace::none);
  const auto moved = power_with(reion::RedshiftSpace::cell_moving);
  std::cout << "gain along the line of sight: " << moved[0][1] / real[0][1] << '\n'
            << "gain across it: " << moved[1][0] / real[1][0] << '\n';
}
