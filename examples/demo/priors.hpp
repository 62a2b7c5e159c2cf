#pragma once

/// Draws from the priors of Solt, Pober & Bach.

#include "reion/core/random.hpp"
#include "reion/ionization/zreion.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/sources/mass_dependent_zeta.hpp"

namespace reion::demo {

/// Their full-sphere set has a `least_fraction` of 0.01.
inline MassDependentZeta draw_mass_dependent(RandomStream& random, double least_fraction = 1e-3) {
  return {.f_star10 = random.log_uniform(least_fraction, 1),
          .alpha_star = random.uniform(-0.5, 1),
          .f_esc10 = random.log_uniform(least_fraction, 1),
          .alpha_esc = random.uniform(-1, 0.5),
          .m_turn_msun = random.log_uniform(1e8, 1e10)};
}

inline ConstantZeta draw_constant(RandomStream& random) {
  return {.efficiency = random.uniform(10, 250), .t_vir_min_k = random.log_uniform(1e4, 1e6)};
}

inline Zreion draw_zreion(RandomStream& random) {
  return {.z_mean = random.uniform(7, 13),
          .alpha = random.uniform(-0.5, 0.5),
          .k0_h_per_mpc = random.uniform(0.1, 1)};
}

}  // namespace reion::demo
