#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "reion/nn/train.hpp"

namespace reion::nn {

/// A run at the end of an epoch. All randomness follows from the seed and the epoch's number.
struct TrainingState {
  std::vector<Epoch> history;
  std::vector<Parameter> parameters;
  std::vector<Parameter> best_parameters;
  Tensor optimizer;
};

/// A run's file, in the safetensors format, and what marks it as this run's.
class Checkpoint {
 public:
  /// Refuses a path that cannot be written.
  Checkpoint(const Model& model, const SampleSource& training, const TrainingOptions& options);

  /// If the file exists, overwrites `state`, whose tensors must have their shapes already. Refuses
  /// the file of another run.
  void resume(TrainingState& state);

  /// Does nothing if the file holds this epoch already.
  void save(const TrainingState& state);
  /// Whether the interval has passed.
  [[nodiscard]] bool due() const;

 private:
  using Clock = std::chrono::steady_clock;

  const Model* model_;
  const TrainingOptions* options_;
  std::map<std::string, std::string> identity_;
  Index saved_epochs_ = -1;
  Clock::time_point saved_at_ = Clock::now();
};

}  // namespace reion::nn
