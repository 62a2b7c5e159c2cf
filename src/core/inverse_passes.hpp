#pragma once

/// The two halves of an inverse transform: along axis 0 into `KeptModes`, then within each plane.

#include "core/kept_modes.hpp"
#include "reion/core/fft.hpp"

namespace reion {

/// Filters the spectrum and transforms it along axis 0.
template <Real T>
void inverse_sheets(const Spectrum<T>& spectrum, const Filter<T>& filter, Planes planes,
                    const KeptModes<T>& kept, Workspace& workspace);

/// The same for a few planes and a series of sharp cuts. It sums the Fourier series directly and
/// keeps the sums, so a wider cut costs only its new shell of modes.
template <Real T>
class ShellSums {
 public:
  /// For more planes than this, transforms are faster.
  static constexpr Index max_planes = 64;

  ShellSums(const Spectrum<T>& spectrum, Planes planes, Workspace& workspace);

  /// A cut that is narrower than the last starts afresh.
  void widen(double max_k_per_mpc, const KeptModes<T>& kept, Workspace& workspace);

 private:
  Spectrum<T> spectrum_;
  Index planes_;
  Index pitch_;
  double max_k2_ = -1;
  /// As [k₂][k₁][plane].
  Scratch<std::complex<T>> sums_;
  /// For each k₀ ≥ 0: (cos, cos) for each plane, then (-sin, sin).
  Scratch<std::complex<T>> waves_;
};

template <Real T>
void inverse_planes(const KeptModes<T>& kept, const Shape& cells, Index planes,
                    Workspace& workspace, const CellSink<T>& sink);

}  // namespace reion
