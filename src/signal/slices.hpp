#pragma once

/// Loops from planes with the line of sight first to a lightcone, which has it last. All views are
/// contiguous.

#include <span>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/signal/lightcone_geometry.hpp"

namespace reion {

/// Adds plane n of `slab` to slice `share.first_slice` + n, with its weight. A slab with fewer
/// planes than the share has slices is a whole box, and repeats.
template <Real T>
void add_to_slices(View<const T> slab, const LightconeGeometry::Share& share, View<T> lightcone,
                   Workspace& workspace);

/// Puts out the cells that are ionized at their slice's redshift, and writes their neutral fraction
/// unless that view is empty.
template <Real T>
void ionize_slices(View<const T> z_re, std::span<const double> slice_redshift, View<T> brightness,
                   View<T> neutral_fraction, Workspace& workspace);

}  // namespace reion
