// Against PyTorch in double precision. tests/data/pytorch/make_cases.py describes the cases.

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <algorithm>
#include <cmath>

#include "reion/nn/architecture.hpp"
#include "reion/nn/nn.hpp"

using namespace reion;
using namespace reion::nn;

namespace {

constexpr double agreement = 1e-4;
constexpr Index batches = 2;

struct Case {
  explicit Case(const std::string& stem)
      : tensors(read_safetensors(stem + ".safetensors").tensors),
        network(read_network(read_json(stem + ".json"), tensors.at("inputs").shape().sample())) {
    TensorFile start;
    for (const auto& [key, tensor] : tensors) {
      if (key.starts_with("start/")) start.tensors[key.substr(key.find('/') + 1)] = tensor;
    }
    set_weights(network, start);
  }

  [[nodiscard]] ConstView batch(const std::string& key, Index number) const {
    const Index size = tensors.at(key).shape()[0] / batches;
    return tensors.at(key).rows(number % batches * size, size);
  }

  /// Forwards, and backwards from the mean squared error.
  ConstView pass(Evaluator& evaluator, Mode mode, Index number, Gradients wanted) const {
    const ConstView outputs = evaluator.forward(batch("inputs", number), mode);
    Tensor gradient(outputs.shape());
    MeanSquaredError{}(outputs, batch("targets", number), gradient);
    evaluator.backward(gradient, wanted);
    return outputs;
  }

  /// Errors count against the tensor's largest value, so that small gradients are tested too.
  void check(const std::string& key, ConstView found) const {
    const Tensor& expected = tensors.at(key);
    CAPTURE(key);
    REQUIRE(found.shape() == expected.shape());
    require_finite(key, found);
    float largest = 0;
    float error = 0;
    for (Index i = 0; i < found.size(); ++i) {
      largest = std::max(largest, std::abs(expected[i]));
      error = std::max(error, std::abs(found[i] - expected[i]));
    }
    CHECK(error <= agreement * std::min(largest, 1.0F));
  }

  std::map<std::string, Tensor> tensors;
  Network network;
};

std::string each_case() {
  return join(REION_TEST_DATA "/pytorch/",
              GENERATE("solt", "norm_first", "kernels", "pools", "adaptive", "one_channel", "mlp",
                       "activations"));
}

}  // namespace

TEST_CASE("outputs, gradients and running statistics agree with PyTorch") {
  const std::string stem = each_case();
  const Mode mode = GENERATE(Mode::inference, Mode::training);
  const Gradients wanted =
      GENERATE(Gradients::of_both, Gradients::of_inputs, Gradients::of_parameters);
  CAPTURE(stem, wanted);
  Case peer(stem);
  const Workspace workspace(2);
  Evaluator evaluator(peer.network, workspace);
  const std::string prefix = mode == Mode::training ? "train/" : "eval/";

  peer.check(prefix + "outputs", peer.pass(evaluator, mode, 0, wanted));
  if (wanted != Gradients::of_parameters) {
    peer.check(prefix + "input_gradient", evaluator.input_gradient());
  }
  if (mode == Mode::training) evaluator.update_statistics(peer.network);
  const std::vector<Parameter>& parameters = peer.network.parameters();
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const auto& [name, values, trainable] = parameters[i];
    if (!trainable) {
      peer.check((mode == Mode::training ? "train/state/" : "start/") + name, values);
    } else if (wanted != Gradients::of_inputs) {
      peer.check(join(prefix, "gradient/", name), evaluator.parameter_gradients()[i]);
    }
  }
}

TEST_CASE("ten steps of Adam agree with PyTorch") {
  const std::string stem = each_case();
  CAPTURE(stem);
  Case peer(stem);
  const Workspace workspace(2);
  Evaluator evaluator(peer.network, workspace);
  const std::vector<Parameter>& parameters = peer.network.parameters();
  std::vector<std::vector<float>> states(parameters.size());

  for (Index step = 1; step <= 10; ++step) {
    peer.pass(evaluator, Mode::training, step - 1, Gradients::of_parameters);
    evaluator.update_statistics(peer.network);
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (!parameters[i].trainable) continue;
      const MutableView values = peer.network.parameter(i);
      const Tensor& gradient = evaluator.parameter_gradients()[i];
      states[i].resize(Adam::state_size * values.size());
      Adam{}.update({.values = {values.begin(), values.end()},
                     .gradient = {gradient.begin(), gradient.end()},
                     .state = states[i],
                     .step = step});
    }
  }
  for (const Parameter& parameter : parameters) {
    peer.check("adam/" + parameter.name, parameter.values);
  }
}
