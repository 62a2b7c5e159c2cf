#pragma once

#include <concepts>

#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// Says how brightly halos shine. A halo of mass M has so far emitted `zeta(z) × weight(M, z)`
/// ionizing photons per baryon, and none if it is lighter than `min_mass_msun`. A region that has
/// collapsed whole counts with weight 1.
///
/// The functions only fill small tables, so their speed hardly matters.
template <class S>
concept SourceModel =
    requires(const S& sources, const Cosmology& cosmology, double mass, double z) {
      { sources.zeta(z) } -> std::convertible_to<double>;
      { sources.weight(mass, z) } -> std::convertible_to<double>;
      { sources.min_mass_msun(cosmology, z) } -> std::convertible_to<double>;
    };

}  // namespace reion
