#pragma once

#include <cmath>
#include <vector>

#include "reion/nn/layer.hpp"

namespace reion::nn {

/// A weight whose first axis counts outputs, and their bias if any, as PyTorch starts them.
[[nodiscard]] inline std::vector<Parameter> uniform_parameters(const Extents& weight, bool bias,
                                                               RandomStream& random) {
  std::vector<Parameter> made;
  made.push_back({.name = "weight", .values = Tensor(weight)});
  if (bias) made.push_back({.name = "bias", .values = Tensor({weight[0]})});
  const double bound = 1 / std::sqrt(static_cast<double>(weight.sample().size()));
  for (Parameter& parameter : made) {
    for (float& value : parameter.values) value = static_cast<float>(random.uniform(-bound, bound));
  }
  return made;
}

}  // namespace reion::nn
