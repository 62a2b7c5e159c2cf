#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "reion/nn/network.hpp"

namespace reion::nn {

enum class Mode : std::uint8_t { inference, training };
enum class Gradients : std::uint8_t { of_parameters, of_inputs, of_both };

/// Whether this processor has instructions for the precision.
[[nodiscard]] bool is_supported(Precision precision);

class ImageStack;

/// Runs a network forwards and backwards, and owns the kernels and buffers that this takes.
///
/// It never changes the network, so any number of evaluators, one to a host thread, can share one.
/// The network and the workspace must outlive it. No result depends on the thread count.
class Evaluator {
 public:
  /// Refuses a precision that the processor lacks.
  Evaluator(const Network& network, const Workspace& workspace,
            Precision precision = Precision::fp32);
  Evaluator(const Network&&, const Workspace&, Precision = {}) = delete;
  Evaluator(const Network&, const Workspace&&, Precision = {}) = delete;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  Evaluator(Evaluator&&) noexcept;
  Evaluator& operator=(Evaluator&&) noexcept;
  ~Evaluator();

  /// The outputs for a batch, valid until the next call. `inputs` must last until `backward`. In
  /// training, `seed` decides what is dropped out, and should differ from step to step.
  ConstView forward(ConstView inputs, Mode mode = Mode::inference, std::uint64_t seed = 0);

  /// The same for the batch of these `rows` of `samples`. Images are read where they lie.
  ConstView forward(ConstView samples, std::span<const Index> rows, Mode mode,
                    std::uint64_t seed = 0);

  /// Takes the gradient of a scalar with respect to the last outputs back through the network.
  void backward(ConstView output_gradient, Gradients wanted = Gradients::of_both);

  /// The results of the last `backward` that wanted them. They follow `Network::parameters`, and
  /// are zero for running statistics.
  [[nodiscard]] const std::vector<Tensor>& parameter_gradients() const {
    return parameter_gradients_;
  }
  [[nodiscard]] ConstView input_gradient() const { return input_gradients_.front(); }

  /// Moves the running statistics of `network`, which is this evaluator's, on by the last batch.
  /// That must have run in training.
  void update_statistics(Network& network) const;

 private:
  /// One layer, or a fused run of image layers.
  struct Step {
    std::span<const Network::Stage> stages;
    std::unique_ptr<ImageStack> images;
    Tensor output;
  };

  /// The kernels of the single layers, for one batch size.
  struct Plan {
    Index batch_size = 0;
    std::vector<std::unique_ptr<AnyKernel>> kernels;
  };

  ConstView run(ConstView inputs, Mode mode, std::uint64_t seed);
  /// Puts the plan for `batch_size` first.
  void select_plan(Index batch_size);
  [[nodiscard]] ConstView input_of(std::size_t step) const;

  const Network* network_;
  const Workspace* workspace_;
  Precision precision_;
  std::vector<Step> steps_;
  std::vector<Plan> plans_;  ///< The most recently used come first.
  ConstView inputs_;
  std::vector<Index> rows_;  ///< Of `inputs_`, or empty for all.
  Mode mode_ = Mode::inference;
  Tensor gathered_;
  std::vector<Tensor> next_values_;
  std::vector<Tensor> input_gradients_;  ///< Even steps write the first, and odd ones the second.
  std::vector<Tensor> parameter_gradients_;
};

}  // namespace reion::nn
