#pragma once

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// max(x, 0). Its slope at 0 is 0.
struct Relu {
  [[nodiscard]] static AnyKernel prepare(const Extents& batch);
};

/// x where x > 0, and alpha (eˣ − 1) elsewhere.
struct Elu {
  float alpha = 1;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

}  // namespace reion::nn
