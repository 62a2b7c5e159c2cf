#pragma once

/// The excursion set's loops over contiguous cells.

#include <cstdint>
#include <span>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/ionization/cell_physics.hpp"

namespace reion {

/// For each cell, the largest radius at which it is the centre of an ionized sphere: 0 for none,
/// 1 for the smallest radius, and so on up.
using Mark = std::uint8_t;

/// Cells whose root exceeds `threshold` earn `mark`.
template <Real T>
struct Verdict {
  T threshold;
  Mark mark;
};

template <Real T>
void apply_verdict(Verdict<T> verdict, const T* roots, Mark* marks, Index count);

/// Replaces `roots` by those of `density`, and returns the sum of f/f̄. A threshold is known only
/// once the whole box is summed, so the old roots first get their `verdict`, in the same pass.
template <Real T>
double next_radius(Verdict<T> verdict, const CollapseFit<T>& fit, const T* density, T* roots,
                   Mark* marks, Index count);

/// Writes 0 for marked cells, and the partial ionization of the rest.
template <Real T>
void settle(const PartialIonization<T>& partial, const T* roots, const T* density,
            const Mark* marks, T* neutral_fraction, Index count);

/// Sets each mark to whether its cell lies strictly within the sphere of a marked centre, whose
/// radius is `radii_mpc[radii_mpc.size() - mark]`. `marks` is periodic: if it holds only some
/// planes of the box, the results near its first and last planes are meaningless.
void paint_spheres(View<Mark> marks, const Box& box, std::span<const double> radii_mpc,
                   Workspace& workspace);

/// How many cells along `axis` a sphere reaches from its centre, up to half of the box.
[[nodiscard]] inline Index sphere_reach(const Box& box, int axis, double radius_mpc) {
  return std::min(static_cast<Index>(radius_mpc / box.cell_mpc(axis)), box.cells[axis] / 2);
}

}  // namespace reion
