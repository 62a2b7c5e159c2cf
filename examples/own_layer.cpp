// A layer of your own, which lets a tiny network learn a parabola.

#include <iostream>

#include "reion/nn/nn.hpp"

namespace nn = reion::nn;

struct Square {
  void forward(const nn::Forward& pass) const {
    for (reion::Index i = 0; i < pass.input.size(); ++i) {
      pass.output[i] = pass.input[i] * pass.input[i];
    }
  }
  void backward(const nn::Backward& pass) const {
    for (reion::Index i = 0; i < pass.input.size(); ++i) {
      pass.input_gradient[i] = 2 * pass.input[i] * pass.output_gradient[i];
    }
  }
};

int main() {
  const nn::Tensor inputs({5, 1}, {-2, -1, 0, 1, 2});
  const nn::Tensor targets({5, 1}, {4, 1, 0, 1, 4});
  const reion::Workspace workspace(1);
  nn::Model model{nn::mlp({1, 8, 1}, Square{})};
  nn::train(model, {inputs, targets}, {.epochs = 5000}, workspace);
  const nn::Tensor square = nn::Predictor(model, workspace).predict(nn::Tensor({1, 1}, {3}));
  std::cout << "three squared: " << square[0] << '\n';
}
