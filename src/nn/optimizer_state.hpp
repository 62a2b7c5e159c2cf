#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "reion/nn/network.hpp"
#include "reion/nn/optimizer.hpp"

namespace reion::nn {

/// What an optimizer remembers about a network, in runs that threads can update side by side.
class OptimizerState {
 public:
  OptimizerState(const AnyOptimizer& optimizer, Network& network) : optimizer_(&optimizer) {
    // A checkpoint's format depends on this.
    constexpr Index run_length = 16384;
    Index total = 0;
    for (std::size_t parameter = 0; parameter < network.parameters().size(); ++parameter) {
      if (!network.parameters()[parameter].trainable) continue;
      const MutableView values = network.parameter(parameter);
      weights_ += values.size();
      for (Index first = 0; first < values.size(); first += run_length) {
        const Index count = std::min(run_length, values.size() - first);
        runs_.push_back({.parameter = parameter,
                         .first = first,
                         .values = std::span(values).subspan(first, count),
                         .state = total});
        // Each run starts on a cache line.
        total += (optimizer.state_size * count + 15) / 16 * 16;
      }
    }
    numbers_.resize({total});
  }

  /// All of the state, to be saved or overwritten.
  [[nodiscard]] Tensor& numbers() { return numbers_; }

  void update(const std::vector<Tensor>& gradients, Index step, double rate_factor,
              const Workspace& workspace) {
    const auto update_run = [&](Index index, int /*thread*/) {
      const Run& run = runs_[index];
      optimizer_->update(
          {.values = run.values,
           .gradient = {gradients[run.parameter].data() + run.first, run.values.size()},
           .state = {numbers_.data() + run.state, optimizer_->state_size * run.values.size()},
           .step = step,
           .rate_factor = rate_factor});
    };
    const auto count = std::ssize(runs_);
    // A small network is updated sooner than a thread is woken.
    if (weights_ < 32768) {
      for (Index index = 0; index < count; ++index) update_run(index, 0);
    } else {
      workspace.parallel_for(count, std::cref(update_run));
    }
  }

 private:
  struct Run {
    std::size_t parameter = 0;
    Index first = 0;
    std::span<float> values;
    Index state = 0;  ///< Its place in `numbers_`.
  };

  const AnyOptimizer* optimizer_;
  std::vector<Run> runs_;
  Index weights_ = 0;
  Tensor numbers_;
};

}  // namespace reion::nn
