// An N-body code hands over its particles, and samples halos on their density.

#include "reion/density/halos.hpp"

#include <iostream>
#include <vector>

#include "reion/core/field.hpp"
#include "reion/core/random.hpp"
#include "reion/density/particles.hpp"
#include "reion/density/snapshot.hpp"

int main() {
  const auto box = reion::Box::cube(32, 100);
  const reion::Index count = 1000000;
  std::vector<float> xyz(3 * count);
  reion::RandomStream random(1);
  for (float& x : xyz) x = static_cast<float>(random.uniform(0, 100));

  reion::Workspace workspace;
  auto density = reion::make_field<float>(box.cells);
  const reion::HostParticles particles{.count = count, .position = reion::xyz_columns(xyz.data())};
  reion::deposit_particles(particles, box, density, workspace);

  reion::Snapshot snapshot(reion::Cosmology{}, box, /*redshift=*/8, density, workspace);
  const reion::Halos halos(snapshot, {.seed = 1, .min_mass_msun = 1e9});
  auto mass = reion::make_field<float>(box.cells);
  halos.sum<float>([](double msun) { return msun / 1e10; }, 1e9, mass, workspace);

  const std::vector<reion::Halo> catalogue{{1e12, {50, 50, 50}}, {3e10, {100, 2, 7}}};
  const reion::Halos own(box, catalogue);

  std::cout << halos.count() << " sampled halos, " << halos.count(1e11) << " above 1e11 Msun\n"
            << mass(0, 0, 0) << " x 1e10 Msun in the first cell\n"
            << own.count() << " halos from the catalogue\n";
}
