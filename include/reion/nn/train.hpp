#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "reion/nn/augmentation.hpp"
#include "reion/nn/loss.hpp"
#include "reion/nn/mixture.hpp"
#include "reion/nn/model.hpp"
#include "reion/nn/optimizer.hpp"
#include "reion/nn/schedule.hpp"

namespace reion::nn {

/// Losses are means over samples, in the model's scaled units.
struct Epoch {
  Index number = 0;                       ///< From 1.
  double training_loss = 0;               ///< Of each batch as it was met, before its step.
  std::optional<double> validation_loss;  ///< At the epoch's end.
  double rate_factor = 1;                 ///< The schedule's.

  /// What `patience` and `keep_best` judge by.
  [[nodiscard]] double score() const { return validation_loss.value_or(training_loss); }

  friend bool operator==(const Epoch&, const Epoch&) = default;
};

struct TrainingOptions {
  Index epochs = 100;
  /// The last batch of an epoch takes what is left. If that is one sample and the network keeps
  /// running statistics, the batch before takes it.
  Index batch_size = 64;
  /// Sets the order of the samples, their augmentation and what is dropped out.
  std::uint64_t seed = 1;
  /// It sees targets under the model's output scaling, or under the one that a mixture's implies.
  /// Targets of another shape than the outputs reach a user's loss unscaled.
  AnyLoss loss = MeanSquaredError{};
  AnyOptimizer optimizer = Adam{};
  Schedule schedule = ConstantSchedule{};
  Augmentation augmentation;
  /// Scored after each epoch, and never learnt from or augmented.
  std::optional<SampleSource> validation;
  /// Training stops after this many epochs with no new lowest score. Zero never stops it.
  Index patience = 0;
  /// Whether the model ends with the weights of the epoch with the lowest score, or of the last.
  bool keep_best = false;
  Precision precision = Precision::fp32;
  /// If this file exists, the run resumes from it, to the bits of a run that never stopped. It is
  /// replaced atomically after epochs, at the end, and before an error leaves `train`.
  std::filesystem::path checkpoint;
  /// The least time between checkpoints, but for the last.
  double checkpoint_interval_seconds = 1;
  /// Called on the caller's thread after each new epoch. Training stops if it returns false.
  std::function<bool(const Epoch&)> on_epoch;
  /// Counts the training batches of this call, so a resumed run starts from zero.
  Progress progress;

  /// Those of a `GaussianMixtureLoss`, and zero for any other.
  [[nodiscard]] Index mixture_components() const;

  /// Refuses impossible settings.
  void validate() const;
};

/// Trains the model's network from its present parameters with a fresh optimizer, or else from the
/// checkpoint, and returns the whole history. The result does not depend on the number of threads.
///
/// A loss or parameter that is not finite stops it with an error. After any error the model holds
/// the weights of the last whole epoch.
std::vector<Epoch> train(Model& model, const SampleSource& training, const TrainingOptions& options,
                         const Workspace& workspace);
std::vector<Epoch> train(Model& model, const Samples& training, const TrainingOptions& options,
                         const Workspace& workspace);

/// Columns epoch, training_loss, validation_loss (empty if there is none) and rate_factor, under a
/// header, with the digits that give back the same doubles.
[[nodiscard]] std::string history_csv(const std::vector<Epoch>& history);

}  // namespace reion::nn
