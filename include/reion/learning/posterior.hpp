#pragma once

#include <span>

#include "reion/inference/diagnostics.hpp"
#include "reion/learning/emulator.hpp"

namespace reion {

/// The median of one parameter, and its central intervals.
struct Marginal {
  double median = 0;
  std::array<double, 2> interval_68{};
  std::array<double, 2> interval_95{};

  /// From the quantile function.
  [[nodiscard]] static Marginal of(const std::function<double(double)>& quantile);
  [[nodiscard]] double width() const { return interval_68[1] - interval_68[0]; }
};

struct Posterior {
  Chain chain;
  Diagnostics diagnostics;
  std::vector<Marginal> marginals;
};

struct PosteriorOptions {
  /// Values for the emulator's last parameters, which are then not sampled.
  std::vector<double> fixed;
  Index effective_samples = 2000;
  Index walkers = 64;
  Index max_steps = 20'000;
  std::uint64_t seed = 1;
  Progress progress;
};

/// Samples an emulator's parameters, with the density of its training models as their prior. With
/// no `likelihood` it samples that prior.
[[nodiscard]] Posterior sample_posterior(const Emulator& emulator,
                                         const GaussianLikelihood* likelihood,
                                         const PosteriorOptions& options = {});

}  // namespace reion
