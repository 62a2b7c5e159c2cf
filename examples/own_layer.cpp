// A layer of your own, which lets a tiny network learn a parabola, and is saved with it.

#include <filesystem>
#include <iostream>

#include "reion/nn/model_files.hpp"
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

  nn::LayerKinds kinds = nn::LayerKinds::built_in();
  kinds.add<Square>("Square");
  const reion::Json architecture = reion::Json::parse(R"({"layers": [
    {"type": "Linear", "out_features": 8},
    {"type": "Square"},
    {"type": "Linear", "out_features": 1}]})");
  nn::Model model{nn::read_network(architecture, {1}, /*seed=*/1, kinds)};
  nn::train(model, {inputs, targets}, {.epochs = 5000}, workspace);

  nn::save_model("parabola", model, {{"learnt", "x squared"}}, kinds);
  const nn::SavedModel saved = nn::load_model("parabola", kinds);
  const nn::Tensor square = nn::Predictor(saved.model, workspace).predict(nn::Tensor({1, 1}, {3}));

  std::cout << "three squared: " << square[0] << '\n';
  for (const char* made : {"parabola/model.json", "parabola/weights.safetensors", "parabola"}) {
    std::filesystem::remove(made);
  }
}
