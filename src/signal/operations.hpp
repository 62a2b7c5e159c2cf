#pragma once

/// The cell operations of the signal.

#include "core/cell_loops.hpp"
#include "reion/ionization/cell_physics.hpp"
#include "reion/signal/cell_physics.hpp"

namespace reion {

template <Real T>
struct Shine {
  T mean_neutral;
  const T* neutral_fraction;
  const T* density;
  const T* gradient;
  T* brightness;

  constexpr void operator()(Index i) const {
    brightness[i] = brightness_of(mean_neutral, neutral_fraction[i], density[i], gradient[i]);
  }
};

/// To be summed.
template <Real T>
struct CountNeutral {
  T redshift;
  const T* z_re;

  constexpr T operator()(Index i) const { return neutral_until(z_re[i], redshift); }
};

/// Adds a node's `value` at one pixel to the `n`th slice of its share.
template <Real T>
struct AddToSlice {
  const T* weights;
  /// At the share's first slice.
  T* lightcone;
  Index slices;

  constexpr void operator()(Index pixel, Index n, T value) const {
    lightcone[pixel * slices + n] += weights[n] * value;
  }
};

/// Ionizes one pixel of a slice, if the slice lies after its `z_re`.
template <Real T>
struct IonizeSlice {
  const T* redshifts;
  T* brightness;
  /// May be null.
  T* neutral_fraction;
  Index slices;

  constexpr void operator()(Index pixel, Index slice, T z_re) const {
    const T neutral = neutral_until(z_re, redshifts[slice]);
    brightness[pixel * slices + slice] *= neutral;
    if (neutral_fraction != nullptr) neutral_fraction[pixel * slices + slice] = neutral;
  }
};

namespace gpu {

/// Calls `operation(pixel, n, value)` for each pixel of the sky and each n below `count`, with the
/// value in plane n of `planes`, repeating.
template <Real T, class Operation>
void for_sightlines(const Operation& operation, View<const T> planes, Index count,
                    Workspace& workspace);

}  // namespace gpu
}  // namespace reion
