#pragma once

#include "reion/ionization/cell_physics.hpp"
#include "reion/sources/population.hpp"

namespace reion {

/// The root that `CollapseFit` takes of a relative collapsed fraction.
[[nodiscard]] double collapse_root(double relative_fraction);

/// Fits the collapsed fraction within `radius_mpc`, relative to the population's global mean.
template <Real T>
[[nodiscard]] CollapseFit<T> fit_collapse(const Population& population, double radius_mpc);

}  // namespace reion
