#pragma once

#include <cstdint>
#include <vector>

#include "reion/nn/activations.hpp"
#include "reion/nn/linear.hpp"
#include "reion/nn/network.hpp"

namespace reion::nn {

/// `Linear` layers through `widths`, from the input's to the output's, with `activation` between.
[[nodiscard]] inline Network mlp(const std::vector<Index>& widths,
                                 const AnyLayer& activation = Elu{}, std::uint64_t seed = 1) {
  require(widths.size() >= 2, "an MLP needs at least the widths of its input and output");
  std::vector<AnyLayer> layers;
  for (std::size_t i = 1; i < widths.size(); ++i) {
    if (i > 1) layers.push_back(activation);
    layers.emplace_back(Linear{.in_features = widths[i - 1], .out_features = widths[i]});
  }
  return {{widths.front()}, layers, seed};
}

}  // namespace reion::nn
