#pragma once

#include <numbers>

#include "ionization/profile/atomic_rates.hpp"
#include "ionization/profile/beam.hpp"
#include "reion/ionization/profile/solver.hpp"

namespace reion::profile {

/// The state of some gas. Every fraction is stored, so that small ones keep their digits.
struct Gas {
  double x_hi;
  double x_hii;
  double x_hei;
  double x_heii;
  double x_heiii;
  /// Thermal energy per hydrogen nucleus.
  double energy_ev;

  /// Per hydrogen nucleus, with `helium` nuclei to each.
  [[nodiscard]] double electrons(double helium) const {
    return x_hii + helium * (x_heii + 2 * x_heiii);
  }
  [[nodiscard]] double heat_capacity_ev_per_k(double helium) const {
    return 1.5 * boltzmann_ev_per_k * (1 + helium + electrons(helium));
  }
  [[nodiscard]] double temperature_k(double helium) const {
    return energy_ev / heat_capacity_ev_per_k(helium);
  }
};

[[nodiscard]] constexpr double volume_between(double inner, double outer) {
  return 4 * std::numbers::pi / 3 * (outer - inner) *
         (inner * inner + inner * outer + outer * outer);
}

/// Radii are in comoving Mpc.
struct Shell {
  double inner;
  double outer;
  Gas gas;

  [[nodiscard]] double width() const { return outer - inner; }
  [[nodiscard]] double middle() const { return (inner + outer) / 2; }
  [[nodiscard]] double volume() const { return volume_between(inner, outer); }
};

/// A time step, and the background at its middle.
struct Step {
  double seconds;
  double redshift;
  double hubble_per_s;
  /// Proper.
  double hydrogen_per_cm3;
  /// Nuclei in a cubic comoving Mpc, and their column [cm⁻²] along a comoving Mpc.
  double hydrogen_per_mpc3;
  double column_per_mpc;
};

/// Advances a shell by one step, moves the beam past it, and adds its events to `budget`.
void advance(Shell& shell, Beam& beam, const Step& step, const ProfileProblem& problem,
             PhotonBudget& budget);

}  // namespace reion::profile
