// Learns the radius of a bubble, with an error bar, from noisy images that are made on demand.

#include <cmath>
#include <iostream>

#include "reion/nn/nn.hpp"

namespace nn = reion::nn;

void make_image(reion::Index sample, nn::MutableView image, nn::MutableView radius) {
  reion::RandomStream random(7, sample);
  radius[0] = static_cast<float>(random.uniform(2, 7));
  for (int pixel = 0; pixel < 16 * 16; ++pixel) {
    const bool neutral = std::hypot(pixel / 16 - 8, pixel % 16 - 8) > radius[0];
    image[pixel] = static_cast<float>((neutral ? 25 : 0) + random.uniform(-20, 20));
  }
}

int main() {
  const nn::SampleSource training{1024, {1, 16, 16}, {1}, make_image};
  const nn::Network network(
      {1, 16, 16}, {nn::Conv2d{1, 8, 3, 1, 1}, nn::BatchNorm2d{8}, nn::Relu{}, nn::MaxPool2d{},
                    nn::Conv2d{8, 16, 3, 1, 1}, nn::Relu{}, nn::AdaptiveAvgPool2d{}, nn::Flatten{},
                    nn::Linear{16, 3}});

  const reion::Workspace workspace(1);
  nn::Model model = nn::standardised_model(network, training, {.mixture_components = 1});
  const nn::TrainingOptions options{
      .epochs = 20,
      .batch_size = 32,
      .loss = nn::GaussianMixtureLoss{.components = 1},
      .optimizer = nn::AdamW{.learning_rate = 1e-2},
      .schedule = nn::CosineSchedule{},
      .augmentation = {.flips = true, .rotations = true, .shifts = true}};
  std::cout << nn::history_csv(nn::train(model, training, options, workspace));

  nn::Tensor image({1, 1, 16, 16});
  nn::Tensor radius({1, 1});
  make_image(training.count, image, radius);
  const nn::Mixture answer(nn::Predictor(model, workspace).predict(image), 1);
  std::cout << "radius: " << answer.mean()[0] << " +- " << answer.deviation()[0] << " (exactly "
            << radius[0] << ")\n";
}
