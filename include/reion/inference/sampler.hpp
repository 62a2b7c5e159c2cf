#pragma once

/// An affine-invariant ensemble sampler. Each step splits the walkers at random into two halves,
/// and moves each half in one batch with proposals that are built from the other.

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "reion/core/random.hpp"
#include "reion/core/workspace.hpp"
#include "reion/inference/chain.hpp"
#include "reion/inference/density.hpp"
#include "reion/inference/diagnostics.hpp"
#include "reion/inference/prior.hpp"

namespace reion {

/// Fills in a value, up to a constant, for each row of `points` (count × dimensions). -∞ rejects a
/// point. So do NaN, +∞ and an exception, which are counted as failures. If a batch throws, its
/// points are tried again one at a time, so that only the guilty are lost.
using BatchLogPosterior =
    std::function<void(std::span<const double> points, std::span<double> log_posterior)>;

using LogLikelihood = std::function<double(std::span<const double> point)>;

/// Adds independent priors to a likelihood, which never sees a point outside them.
[[nodiscard]] BatchLogPosterior with_priors(std::vector<Prior> priors,
                                            BatchLogPosterior log_likelihood);
[[nodiscard]] BatchLogPosterior with_priors(std::vector<Prior> priors,
                                            LogLikelihood log_likelihood);
/// Calls the likelihood from the workspace's threads at once. The workspace must outlive the
/// result.
[[nodiscard]] BatchLogPosterior with_priors(std::vector<Prior> priors, LogLikelihood log_likelihood,
                                            const Workspace& workspace);
BatchLogPosterior with_priors(std::vector<Prior>, LogLikelihood, const Workspace&&) = delete;

/// How often each kind of proposal is made, in proportion.
struct Moves {
  /// Along the line through another walker (Goodman & Weare 2010).
  double stretch = 0.1;
  /// By a multiple of the difference of two walkers (ter Braak 2006). One in ten takes the whole
  /// difference, which can carry it to another mode.
  double differential = 0.3;
  /// A fresh draw from Student's t distributions, fitted to the other half and to neighbourhoods
  /// within it. It is the quickest by far in a few dimensions, and is seldom accepted beyond 15.
  double independent = 0.6;
  /// If there is one, the fresh draws come from it. See `guide_towards`.
  const GaussianMixtureDensity* guide = nullptr;
};

/// A density near a posterior, and points that are drawn from that posterior, roughly.
struct Guide {
  GaussianMixtureDensity density;
  std::vector<double> start;  ///< Walkers × dimensions.
};

/// Moves each component of `prior` towards its own part of the posterior, by rounds of importance
/// sampling (after Cappé et al. 2008). Walkers alone seldom cross between thin, separate
/// components.
[[nodiscard]] Guide guide_towards(const BatchLogPosterior& log_posterior,
                                  const GaussianMixtureDensity& prior, Index walkers,
                                  std::uint64_t seed = 1);

struct SamplerOptions {
  /// How many to add. A step makes one proposal for each walker.
  Index steps = 1000;
  std::uint64_t seed = 1;
  Moves moves;
  /// If it throws, the chain keeps the steps made so far.
  Progress progress;
};

/// Walkers × dimensions starting points, each drawn again until its posterior is finite.
[[nodiscard]] std::vector<double> draw_start(
    const std::function<std::vector<double>(RandomStream&)>& draw, Index walkers,
    const BatchLogPosterior& log_posterior, std::uint64_t seed = 1);
[[nodiscard]] std::vector<double> draw_start(const std::vector<Prior>& priors, Index walkers,
                                             const BatchLogPosterior& log_posterior,
                                             std::uint64_t seed = 1);

/// `start` is walkers × dimensions. There must be at least 2 (dimensions + 1) walkers, and 16 per
/// dimension mix well. They must spread in every direction, and have finite posteriors.
[[nodiscard]] Chain start_chain(std::vector<std::string> names, std::span<const double> start,
                                const BatchLogPosterior& log_posterior);

/// Random numbers depend only on the seed, the step and the walker. So two calls equal one, even if
/// the chain is saved and loaded between them.
void advance(Chain& chain, const BatchLogPosterior& log_posterior, const SamplerOptions& options);

/// Advances until the chain has converged with `effective_samples` of every parameter, or has
/// `max_steps` in all. Too few effective samples then count as not converged. `progress` counts
/// the steps of each round.
Diagnostics sample_until_converged(Chain& chain, const BatchLogPosterior& log_posterior,
                                   Index effective_samples, Index max_steps, std::uint64_t seed,
                                   const Moves& moves = {}, const Progress& progress = {});

}  // namespace reion
