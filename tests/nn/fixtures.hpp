#pragma once

#include <cmath>

#include "reion/nn/nn.hpp"

namespace reion::test {

[[nodiscard]] inline nn::Tensor random_tensor(const nn::Extents& shape, std::uint64_t stream) {
  nn::Tensor tensor(shape);
  RandomStream random(42, stream);
  for (float& value : tensor) value = static_cast<float>(random.uniform(-1, 1));
  return tensor;
}

[[nodiscard]] inline std::vector<float> values_of(nn::ConstView tensor) {
  return {tensor.begin(), tensor.end()};
}

/// The derivative of `scalar()` with respect to `variable`, by central differences.
template <class Scalar>
[[nodiscard]] double finite_difference(float& variable, float step, const Scalar& scalar) {
  const float middle = variable;
  variable = middle + step;
  const double above = scalar();
  variable = middle - step;
  const double below = scalar();
  variable = middle;
  return (above - below) / (2 * step);
}

/// A user's own layer: sin(frequency × x), which learns its frequency.
struct Sine {
  static std::vector<nn::Parameter> parameters(RandomStream& /*random*/) {
    return {{"frequency", nn::Tensor({1}, {1.5F})}};
  }

  static void forward(const nn::Forward& pass) {
    const float frequency = pass.parameters[0].values[0];
    for (Index i = 0; i < pass.input.size(); ++i) {
      pass.output[i] = std::sin(frequency * pass.input[i]);
    }
  }

  static void backward(const nn::Backward& pass) {
    const float frequency = pass.parameters[0].values[0];
    float sum = 0;
    for (Index i = 0; i < pass.input.size(); ++i) {
      const float slope = pass.output_gradient[i] * std::cos(frequency * pass.input[i]);
      pass.input_gradient[i] = slope * frequency;
      sum += slope * pass.input[i];
    }
    pass.parameter_gradients[0][0] = sum;
  }
};

}  // namespace reion::test
