#pragma once

/// The CPU's passes over contiguous cells, for the models that work with fields of photons.

#include <algorithm>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/ionization/cell_physics.hpp"

namespace reion {

/// 1 + δ. An empty cell keeps a trace of gas, so that it is neutral until a bubble reaches it.
template <Real T>
[[nodiscard]] constexpr T gas_of(T overdensity) {
  return std::max(1 + overdensity, T{1e-10F});
}

/// Writes the photons that take each cell from neutral to ionized, if they come at a steady rate:
/// Δ θ / (1 - e^-θ), where θ = Δ × `recombinations` counts recombination times.
template <Real T>
void find_demand(View<const T> density, double recombinations, View<T> demand,
                 const Workspace& workspace);

/// Writes 1 + δ times the relative collapsed fraction at `smoothed`, which may be `mass` itself.
template <Real T>
void find_collapsed_mass(const CollapseFit<T>& fit, View<const T> smoothed, View<const T> density,
                         View<T> mass, const Workspace& workspace);

/// The demand that is met, and its derivative in `strength`.
struct Absorption {
  double photons = 0;
  double slope = 0;
};

template <Real T>
[[nodiscard]] double demand_met(View<const T> demand, View<const T> unmet,
                                const Workspace& workspace);

/// Writes `unmet` × exp(-`strength` × `exposure`) to `after`, and counts what that absorbs.
template <Real T>
Absorption expose(View<const T> demand, View<const T> unmet, View<const T> exposure,
                  double strength, View<T> after, const Workspace& workspace);

/// Calls `visit(i)` for each cell's index, with planes in parallel.
template <class Visit>
void for_all_cells(const Shape& cells, const Workspace& workspace, const Visit& visit) {
  const Index size = cells[1] * cells[2];
  workspace.parallel_for(cells[0], [&](Index plane, int) {
    for (Index i = plane * size; i < (plane + 1) * size; ++i) visit(i);
  });
}

}  // namespace reion
