#include "reion/nn/train.hpp"

#include <algorithm>
#include <utility>

#include "nn/checkpoint.hpp"
#include "nn/trainer.hpp"

namespace reion::nn {
namespace {

void set_parameters(Network& network, const std::vector<Parameter>& parameters) {
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    std::ranges::copy(parameters[i].values, network.parameter(i).begin());
  }
}

/// A sequence of epochs, which always holds a copy of the last whole one to fall back on.
class Run {
 public:
  Run(Model& model, const SampleSource& training, const TrainingOptions& options,
      const Workspace& workspace)
      : network_(model.network),
        options_(options),
        trainer_(model, training, options, workspace),
        state_{.parameters = network_.parameters()} {
    if (tracks_best()) state_.best_parameters = state_.parameters;
    if (options.checkpoint.empty()) return;
    state_.optimizer = trainer_.optimizer_state();
    checkpoint_.emplace(model, training, options);
    checkpoint_->resume(state_);
    set_parameters(network_, state_.parameters);
    trainer_.optimizer_state() = state_.optimizer;
    best_ = std::ranges::min_element(state_.history, {}, &Epoch::score) - state_.history.begin();
  }

  std::vector<Epoch> finish() {
    try {
      run_epochs();
    } catch (const Divergence& divergence) {
      set_parameters(network_, state_.parameters);
      if (!checkpoint_) throw;
      checkpoint_->save(state_);
      fail(divergence.what(), ". The checkpoint ", options_.checkpoint.string(),
           " holds the run up to epoch ", done());
    } catch (...) {
      set_parameters(network_, state_.parameters);
      if (checkpoint_ && done() > 0) checkpoint_->save(state_);
      throw;
    }
    if (checkpoint_) checkpoint_->save(state_);
    if (options_.keep_best) set_parameters(network_, state_.best_parameters);
    return std::move(state_.history);
  }

 private:
  void run_epochs() {
    const Index total = (options_.epochs - done()) * trainer_.batches_per_epoch();
    Index batches = 0;
    const std::function<void()> after_batch = [&] {
      if (options_.progress) options_.progress(++batches, total);
    };
    while (done() < options_.epochs && !out_of_patience()) {
      record(trainer_.run_epoch(done() + 1, after_batch));
      if (options_.on_epoch && !options_.on_epoch(state_.history.back())) break;
    }
    if (options_.progress && batches < total) options_.progress(total, total);
  }

  void record(const Epoch& epoch) {
    state_.history.push_back(epoch);
    state_.parameters = network_.parameters();
    if (epoch.score() < state_.history[best_].score()) best_ = done() - 1;
    if (tracks_best() && best_ == done() - 1) state_.best_parameters = state_.parameters;
    if (!checkpoint_) return;
    state_.optimizer = trainer_.optimizer_state();
    if (checkpoint_->due()) checkpoint_->save(state_);
  }

  [[nodiscard]] Index done() const { return std::ssize(state_.history); }
  /// A run that resumes from the checkpoint may ask for the best weights.
  [[nodiscard]] bool tracks_best() const {
    return options_.keep_best || !options_.checkpoint.empty();
  }
  [[nodiscard]] bool out_of_patience() const {
    return options_.patience > 0 && done() - 1 - best_ >= options_.patience;
  }

  Network& network_;
  const TrainingOptions& options_;
  Trainer trainer_;
  TrainingState state_;
  std::optional<Checkpoint> checkpoint_;
  Index best_ = 0;  ///< The first place in the history with the lowest score.
};

}  // namespace

Index TrainingOptions::mixture_components() const {
  const auto* mixture = loss.target<GaussianMixtureLoss>();
  return mixture != nullptr ? mixture->components : 0;
}

void TrainingOptions::validate() const {
  require_between("epochs", static_cast<double>(epochs), 1, 1e9);
  require_positive("batch_size", static_cast<double>(batch_size));
  require(patience >= 0, "patience is ", patience, ", but must not be negative");
  require(checkpoint_interval_seconds >= 0, "checkpoint_interval_seconds is ",
          checkpoint_interval_seconds, ", but must not be negative");
  require(loss && schedule, "training needs a loss and a schedule, but one is an empty function");
  require(optimizer.state_size >= 0, "the optimizer's state_size is ", optimizer.state_size,
          ", but must not be negative");
  optimizer.validate();
}

std::vector<Epoch> train(Model& model, const SampleSource& training, const TrainingOptions& options,
                         const Workspace& workspace) {
  options.validate();
  return Run(model, training, options, workspace).finish();
}

std::vector<Epoch> train(Model& model, const Samples& training, const TrainingOptions& options,
                         const Workspace& workspace) {
  const SampleSource source = training;
  return train(model, source, options, workspace);
}

}  // namespace reion::nn
