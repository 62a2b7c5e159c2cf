#include "reion/inference/sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "inference/proposals.hpp"
#include "reion/core/error.hpp"

namespace reion {
namespace {

/// Starting points take their streams from here up, and steps from 0.
constexpr std::uint64_t start_streams = std::uint64_t{1} << 63U;

/// The log posteriors of `count` points, with NaN for those that throw.
std::vector<double> evaluate(const BatchLogPosterior& log_posterior, std::span<const double> points,
                             Index count) {
  require(log_posterior != nullptr, "the posterior is an empty function");
  std::vector<double> values(count, NAN);
  try {
    log_posterior(points, values);
  } catch (...) {
    const Index dimensions = std::ssize(points) / count;
    for (Index k = 0; k < count; ++k) {
      values[k] = count == 1
                      ? NAN
                      : evaluate(log_posterior, points.subspan(k * dimensions, dimensions), 1)[0];
    }
  }
  return values;
}

/// What the posterior does at a point where it is not finite: "is -inf", or "throws: ...".
std::string describe_failure(const BatchLogPosterior& log_posterior,
                             std::span<const double> point) {
  try {
    double value = NAN;
    log_posterior(point, {&value, 1});
    return join("is ", value);
  } catch (const std::exception& error) {
    return join("throws: ", error.what());
  } catch (...) {
    return "throws";
  }
}

void require_enough_walkers(Index walkers, Index dimensions) {
  require(walkers >= 2 * (dimensions + 1), "there are ", walkers, " walkers, but ", dimensions,
          " parameters need at least ", 2 * (dimensions + 1));
}

/// Every walker's place, as a step changes it.
struct Ensemble {
  Index dimensions;
  std::vector<double> positions;
  std::vector<double> log_posteriors;
  ProposalCounts counts;

