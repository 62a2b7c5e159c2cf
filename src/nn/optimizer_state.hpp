#pragma once

#include <algorithm>
#include <vector>

#include "reion/nn/network.hpp"
#include "reion/nn/optimizer.hpp"

namespace reion::nn {

/// What an optimizer remembers about a network, in runs that threads can update side by side.
class OptimizerState {
 public:
  OptimizerState(const AnyOptimizer& optimizer, Network& network) : optimizer_(&optimizer) {
    constexpr Index run_length = 16384;
    for (std::size_t parameter = 0; parameter < network.parameters().size(); ++parameter) {
      const MutableView values = network.parameter(parameter);
      for (Index first = 0; first < values.size(); first += run_length) {
        const Index count = std::min(run_length, values.size() - first);
        runs_.push_back({.parameter = parameter,
                         .first = first,
                         .values = std::span(values).subspan(first, count),
                         .state = Tensor({optimizer.state_size, count})});
      }
    }
  }

  void step(const std::vector<Tensor>& gradients, const Workspace& workspace) {
    ++steps_;
    workspace.parallel_for(std::ssize(runs_), [&](Index index, int) {
      Run& run = runs_[index];
      optimizer_->update(
          {.values = run.values,
           .gradient = {gradients[run.parameter].data() + run.first, run.values.size()},
           .state = run.state,
           .step = steps_});
    });
  }

 private:
  struct Run {
    std::size_t parameter = 0;
    Index first = 0;
    std::span<float> values;
    Tensor state;
  };

  const AnyOptimizer* optimizer_;
  std::vector<Run> runs_;
  Index steps_ = 0;
};

}  // namespace reion::nn
