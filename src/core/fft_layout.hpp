#pragma once

/// How the seam cuts a three-dimensional real transform into batches that stay in cache.
///
/// Within a plane, rows p and p + ⌈n₁/2⌉ are the real and imaginary parts of one complex line.
/// Between the passes, modes lie as [k₂][plane][k₁]; in a `Spectrum`, as [k₂][k₁][k₀].

#include <algorithm>
#include <complex>

#include "core/plans.hpp"

namespace reion {

/// One thread's buffers for a plane or a sheet.
template <Real T>
struct FftBuffers {
  using Complex = std::complex<T>;

  /// The number of row pairs in a plane.
  [[nodiscard]] static Index pairs(const Shape& cells) { return (cells[1] + 1) / 2; }

  /// A batch of lines along any axis, with room for a vector that overshoots.
  [[nodiscard]] static Index tile_size(const Shape& cells) {
    return batch_lines * (line_pitch(std::ranges::max(cells)) + 2);
  }

  [[nodiscard]] static Index size(const Shape& cells) {
    return 2 * tile_size(cells) + cells[2] * line_pitch(pairs(cells));
  }

  FftBuffers(Complex* memory, const Shape& cells)
      : input(memory), output(input + tile_size(cells)), paired(output + tile_size(cells)) {}

  Complex* input;
  Complex* output;
  /// The row pairs of one plane, transformed along axis 2, as [k₂][pair].
  Complex* paired;
};

template <Real T>
[[nodiscard]] T* as_reals(std::complex<T>* modes) {
  return reinterpret_cast<T*>(modes);
}

template <Real T>
[[nodiscard]] const T* as_reals(const std::complex<T>* modes) {
  return reinterpret_cast<const T*>(modes);
}

}  // namespace reion
