#pragma once

#include <optional>

#include "reion/core/field.hpp"
#include "reion/density/initial_conditions.hpp"
#include "reion/ionization/any_model.hpp"

namespace reion {

/// A whole box at one redshift.
template <Real T>
struct Coeval {
  Box box;
  double redshift = 0;
  double mean_x_hi = 0;
  Field<T> density;
  Field<T> neutral_fraction;
  Field<T> brightness_mk;
  /// From reionization-time models.
  std::optional<Field<T>> reionization_redshift;
};

struct CoevalOptions {
  double redshift = 8;
  /// See `BrightnessOptions`.
  bool velocity_gradient = true;
  /// Otherwise `brightness_mk` is left empty.
  bool brightness = true;
};

template <Real T>
[[nodiscard]] Coeval<T> simulate_coeval(const ModelOf<T>& model,
                                        const InitialConditions<T>& initial,
                                        const CoevalOptions& options, Workspace& workspace);

/// Ionizes the user's own density, which the result takes over. The brightness
/// uses `velocity_mpc_per_s` along the last axis if there is one.
template <Real T>
[[nodiscard]] Coeval<T> ionize_density(const ModelOf<T>& model, const Cosmology& cosmology,
                                       const Box& box, Field<T> density,
                                       const CoevalOptions& options, Workspace& workspace,
                                       std::optional<ViewOf<const T>> velocity_mpc_per_s = {});

/// The memory that `simulate_coeval` needs besides the initial conditions.
template <Real T>
[[nodiscard]] double coeval_bytes(const Box& box) {
  return 8.5 * box.field_bytes<T>();
}

}  // namespace reion
