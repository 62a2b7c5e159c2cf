#pragma once

#include <span>
#include <string>
#include <vector>

#include "reion/inference/chain.hpp"

namespace reion {

/// Whether a chain can be trusted. The lists have an entry for each parameter, and describe the
/// steps after `burn_in`. No test can tell of a mode that no walker has found.
struct Diagnostics {
  /// Twice the steps that the mean log posterior took to level off, or five autocorrelation times
  /// if that is more. It is at most half the chain.
  Index burn_in = 0;
  /// In steps. It is infinite for a chain too short to tell.
  std::vector<double> autocorrelation_time;
  std::vector<double> effective_samples;
  std::vector<double> r_hat;
  /// The share of all proposals that were accepted.
  double acceptance = 0;
  Index failed = 0;
  /// Every walker moves, and every parameter has 50 autocorrelation times and R-hat below 1.05.
  bool converged = false;
  /// The verdict, its reason and any failures, in a sentence or two for the user.
  std::string statement;
};

/// A chain with fewer than `effective_samples` of any parameter does not count as converged.
[[nodiscard]] Diagnostics diagnose(const Chain& chain, Index effective_samples = 0);

/// The integrated autocorrelation time of `samples` (steps × walkers), in steps and at least 1.
///
/// The sum over lags stops at five times the estimate (Sokal's window). It is taken about the mean
/// of all walkers, so those that stay apart make it long.
[[nodiscard]] double autocorrelation_time(std::span<const double> samples, Index walkers);

/// Gelman and Rubin's R-hat over the two halves of every walker's path. It tends to 1 from above.
[[nodiscard]] double split_r_hat(std::span<const double> samples, Index walkers);

}  // namespace reion
