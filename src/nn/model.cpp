#include "reion/nn/model.hpp"

#include <utility>

#include "nn/column_moments.hpp"
#include "reion/nn/mixture.hpp"

namespace reion::nn {

Model standardised_model(Network network, const SampleSource& training,
                         const Standardisation& options) {
  const Index components = options.mixture_components;
  Extents target_shape = options.targets ? network.output_shape() : training.target_shape;
  if (components != 0)
    target_shape = {MixtureLayout::of(network.output_shape(), components).targets};
  require_samples("training", training, network.input_shape(), target_shape);

  Model model{std::move(network)};
  ColumnMoments inputs;
  ColumnMoments targets;
  const auto add = [&](const Samples& some) {
    if (options.inputs) inputs.add(some.inputs);
    if (options.targets) targets.add(some.targets);
  };
  if (training.in_memory) {
    add(*training.in_memory);
  } else if (options.inputs || options.targets) {
    Tensor input(training.input_shape.batched(1));
    Tensor target(target_shape.batched(1));
    for (Index sample = 0; sample < training.count; ++sample) {
      training.read_finite("training", sample, {input.data(), training.input_shape},
                           {target.data(), target_shape});
      add({input, target});
    }
  }
  if (options.inputs) model.input_scaling = inputs.standardising();
  if (options.targets) {
    model.output_scaling = targets.standardising();
    if (components != 0)
      model.output_scaling = mixture_output_scaling(model.output_scaling, components);
  }
  return model;
}

Model standardised_model(Network network, const Samples& training, const Standardisation& options) {
  const SampleSource source = training;
  return standardised_model(std::move(network), source, options);
}

}  // namespace reion::nn
