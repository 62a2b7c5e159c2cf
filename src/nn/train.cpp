#include "reion/nn/train.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "nn/optimizer_state.hpp"
#include "reion/nn/evaluator.hpp"

namespace reion::nn {
namespace {

std::vector<Index> in_order(Index count) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Fisher and Yates's shuffle, since `std::shuffle` differs between standard libraries.
std::vector<Index> shuffled(Index count, std::uint64_t seed, Index epoch) {
  // Streams counted from the top cannot meet those of the layers, which may have the same seed.
  RandomStream random(seed, ~static_cast<std::uint64_t>(epoch));
  std::vector<Index> order = in_order(count);
  for (Index i = count - 1; i > 0; --i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

void gather(ConstView all, std::span<const Index> rows, const Scaling& scaling, Tensor& batch) {
  const Extents sample = all.shape().sample();
  const Index size = sample.size();
  batch.resize(sample.batched(std::ssize(rows)));
  float* next = batch.data();
  for (const Index row : rows) next = std::copy_n(all.data() + row * size, size, next);
  scaling.apply(batch, batch);
}

class Trainer {
 public:
  Trainer(Model& model, const TrainingOptions& options, const Workspace& workspace)
      : model_(model),
        options_(options),
        workspace_(workspace),
        evaluator_(model.network, workspace),
        optimizer_(options.optimizer, model.network) {}

  Epoch run_epoch(const Samples& training, Index number) {
    Epoch epoch{.number = number};
    epoch.training_loss =
        sweep(training, shuffled(training.count(), options_.seed, number), Mode::training, number);
    // No loss has yet seen the last step, and a ReLU can hide a NaN from every one.
    for (const Parameter& parameter : model_.network.parameters()) {
      require_finite(join("training diverged in epoch ", number, ", in ", parameter.name),
                     parameter.values);
    }
    if (const auto& validation = options_.validation) {
      epoch.validation_loss =
          sweep(*validation, in_order(validation->count()), Mode::inference, number);
    }
    return epoch;
  }

 private:
  /// The mean loss of the samples. In training, each batch also takes a step.
  double sweep(const Samples& samples, std::span<const Index> order, Mode mode, Index epoch) {
    double sum = 0;
    for (Index batch = 1; !order.empty(); ++batch) {
      const auto rows = order.first(std::min<Index>(options_.batch_size, std::ssize(order)));
      order = order.subspan(rows.size());
      gather(samples.inputs, rows, model_.input_scaling, inputs_);
      gather(samples.targets, rows, model_.output_scaling, targets_);
      const ConstView outputs = evaluator_.forward(inputs_, mode);
      gradient_.resize(outputs.shape());
      const double loss = options_.loss(outputs, targets_, gradient_);
      require(std::isfinite(loss), "the ", mode == Mode::training ? "training" : "validation",
              " loss is ", loss, " in batch ", batch, " of epoch ", epoch,
              ": try a lower learning rate, or standardise the samples");
      sum += loss * static_cast<double>(rows.size());
      if (mode == Mode::training) {
        evaluator_.backward(gradient_, Gradients::of_parameters);
        optimizer_.step(evaluator_.parameter_gradients(), workspace_);
      }
    }
    return sum / static_cast<double>(samples.count());
  }

  const Model& model_;
  const TrainingOptions& options_;
  const Workspace& workspace_;
  Evaluator evaluator_;
  OptimizerState optimizer_;
  Tensor inputs_;
  Tensor targets_;
  Tensor gradient_;
};

}  // namespace

std::vector<Epoch> train(Model& model, const Samples& training, const TrainingOptions& options,
                         const Workspace& workspace) {
  require_positive("epochs", static_cast<double>(options.epochs));
  require_positive("batch_size", static_cast<double>(options.batch_size));
  require_samples("training", training, model.network);
  if (options.validation) require_samples("validation", *options.validation, model.network);

  Trainer trainer(model, options, workspace);
  std::vector<Epoch> history;
  for (Index number = 1; number <= options.epochs; ++number) {
    history.push_back(trainer.run_epoch(training, number));
    if (options.on_epoch && !options.on_epoch(history.back())) break;
  }
  return history;
}

}  // namespace reion::nn
