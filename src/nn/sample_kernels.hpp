#pragma once

/// The vector loops that carry samples into a batch. They check nothing.

#include <cstdint>

#include "reion/nn/scaling.hpp"

namespace reion::nn {

enum class ScalingMap : std::uint8_t { apply, invert, apply_backward, invert_backward };

/// Maps `count` samples of `size` elements each. `from` and `to` may be the same.
void scale_samples(ScalingMap map, const Scaling& scaling, const float* from, float* to,
                   Index count, Index size);

/// A symmetry of a periodic image. Pixel (i, j) comes from (first_row ± i, first_column ± j), with
/// the minus along a reversed axis. The result, which must then be square, may be transposed.
struct Symmetry {
  Index height = 0;
  Index width = 0;
  Index first_row = 0;
  Index first_column = 0;
  bool reverses_rows = false;
  bool reverses_columns = false;
  bool transposes = false;
};

/// Copies one image through the symmetry, as (value − mean) / deviation.
void move_image(const Symmetry& symmetry, const float* from, float* to, float mean,
                float deviation);

}  // namespace reion::nn