  [[nodiscard]] std::span<double> position(Index walker) {
    return std::span(positions).subspan(walker * dimensions, dimensions);
  }
};

/// A walker's random numbers are those of stream `first_stream` + its number.
void move_half(Ensemble& ensemble, std::span<const Index> moving, std::span<const Index> still,
               const BatchLogPosterior& log_posterior, const SamplerOptions& options,
               Index first_stream) {
  const Index dimensions = ensemble.dimensions;
  const Index count = std::ssize(moving);
  std::vector<double> others(still.size() * dimensions);
  for (Index k = 0; k < std::ssize(still); ++k)
    std::ranges::copy(ensemble.position(still[k]), others.begin() + k * dimensions);
  Proposals proposals(std::move(others), dimensions, options.moves);

  std::vector<double> points(count * dimensions);
  const auto point = [&](Index k) { return std::span(points).subspan(k * dimensions, dimensions); };
  std::vector<double> gain_needed(count);
  for (Index k = 0; k < count; ++k) {
    RandomStream random(options.seed, first_stream + moving[k]);
    const double log_hastings = proposals.propose(ensemble.position(moving[k]), point(k), random);
    gain_needed[k] = std::log(1 - random.uniform()) - log_hastings;
  }

  const std::vector<double> values = evaluate(log_posterior, points, count);
  for (Index k = 0; k < count; ++k) {
    if (!(values[k] < INFINITY)) {
      ++ensemble.counts.failed;
    } else if (values[k] - ensemble.log_posteriors[moving[k]] > gain_needed[k]) {
      ++ensemble.counts.accepted;
      std::ranges::copy(point(k), ensemble.position(moving[k]).begin());
      ensemble.log_posteriors[moving[k]] = values[k];
    }
  }
}

void take_step(Chain& chain, const BatchLogPosterior& log_posterior,
               const SamplerOptions& options) {
  const Index walkers = chain.walkers();
  const Index first_stream = chain.steps() * (walkers + 1);
  std::vector<Index> order(walkers);
  std::iota(order.begin(), order.end(), 0);
  // std::shuffle differs between standard libraries.
  RandomStream random(options.seed, first_stream + walkers);
  for (Index k = walkers - 1; k > 0; --k) std::swap(order[k], order[random.below(k + 1)]);

  const auto positions = chain.positions(chain.steps());
  const auto values = chain.log_posteriors(chain.steps());
  Ensemble ensemble{.dimensions = chain.dimensions(),
                    .positions = {positions.begin(), positions.end()},
                    .log_posteriors = {values.begin(), values.end()}};
  const auto first = std::span(order).first(walkers / 2);
  const auto second = std::span(order).subspan(walkers / 2);
  move_half(ensemble, first, second, log_posterior, options, first_stream);
  move_half(ensemble, second, first, log_posterior, options, first_stream);
  chain.append(ensemble.positions, ensemble.log_posteriors, ensemble.counts);
}

}  // namespace

std::vector<double> draw_start(const std::function<std::vector<double>(RandomStream&)>& draw,
                               Index walkers, const BatchLogPosterior& log_posterior,
                               std::uint64_t seed) {
  constexpr Index rounds = 1000;
  require(walkers > 0, "there are ", walkers, " walkers, but there must be at least 1");
  RandomStream random(seed, start_streams);
  std::vector<double> start;
  std::string last_failure;
  Index found = 0;
  for (Index round = 0; round < rounds && found < walkers; ++round) {
    std::vector<double> points = draw(random);
    const Index dimensions = std::ssize(points);
    for (Index k = 1; k < walkers; ++k) {
      const std::vector<double> point = draw(random);
      require(std::ssize(point) == dimensions, "one starting point has ", dimensions,
              " coordinates, and another ", point.size());
      points.insert(points.end(), point.begin(), point.end());
    }
    const std::vector<double> values = evaluate(log_posterior, points, walkers);
    for (Index k = 0; k < walkers && found < walkers; ++k) {
      const auto point = std::span(points).subspan(k * dimensions, dimensions);
      if (std::isfinite(values[k])) {
        start.insert(start.end(), point.begin(), point.end());
        ++found;
      } else if (round == rounds - 1 && last_failure.empty()) {
        last_failure = describe_failure(log_posterior, point);
      }
    }
  }
  require(found == walkers, "only ", found, " of ", rounds * walkers,
          " starting points have a finite log posterior, but ", walkers,
          " are needed; at another it ", last_failure);
  return start;
}

std::vector<double> draw_start(const std::vector<Prior>& priors, Index walkers,
                               const BatchLogPosterior& log_posterior, std::uint64_t seed) {
  const auto draw = [&](RandomStream& random) {
    std::vector<double> point;
    point.reserve(priors.size());
    for (const Prior& prior : priors) point.push_back(prior.quantile(random.uniform()));
    return point;
  };
  return draw_start(draw, walkers, log_posterior, seed);
}

Chain start_chain(std::vector<std::string> names, std::span<const double> start,
                  const BatchLogPosterior& log_posterior) {
  const Index dimensions = std::ssize(names);
  require(dimensions > 0 && std::ssize(start) % dimensions == 0, "the start has ", start.size(),
          " coordinates, which do not make whole walkers of ", dimensions, " parameters");
  const Index walkers = std::ssize(start) / dimensions;
  require_enough_walkers(walkers, dimensions);
  require(Cholesky::if_definite(estimate_covariance(start, dimensions), dimensions).has_value(),
          "the walkers start on one point, line or plane, which they could never leave: spread "
          "them in every direction");
  const std::vector<double> values = evaluate(log_posterior, start, walkers);
  for (Index k = 0; k < walkers; ++k) {
    if (std::isfinite(values[k])) continue;
    fail("the log posterior must be finite at the start, but for walker ", k, " it ",
         describe_failure(log_posterior, start.subspan(k * dimensions, dimensions)));
  }
  return {std::move(names), start, values};
}

void advance(Chain& chain, const BatchLogPosterior& log_posterior, const SamplerOptions& options) {
  require(options.steps >= 0, "steps is ", options.steps, ", but must be 0 or more");
  const auto& [stretch, differential, independent, guide] = options.moves;
  require(guide == nullptr || guide->dimensions() == chain.dimensions(),
          "the guide must have the chain's ", chain.dimensions(), " dimensions");
  require(std::min({stretch, differential, independent}) >= 0, "the moves' shares are ", stretch,
          ", ", differential, " and ", independent, ", but must be 0 or more");
  require_positive("the sum of the moves' shares", stretch + differential + independent);
  require_enough_walkers(chain.walkers(), chain.dimensions());
  for (Index step = 0; step < options.steps; ++step) {
    take_step(chain, log_posterior, options);
    if (options.progress) options.progress(step + 1, options.steps);
  }
}

Diagnostics sample_until_converged(Chain& chain, const BatchLogPosterior& log_posterior,
                                   Index effective_samples, Index max_steps, std::uint64_t seed,
                                   const Moves& moves, const Progress& progress) {
  require(effective_samples >= 0 && max_steps >= 0, "effective_samples and max_steps are ",
          effective_samples, " and ", max_steps, ", but must be 0 or more");
  for (;;) {
    Diagnostics diagnostics = diagnose(chain, effective_samples);
    if (diagnostics.converged || chain.steps() >= max_steps) return diagnostics;
    // Growing by a quarter wastes few steps, and costs about five diagnoses of the last chain.
    const Index steps =
        std::min(std::max<Index>(chain.steps() / 4, 100), max_steps - chain.steps());
    advance(chain, log_posterior,
            {.steps = steps, .seed = seed, .moves = moves, .progress = progress});
  }
}

}  // namespace reion
