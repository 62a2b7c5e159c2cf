#pragma once

#include "reion/core/error.hpp"
#include "reion/cosmology/mass_function.hpp"

namespace reion {

/// Every halo above a virial temperature is equally efficient (Mesinger et al. 2011).
struct ConstantZeta {
  /// Ionizing photons per collapsed baryon.
  double efficiency = 30;
  double t_vir_min_k = 5e4;

  void validate() const {
    require_between("sources.zeta", efficiency, 0, 1e9);
    require(t_vir_min_k >= 100 && t_vir_min_k <= 1e8, "sources.t_vir_min_k is ", t_vir_min_k,
            ", but must lie between 100 and 1e8 (kelvin, not its logarithm)");
  }

  [[nodiscard]] double zeta(double /*z*/) const { return efficiency; }
  [[nodiscard]] static double weight(double /*mass_msun*/, double /*z*/) { return 1; }
  [[nodiscard]] double min_mass_msun(const Cosmology& cosmology, double z) const {
    return virial_mass_msun(cosmology, t_vir_min_k, z);
  }
};

}  // namespace reion
