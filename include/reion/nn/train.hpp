#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "reion/nn/loss.hpp"
#include "reion/nn/model.hpp"
#include "reion/nn/optimizer.hpp"

namespace reion::nn {

/// Losses are means over samples, in the model's scaled units.
struct Epoch {
  Index number = 0;                       ///< From 1.
  double training_loss = 0;               ///< Of each batch as it was met, before its step.
  std::optional<double> validation_loss;  ///< At the epoch's end.

  friend bool operator==(const Epoch&, const Epoch&) = default;
};

struct TrainingOptions {
  Index epochs = 100;
  /// The last batch of an epoch takes what is left.
  Index batch_size = 64;
  /// Sets the order of the samples, which is new in each epoch.
  std::uint64_t seed = 1;
  AnyLoss loss = MeanSquaredError{};
  AnyOptimizer optimizer = Adam{};
  /// Scored after each epoch, and never learnt from.
  std::optional<Samples> validation;
  /// Called on the caller's thread after each epoch. Training stops if it returns false.
  std::function<bool(const Epoch&)> on_epoch;
};

/// Trains the model's network from its present parameters, with a fresh optimizer, and returns the
/// history. The samples are not copied. A loss or parameter that is not finite stops it with an
/// error. The result does not depend on the number of threads.
std::vector<Epoch> train(Model& model, const Samples& training, const TrainingOptions& options,
                         const Workspace& workspace);

}  // namespace reion::nn
