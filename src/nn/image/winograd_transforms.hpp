#pragma once

/// The transforms of Winograd's F(4×4, 3×3) (Lavin & Gray 2016): y = Aᵀ [(G g Gᵀ) ⊙ (Bᵀ d B)] A.

#include <array>
#include <cstdint>

#include "reion/core/types.hpp"

namespace reion::nn::winograd {

enum class Transform : std::uint8_t {
  input,            ///< Bᵀ, from 6×6 to 6×6.
  weights,          ///< G, from 3×3 to 6×6.
  output,           ///< Aᵀ, from 6×6 to 4×4.
  output_gradient,  ///< A, from 4×4 to 6×6.
  weight_gradient,  ///< Gᵀ, from 6×6 to 3×3.
};

/// Square tiles, of which element (i, j) of tile t is the run of lanes at
/// `rows[i] + j × column_stride + t × tile_stride`. Runs start on cache lines.
template <class T>
struct Tiles {
  std::array<T*, 6> rows;
  Index column_stride;
  Index tile_stride;
};

void transform(Transform which, const Tiles<const float>& from, const Tiles<float>& to, Index tiles,
               Index lanes);

}  // namespace reion::nn::winograd
