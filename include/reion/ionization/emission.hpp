#pragma once

#include "reion/density/snapshot.hpp"
#include "reion/sources/emitters.hpp"

namespace reion {

/// The hydrogen and helium atoms in a cell of mean density. Fields of photons count in this unit.
[[nodiscard]] double atoms_per_cell(const Cosmology& cosmology, const Box& box);

/// Writes the photons that each cell of a contiguous view has emitted.
///
/// A halo law shines for `age_myr`, from the snapshot's halos, which are sampled if it has none.
/// A source model needs no age. It uses the snapshot's halos if there are any, and else each cell's
/// collapsed fraction, scaled to the global mean.
template <Real T>
void emit_photons(const Emitters& sources, double age_myr, Snapshot<T>& snapshot,
                  ViewOf<T> photons);

}  // namespace reion
