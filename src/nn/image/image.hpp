#pragma once

/// Inside a run of image layers, images pass from step to step as rows of pixels. A pixel's
/// channels lie together, padded with finite numbers to whole vectors.

#include <algorithm>
#include <functional>

#include "reion/nn/tensor.hpp"

namespace reion::nn {

struct ImageShape {
  /// The floats in the widest vector.
  static constexpr Index alignment = 16;

  Index channels = 0;
  Index height = 0;
  Index width = 0;

  [[nodiscard]] static ImageShape of(const Extents& shape) {
    require(shape.rank() == 3, "its input has shape ", shape,
            ", but must be (channels, height, width)");
    return {shape[0], shape[1], shape[2]};
  }

  [[nodiscard]] Index lanes() const { return round_up(channels, alignment); }
  [[nodiscard]] Index pixels() const { return height * width; }
  [[nodiscard]] Index row_size() const { return width * lanes(); }
};

/// Consecutive samples that one thread takes through a step.
struct Chunk {
  Index number;
  Index first;
  Index count;
  int thread;
};

/// Calls `visit(sample, y)` for each row of the chunk's images, in order.
template <class Visit>
void for_rows(const Chunk& chunk, const ImageShape& shape, const Visit& visit) {
  for (Index sample = chunk.first; sample < chunk.first + chunk.count; ++sample) {
    for (Index y = 0; y < shape.height; ++y) visit(sample, y);
  }
}

/// Fills `row` with row `y` of a sample.
using RowReader = std::function<void(const Chunk& chunk, Index sample, Index y, float* row)>;
/// Takes each row of a sample in turn, and may overwrite it.
using RowWriter = RowReader;

}  // namespace reion::nn
