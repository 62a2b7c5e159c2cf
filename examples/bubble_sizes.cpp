// Measures the ionized bubbles of a simulated box in three ways.

#include <iostream>

#include "reion/core/field.hpp"
#include "reion/density/perturb.hpp"
#include "reion/ionization/excursion_set.hpp"
#include "reion/ionization/ionize.hpp"
#include "reion/statistics/friends_of_friends.hpp"
#include "reion/statistics/lognormal.hpp"
#include "reion/statistics/spherical_average.hpp"

int main() {
  reion::Workspace workspace;
  const reion::Cosmology cosmology;
  const auto box = reion::Box::cube(64, 128);
  auto density = reion::make_field<float>(box.cells);
  auto x_hi = reion::make_field<float>(box.cells);
  const reion::InitialConditions<float> initial(cosmology, box, /*seed=*/1, workspace);
  reion::perturb(initial, /*redshift=*/7.5, density, workspace);
  reion::Snapshot snapshot(cosmology, box, /*redshift=*/7.5, density, workspace);
  reion::ionize(reion::ExcursionSet<>{}, snapshot, x_hi);

  const reion::Threshold mostly_ionized{.value = 0.5, .side = reion::Side::at_or_below};
  const reion::Region region(x_hi, box, mostly_ionized, workspace);
  const auto sizes = reion::mean_free_path(region, {.rays = 1'000'000}, workspace);
  const auto fit = reion::fit_lognormal(sizes);
  const auto groups = reion::friends_of_friends(region, {}, workspace);
  const auto spheres = reion::spherical_average(region, {}, workspace);

  std::cout << "ionized share of the volume: " << region.volume_fraction()
            << "\nmean free path: " << sizes.mean_r_mpc << " Mpc"
            << "\nmean radius of the largest sphere: " << spheres.mean_r_mpc << " Mpc\n"
            << groups.cells.size() << " bubbles; the largest holds " << groups.largest_fraction
            << " of the region\n";
  if (fit.converged) std::cout << "log-normal peak: " << fit.curve.peak() << " Mpc\n";
}
