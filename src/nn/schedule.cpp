#include "reion/nn/schedule.hpp"

#include <cmath>
#include <numbers>

#include "reion/core/error.hpp"

namespace reion::nn {

double StepSchedule::operator()(Index done, Index /*epochs*/) const {
  require_positive("the step schedule's gamma", gamma);
  double factor = 1;
  for (const Index milestone : milestones) {
    require(milestone >= 0, "a milestone is ", milestone, ", but must not be negative");
    if (milestone <= done) factor *= gamma;
  }
  return factor;
}

double CosineSchedule::operator()(Index done, Index run_epochs) const {
  require_between("the cosine schedule's final_factor", final_factor, 0, 1);
  const auto length = static_cast<double>(epochs != 0 ? epochs : run_epochs);
  require_positive("the cosine schedule's epochs", length);
  const double phase = std::numbers::pi * static_cast<double>(done) / length;
  return final_factor + (1 - final_factor) * (1 + std::cos(phase)) / 2;
}

}  // namespace reion::nn
