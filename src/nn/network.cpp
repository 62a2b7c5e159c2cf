#include "reion/nn/network.hpp"

#include <algorithm>
#include <utility>

namespace reion::nn {

Network::Network(const Extents& input_shape, const std::vector<AnyLayer>& layers,
                 std::uint64_t seed) {
  require(!layers.empty(), "a network needs at least one layer");
  require(input_shape.rank() > 0 && input_shape.size() > 0,
          "a network cannot take samples of shape ", input_shape);
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const std::string name = layers[i].name().empty() ? std::to_string(i) : layers[i].name();
    try {
      add(layers[i], name, i == 0 ? input_shape : output_shape(), RandomStream(seed, i));
    } catch (const std::invalid_argument& error) {
      fail("layer ", name, ": ", error.what());
    }
  }
}

void Network::add(const AnyLayer& layer, const std::string& name, const Extents& input,
                  RandomStream random) {
  require(std::ranges::count(stages_, name, &Stage::name) == 0, "an earlier layer has that name");
  const Extents output = layer.output_shape(input);
  require(output.rank() > 0 && output.size() > 0, "its output cannot have shape ", output);
  std::vector<Parameter> made = layer.parameters(random);
  stages_.push_back({.layer = layer,
                     .name = name,
                     .input_shape = input,
                     .output_shape = output,
                     .first_parameter = parameters_.size(),
                     .parameter_count = made.size()});
  for (Parameter& parameter : made) {
    parameter.name = name + '.' + parameter.name;
    parameters_.push_back(std::move(parameter));
  }
}

MutableView Network::parameter(std::string_view name) {
  std::string names;
  for (Parameter& candidate : parameters_) {
    if (candidate.name == name) return candidate.values;
    names += (names.empty() ? "" : ", ") + candidate.name;
  }
  fail("the network has no parameter '", name, "'. It has: ", names.empty() ? "none" : names);
}

}  // namespace reion::nn
