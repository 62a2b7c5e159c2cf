#pragma once

#include "reion/nn/network.hpp"
#include "reion/nn/samples.hpp"
#include "reion/nn/scaling.hpp"

namespace reion::nn {

/// A network, with the scalings that let it take and give physical units.
struct Model {
  Network network;
  Scaling input_scaling = Scaling::identity(network.input_shape());
  Scaling output_scaling = Scaling::identity(network.output_shape());
};

struct Standardisation {
  /// Images that are left as they are can be trained on without a copy.
  bool inputs = true;
  bool targets = true;
  /// If the outputs describe a `Mixture`, its number of components.
  Index mixture_components = 0;
};

/// A model whose network sees the training inputs and targets with zero mean and unit variance.
/// It reads each sample at most once.
[[nodiscard]] Model standardised_model(Network network, const SampleSource& training,
                                       const Standardisation& options = {});
[[nodiscard]] Model standardised_model(Network network, const Samples& training,
                                       const Standardisation& options = {});

}  // namespace reion::nn
