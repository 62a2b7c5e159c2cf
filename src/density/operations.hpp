#pragma once

/// The cell operations of the initial conditions.

#include <cstdint>
#include <numbers>

#include "core/cell_loops.hpp"

namespace reion {

/// A sheet that holds both k and -k must have one the conjugate of the other. Cells count k₁
/// fastest.
template <Real T>
struct MakeHermitian {
  View<T> real_parts;
  Index k2;

  constexpr void operator()(Index cell) const {
    const Index n0 = real_parts.shape()[0];
    const Index n1 = real_parts.shape()[1];
    const Index k0 = cell / n1;
    const Index k1 = cell % n1;
    const Index minus0 = wrap(-k0, n0);
    const Index minus1 = wrap(-k1, n1);
    T* mode = &real_parts(k0, k1, k2);
    const T* opposite = &real_parts(minus0, minus1, k2);
    if (mode == opposite) {
      mode[0] *= std::numbers::sqrt2_v<T>;
      mode[1] = 0;
    } else if (k1 > minus1 || (k1 == minus1 && k0 > minus0)) {
      mode[0] = opposite[0];
      mode[1] = -opposite[1];
    }
  }
};

/// Takes one component of the tidal tensor off the source of the second-order displacement.
template <Real T>
struct SubtractTide {
  const T* tide;
  T weight;
  /// For the first component, `source` holds δ, and starts from δ²/2.
  bool first;
  T* source;

  constexpr void operator()(Index i) const {
    source[i] = (first ? source[i] * source[i] / 2 : source[i]) - weight * tide[i] * tide[i];
  }
};

namespace gpu {

/// Draws every stored mode independently, with rms modulus `rms`(|k|).
template <Real T>
void draw_modes(const Spectrum<T>& modes, std::uint64_t seed, const RadialTable<T>& rms,
                Workspace& workspace);

}  // namespace gpu
}  // namespace reion
