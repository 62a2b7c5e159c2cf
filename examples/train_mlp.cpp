// Learns a damped wave from examples, then asks for its value and slopes at a new point.

#include <cmath>
#include <iostream>

#include "reion/nn/nn.hpp"

int main() {
  namespace nn = reion::nn;

  nn::Tensor inputs({2000, 2});
  nn::Tensor targets({2000, 1});
  reion::RandomStream random(1);
  for (reion::Index i = 0; i < 2000; ++i) {
    const float x = inputs[2 * i] = static_cast<float>(random.uniform(0, 6));
    const float damping = inputs[2 * i + 1] = static_cast<float>(random.uniform(0, 0.5));
    targets[i] = 30 * std::sin(x) * std::exp(-damping * x);
  }
  const nn::Samples training{inputs.rows(0, 1800), targets.rows(0, 1800)};
  const nn::Samples validation{inputs.rows(1800, 200), targets.rows(1800, 200)};

  const reion::Workspace workspace(1);
  nn::Model model = nn::standardised_model(nn::mlp({2, 64, 64, 1}, nn::Elu{}), training);
  const auto history = nn::train(
      model, training,
      {.epochs = 300, .optimizer = nn::Adam{.learning_rate = 1e-3}, .validation = validation},
      workspace);
  std::cout << "validation loss: " << history.back().validation_loss.value_or(0) << '\n';

  nn::Predictor predictor(model, workspace);
  const nn::Tensor point({1, 2}, {2.0F, 0.25F});
  const nn::Tensor slopes = predictor.input_gradient(point, nn::Tensor({1, 1}, {1.0F}));
  std::cout << "value: " << predictor.predict(point)[0] << " (exactly 16.55)\n"
            << "slopes: " << slopes[0] << ", " << slopes[1] << " (exactly -11.71, -33.09)\n";
}
