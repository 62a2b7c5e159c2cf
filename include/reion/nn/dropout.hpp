#pragma once

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// In training, zeroes each element with probability `p`, and scales the rest by 1 / (1 − p).
struct Dropout {
  double p = 0.5;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

}  // namespace reion::nn
