#pragma once

#include <cstdint>
#include <vector>

#include "reion/nn/network.hpp"

namespace reion::nn {

enum class Mode : std::uint8_t { inference, training };
enum class Gradients : std::uint8_t { of_parameters, of_inputs, of_both };

/// Runs a network forwards and backwards, and owns the kernels and buffers that this takes.
///
/// It never changes the network, so any number of evaluators, one to a host thread, can share one.
/// The network and the workspace must outlive it. No result depends on the thread count.
class Evaluator {
 public:
  Evaluator(const Network& network, const Workspace& workspace);
  Evaluator(const Network&&, const Workspace&) = delete;
  Evaluator(const Network&, const Workspace&&) = delete;

  /// The outputs for a batch, valid until the next call. `inputs` must last until `backward`.
  ConstView forward(ConstView inputs, Mode mode = Mode::inference);

  /// Takes the gradient of a scalar with respect to the last outputs back through the network.
  void backward(ConstView output_gradient, Gradients wanted = Gradients::of_both);

  /// The results of the last `backward` that wanted them. They follow `Network::parameters`.
  [[nodiscard]] const std::vector<Tensor>& parameter_gradients() const {
    return parameter_gradients_;
  }
  [[nodiscard]] ConstView input_gradient() const { return input_gradients_.front(); }

 private:
  /// The kernels for one batch size.
  struct Plan {
    Index batch_size = 0;
    std::vector<AnyKernel> kernels;
  };

  /// Puts the plan for `batch_size` first.
  void select_plan(Index batch_size);
  [[nodiscard]] ConstView input_of(std::size_t stage) const;

  const Network* network_;
  const Workspace* workspace_;
  std::vector<Plan> plans_;  ///< The most recently used come first.
  ConstView inputs_;
  std::vector<Tensor> outputs_;          ///< One for each stage.
  std::vector<Tensor> input_gradients_;  ///< Even stages write the first, and odd ones the second.
  std::vector<Tensor> parameter_gradients_;
};

}  // namespace reion::nn
