#pragma once

#include <functional>
#include <variant>

#include "reion/sources/any_sources.hpp"
#include "reion/sources/halo_laws.hpp"

namespace reion {

/// Any halo law, behind one type that is itself a halo law.
struct AnyHaloLaw {
  std::function<double(double, const Cosmology&, double)> photons_per_s;
  double m_min_msun = 0;
  /// Applies the law to the summed mass of each cell's halos, as C2-Ray's source lists require.
  bool per_cell = false;

  /// Checks the law's parameters, if it has `validate()`.
  template <HaloLaw Law>
    requires(!std::same_as<Law, AnyHaloLaw>)
  AnyHaloLaw(const Law& law)
      : photons_per_s([law](double mass, const Cosmology& cosmology, double z) {
          return law.photons_per_s(mass, cosmology, z);
        }) {
    validate_if_possible(law);
    if constexpr (requires { law.m_min_msun; }) m_min_msun = law.m_min_msun;
  }
};

template <HaloLaw Law>
[[nodiscard]] AnyHaloLaw per_cell(const Law& law) {
  AnyHaloLaw summed(law);
  summed.per_cell = true;
  return summed;
}

/// For how long a halo law shines.
inline void require_age(double age_myr) { require_between("model.age_myr", age_myr, 0, 2e4); }

/// Sources of either sort: a rate for each halo, or the photons so far of collapsed matter.
using Emitters = std::variant<AnyHaloLaw, AnySources>;

}  // namespace reion
