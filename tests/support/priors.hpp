#pragma once

/// Draws from the priors of Solt, Pober & Bach.

#include "reion/core/random.hpp"
#include "reion/sources/constant_zeta.hpp"
#include "reion/sources/mass_dependent_zeta.hpp"

namespace reion::test {

inline MassDependentZeta draw_mass_dependent(RandomStream& random) {
  return {.f_star10 = random.log_uniform(1e-3, 1),
          .alpha_star = random.uniform(-0.5, 1),
          .f_esc10 = random.log_uniform(1e-3, 1),
          .alpha_esc = random.uniform(-1, 0.5),
          .m_turn_msun = random.log_uniform(1e8, 1e10)};
}

inline ConstantZeta draw_constant(RandomStream& random) {
  return {.efficiency = random.uniform(10, 250), .t_vir_min_k = random.log_uniform(1e4, 1e6)};
}

}  // namespace reion::test
