#pragma once

#include <stdexcept>
#include <vector>

#include "nn/batches.hpp"
#include "nn/optimizer_state.hpp"
#include "reion/nn/train.hpp"

namespace reion::nn {

/// A loss or a parameter is no longer finite.
struct Divergence : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

/// Runs single epochs. What one does depends only on its number, the weights and the optimizer's
/// state. The arguments must outlive it.
class Trainer {
 public:
  /// Refuses samples that do not fit the model and the loss.
  Trainer(Model& model, const SampleSource& training, const TrainingOptions& options,
          const Workspace& workspace);

  /// Calls `after_batch` after each step.
  Epoch run_epoch(Index number, const std::function<void()>& after_batch);

  [[nodiscard]] Index batches_per_epoch() const { return batches_per_epoch_; }
  [[nodiscard]] Tensor& optimizer_state() { return optimizer_.numbers(); }

 private:
  /// The batch's loss times its size. It leaves the gradient in `gradient_`.
  double summed_loss(const Batches::Request& request, Index batch, Index epoch);
  double validation_loss(const SampleSource& samples, Index epoch);
  void put_in_order(Index count);

  Network* network_;
  const SampleSource* training_;
  const TrainingOptions* options_;
  const Workspace* workspace_;
  Batches batches_;
  Evaluator evaluator_;
  OptimizerState optimizer_;
  Index batches_per_epoch_;
  std::vector<Index> order_;
  Tensor gradient_;
};

}  // namespace reion::nn
