#pragma once

#include "reion/density/snapshot.hpp"
#include "reion/signal/redshift_space.hpp"

namespace reion {

/// The brightness temperature of neutral gas at the mean density, if it is much hotter than the
/// CMB. Every model shares it, so that none can be told from another by its amplitude.
[[nodiscard]] double neutral_brightness_mk(const Cosmology& cosmology, double z);

/// Writes x_HI (1 - T_cmb / T_s), which takes the place of the neutral fraction below when the spin
/// temperature is not far above the CMB's. On the CPU. `emitting` may be either input.
template <Real T>
void emitting_fraction(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                       ViewOf<const T> spin_temperature_k, ViewOf<T> emitting);

struct BrightnessOptions {
  /// With the velocity of linear theory.
  RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient;
  int line_of_sight = 2;
  /// The views may hold only some planes along axis 0, from this one on, wrapping around the box.
  /// Cell moving needs the whole box.
  Index first_plane = 0;
};

/// Writes the 21-cm brightness temperature. `brightness_mk` may be `neutral_fraction` itself.
template <Real T>
void brightness_temperature(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                            ViewOf<T> brightness_mk, const BrightnessOptions& options = {});

/// The same, once it has checked that the fraction lies in [0, 1] and covers the whole box.
template <Real T>
void brightness_of_own_fraction(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                                ViewOf<T> brightness_mk, const BrightnessOptions& options = {}) {
  require_shape("the neutral fraction", neutral_fraction.shape(), snapshot.box().cells);
  const FieldSummary range =
      summarise<T>("the neutral fraction", neutral_fraction, snapshot.workspace());
  require_between("the lowest neutral fraction", range.min, 0, 1);
  require_between("the highest neutral fraction", range.max, 0, 1);
  brightness_temperature(snapshot, neutral_fraction, brightness_mk, options);
}

/// The same with the user's own velocity.
template <Real T>
void brightness_temperature(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                            const std::type_identity_t<Velocity<T>>& velocity,
                            ViewOf<T> brightness_mk,
                            RedshiftSpace redshift_space = RedshiftSpace::velocity_gradient);

}  // namespace reion
