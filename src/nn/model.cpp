#include "reion/nn/model.hpp"

#include <utility>

namespace reion::nn {

void require_samples(std::string_view name, const Samples& samples, const Network& network) {
  require(!samples.inputs.empty(), "there are no ", name, " samples");
  require_batch(join("the ", name, " inputs"), samples.inputs, network.input_shape());
  require_batch(join("the ", name, " targets"), samples.targets, network.output_shape());
  require(samples.targets.shape()[0] == samples.count(), "there are ", samples.count(), ' ', name,
          " inputs, but ", samples.targets.shape()[0], " targets");
}

Model standardised_model(Network network, const Samples& training) {
  require_samples("training", training, network);
  return {.network = std::move(network),
          .input_scaling = Scaling::standardising(training.inputs),
          .output_scaling = Scaling::standardising(training.targets)};
}

}  // namespace reion::nn
