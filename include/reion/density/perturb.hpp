#pragma once

#include "reion/density/initial_conditions.hpp"

namespace reion {

/// Writes the overdensity δ = ρ/ρ̄ - 1 at `redshift`, by moving the particles and depositing them
/// cloud-in-cell. Mass is conserved; nothing is smoothed or deconvolved. `density` may have any
/// strides, and is fastest to fill with the line of sight slowest in memory.
template <Real T>
void perturb(const InitialConditions<T>& initial, double redshift, ViewOf<T> density,
             Workspace& workspace);

}  // namespace reion
