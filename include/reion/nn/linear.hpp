#pragma once

#include <vector>

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// y = x Wᵀ + b along the last axis. `weight` is (out_features, in_features) and `bias` is
/// (out_features). Both start uniform within ±1/√in_features, as in PyTorch.
struct Linear {
  Index in_features = 0;
  Index out_features = 0;
  bool bias = true;

  [[nodiscard]] Extents output_shape(const Extents& input) const;
  [[nodiscard]] std::vector<Parameter> parameters(RandomStream& random) const;
  [[nodiscard]] AnyKernel prepare(const Extents& batch) const;
};

}  // namespace reion::nn
