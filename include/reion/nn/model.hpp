#pragma once

#include "reion/nn/network.hpp"
#include "reion/nn/scaling.hpp"

namespace reion::nn {

/// Inputs and their right answers, in physical units, with one sample for each index along axis 0.
struct Samples {
  ConstView inputs;
  ConstView targets;

  [[nodiscard]] Index count() const { return inputs.shape()[0]; }
};

/// A network, with the scalings that let it take and give physical units.
struct Model {
  Network network;
  Scaling input_scaling = Scaling::identity(network.input_shape());
  Scaling output_scaling = Scaling::identity(network.output_shape());
};

/// Refuses samples that are empty, are not finite or do not fit the network.
void require_samples(std::string_view name, const Samples& samples, const Network& network);

/// A model whose network sees the training inputs and targets with zero mean and unit variance.
[[nodiscard]] Model standardised_model(Network network, const Samples& training);

}  // namespace reion::nn
