// Reionization inside an N-body code: a step of radiative transfer after each step of gravity.

#include <cmath>
#include <iostream>

#include "reion/density/perturb.hpp"
#include "reion/ionization/stepper.hpp"

/// Halos that fade above a mass.
struct Fading {
  double m_min_msun = 2e9;

  static double photons_per_s(double mass_msun, const reion::Cosmology& /*cosmology*/, double z) {
    return 2e42 * mass_msun / (1 + mass_msun / 1e11) * std::sqrt((1 + z) / 9);
  }
};

int main() {
  reion::Workspace workspace;
  const reion::Cosmology cosmology;
  const auto box = reion::Box::cube(48, 100);
  const reion::InitialConditions<float> initial(cosmology, box, 1, workspace);
  auto density = reion::make_field<float>(box.cells);

  reion::Stepper<float> stepper(Fading{});
  for (const double z : {14.0, 12.0, 10.5, 9.0, 8.5, 7.0}) {
    reion::perturb(initial, z, density, workspace);  // Your own gravity goes here.
    reion::Snapshot snapshot(cosmology, box, z, density, workspace);
    // With a halo finder of your own: snapshot.set_halos({box, catalogue});
    std::cout << "z = " << z << ": x_HI = " << stepper.step(snapshot) << '\n';
  }
  std::cout << "the first cell was ionized at z = " << stepper.reionization_redshift()(0, 0, 0)
            << '\n';
}
