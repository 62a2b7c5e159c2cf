#pragma once

#include "reion/density/snapshot.hpp"

namespace reion {

/// The brightness temperature of neutral gas at the mean density, if it is much hotter than the
/// CMB. Every model shares it, so that none can be told from another by its amplitude.
[[nodiscard]] double neutral_brightness_mk(const Cosmology& cosmology, double z);

struct BrightnessOptions {
  /// Divides by 1 + (∂v/∂r) / H, with the velocity of linear theory. Cells are not moved.
  bool velocity_gradient = true;
  int line_of_sight = 2;
  /// The views may hold only some planes along axis 0, from this one on, wrapping around the box.
  Index first_plane = 0;
};

/// Writes the 21-cm brightness temperature. `brightness_mk` may be `neutral_fraction` itself.
template <Real T>
void brightness_temperature(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                            ViewOf<T> brightness_mk, const BrightnessOptions& options = {});

/// The same with the user's own velocity along the last axis, as a comoving dx/dt.
template <Real T>
void brightness_temperature(Snapshot<T>& snapshot, ViewOf<const T> neutral_fraction,
                            ViewOf<const T> velocity_mpc_per_s, ViewOf<T> brightness_mk);

}  // namespace reion
