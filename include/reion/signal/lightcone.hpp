#pragma once

#include <optional>

#include "reion/core/field.hpp"
#include "reion/density/initial_conditions.hpp"
#include "reion/ionization/any_model.hpp"
#include "reion/signal/history.hpp"
#include "reion/signal/lightcone_geometry.hpp"
#include "reion/signal/redshift_space.hpp"
#include "reion/signal/spin_temperature.hpp"

namespace reion {

struct LightconeOptions {
  double z_min = 6;
  double z_max = 16;
  /// The ratio of 1 + z between snapshots.
  double step = 1.02;
  /// Cells are moved in the finished lightcone, which takes as much memory again as the brightness.
  RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient;
  SpinTemperature spin_temperature = SpinTemperature::saturated;
  /// Ionizes the whole box at every node. By default a `SlabModel` does so at about a quarter of
  /// them, including the two around each of z25, z50 and z75, which are therefore unchanged. At the
  /// rest it ionizes only the planes that are kept, and the history is interpolated.
  bool whole_boxes = false;
  /// Gives a reionization-time model the density lightcone as one periodic box, as Solt et al. do,
  /// in place of the box at its own redshift. The history stays that box's.
  bool times_from_lightcone = false;
  /// Each of these takes as much memory as the brightness.
  bool keep_neutral_fraction = false;
  bool keep_density = false;
  /// Counts nodes.
  Progress progress;
};

/// The sky against redshift. Fields are (N₁, N₂, slices), lowest redshift first.
template <Real T>
struct Lightcone {
  /// The fields' extent: the simulated box, with as many cells along the last axis as slices.
  Box box;
  LightconeGeometry geometry;
  /// Over the whole box, at the nodes.
  History history;
  Field<T> brightness_mk;
  std::optional<Field<T>> neutral_fraction;
  std::optional<Field<T>> density;
  /// What has been done to the brightness. The other fields are in real space.
  RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient;
  /// How many nodes were ionized as whole boxes.
  Index whole_boxes = 0;
};

/// Holds one snapshot at a time, so memory does not grow with the number of nodes.
///
/// A reionization-time model is run once, on the density at its own redshift. Each slice is then
/// ionized at the slice's own redshift, so its cells are wholly neutral or wholly ionized.
template <Real T>
[[nodiscard]] Lightcone<T> simulate_lightcone(const ModelOf<T>& model,
                                              const InitialConditions<T>& initial,
                                              const LightconeOptions& options,
                                              Workspace& workspace);

/// The memory that `simulate_lightcone` needs besides the initial conditions. Checks the options.
template <Real T>
[[nodiscard]] double lightcone_bytes(const ModelOf<T>& model, const Cosmology& cosmology,
                                     const Box& box, const LightconeOptions& options);

}  // namespace reion
