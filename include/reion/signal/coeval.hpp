#pragma once

#include <optional>

#include "reion/core/field.hpp"
#include "reion/density/initial_conditions.hpp"
#include "reion/ionization/any_model.hpp"
#include "reion/signal/redshift_space.hpp"
#include "reion/signal/spin_temperature.hpp"

namespace reion {

/// A whole box at one redshift.
template <Real T>
struct Coeval {
  Box box;
  double redshift = 0;
  double mean_x_hi = 0;
  /// What has been done to the brightness.
  RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient;
  Field<T> density;
  Field<T> neutral_fraction;
  Field<T> brightness_mk;
  /// From reionization-time models.
  std::optional<Field<T>> reionization_redshift;
  /// From a `ThermalModel`; the temperature only if it was asked for, or the brightness needed it.
  std::optional<PhotonCount> photons;
  std::optional<Field<T>> gas_temperature_k;
};

struct CoevalOptions {
  double redshift = 8;
  RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient;
  /// Otherwise `brightness_mk` is left empty.
  bool brightness = true;
  SpinTemperature spin_temperature = SpinTemperature::saturated;
  bool gas_temperature = false;
};

/// What a user may have besides a density.
template <Real T>
struct Companions {
  /// For the brightness, in place of linear theory's.
  std::optional<Velocity<T>> velocity;
  /// A model that has no use for them is refused.
  std::optional<Halos> halos;
  /// Of the halos that are sampled if none are given.
  std::uint64_t seed = 1;
};

template <Real T>
[[nodiscard]] Coeval<T> simulate_coeval(const ModelOf<T>& model,
                                        const InitialConditions<T>& initial,
                                        const CoevalOptions& options, Workspace& workspace);

/// The same without the density, for a snapshot that several models share. A reionization-time
/// model takes it as given.
template <Real T>
[[nodiscard]] Coeval<T> ionize_snapshot(const ModelOf<T>& model, Snapshot<T>& snapshot,
                                        const CoevalOptions& options,
                                        std::optional<Velocity<T>> velocity = {});

/// Ionizes the user's own density, of any strides. The result's `density` is left empty.
template <Real T>
[[nodiscard]] Coeval<T> ionize_density(const ModelOf<T>& model, const Cosmology& cosmology,
                                       const Box& box, ViewOf<const T> density,
                                       const CoevalOptions& options, Workspace& workspace,
                                       const Companions<T>& companions = {});

/// The memory that `simulate_coeval` needs besides the initial conditions.
template <Real T>
[[nodiscard]] double coeval_bytes(const ModelOf<T>& model, const Box& box) {
  return (9 + model.extra_fields) * box.field_bytes<T>();
}

}  // namespace reion
