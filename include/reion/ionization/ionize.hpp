#pragma once

#include "reion/ionization/any_model.hpp"

namespace reion {

/// Writes the neutral fraction at the snapshot's redshift, and returns its mean. A fully ionized
/// cell is exactly 0. The view may have any strides, and may not overlap the density.
///
/// A reionization-time model takes the snapshot's density as given, although it is meant to be the
/// density at the model's own redshift.
template <Real T>
double ionize(const ModelOf<T>& model, Snapshot<T>& snapshot, ViewOf<T> neutral_fraction);

/// Writes a reionization-time model's redshift for every cell, and checks that they are finite.
template <Real T>
FieldSummary reionization_redshift(const ModelOf<T>& model, Snapshot<T>& snapshot, ViewOf<T> z_re);

/// Writes 0 where `z_re` > `redshift` and 1 elsewhere, and returns the mean. The views may be the
/// same.
template <Real T>
double neutral_at(double redshift, ViewOf<const T> z_re, View<T> neutral_fraction,
                  Workspace& workspace);

/// The mean of a model's result, which is refused unless every cell lies in [0, 1].
template <Real T>
double checked_mean_neutral_fraction(View<const T> neutral_fraction, Workspace& workspace);

}  // namespace reion
