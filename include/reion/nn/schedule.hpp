#pragma once

#include <functional>
#include <vector>

#include "reion/core/types.hpp"

namespace reion::nn {

/// The factor on the learning rate in the epoch that starts when `done` of `epochs` are over.
using Schedule = std::function<double(Index done, Index epochs)>;

struct ConstantSchedule {
  double operator()(Index /*done*/, Index /*epochs*/) const { return 1; }
};

/// PyTorch's `MultiStepLR`: the rate is multiplied by `gamma` after each milestone's epoch.
struct StepSchedule {
  std::vector<Index> milestones;
  double gamma = 0.1;

  double operator()(Index done, Index epochs) const;
};

/// PyTorch's `CosineAnnealingLR`: half a cosine from 1 down to `final_factor`.
struct CosineSchedule {
  /// PyTorch's `eta_min`, over the starting rate.
  double final_factor = 0;
  /// PyTorch's `T_max`. Zero takes the length of the run.
  Index epochs = 0;

  double operator()(Index done, Index run_epochs) const;
};

}  // namespace reion::nn
