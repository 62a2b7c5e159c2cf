#include <algorithm>
#include <cmath>

#include "inference/moments.hpp"
#include "reion/core/error.hpp"
#include "reion/inference/sampler.hpp"

namespace reion {
namespace {

using Component = GaussianMixtureDensity::Component;

constexpr int most_rounds = 8;
constexpr Index least_draws = 2000;
/// Adapting ends once this share of a round's draws is effective.
constexpr double efficient = 0.3;
/// The prior keeps this share of the guide, so that no place is out of reach.
constexpr double prior_share = 0.1;
/// A guide that is a little too wide costs less than one that is too narrow.
constexpr double widening = 1.3;
constexpr std::uint64_t stream = std::uint64_t{3} << 62U;

/// Draws from a guide, each with the logarithm of its importance weight. The largest is 0.
struct Draws {
  std::vector<double> points;
  std::vector<double> log_weights;

  [[nodiscard]] std::span<const double> point(std::size_t n) const {
    const std::size_t dimensions = points.size() / log_weights.size();
    return std::span(points).subspan(n * dimensions, dimensions);
  }
};

Draws draw_from(const GaussianMixtureDensity& guide, const BatchLogPosterior& log_posterior,
                Index count, RandomStream& random) {
  Draws draws{.log_weights = std::vector<double>(count)};
  for (Index n = 0; n < count; ++n)
    std::ranges::copy(guide.draw(random), std::back_inserter(draws.points));
  log_posterior(draws.points, draws.log_weights);
  for (std::size_t n = 0; double& value : draws.log_weights) {
    value = std::isfinite(value) ? value - guide.log_density(draws.point(n)) : -INFINITY;
    ++n;
  }
  const double largest = std::ranges::max(draws.log_weights);
  require(std::isfinite(largest), "none of ", count, " draws from the prior is possible at all");
  for (double& value : draws.log_weights) value -= largest;
  return draws;
}

double effective_share(const Draws& draws) {
  double sum = 0;
  double squares = 0;
  for (const double log_weight : draws.log_weights) {
    sum += std::exp(log_weight);
    squares += std::exp(2 * log_weight);
  }
  return sum * sum / squares / static_cast<double>(draws.log_weights.size());
}

/// Each draw is shared among the components as the prior shares it. A component moves only as far
/// as its effective number of draws supports.
void adapt(std::vector<Component>& components, const GaussianMixtureDensity& prior,
           const Draws& draws) {
  std::vector<Moments> moments;
  moments.reserve(components.size());
  for (const Component& component : components) moments.emplace_back(component.mean);
  std::vector<double> shares(components.size());
  std::vector<double> squares(components.size());
  double total = 0;
  for (std::size_t n = 0; n < draws.log_weights.size(); ++n) {
    const double weight = std::exp(draws.log_weights[n]);
    if (weight < 1e-9) continue;
    total += weight;
    prior.log_density(draws.point(n), shares);
    for (std::size_t c = 0; c < components.size(); ++c) {
      if (shares[c] < 1e-6) continue;
      moments[c].add(draws.point(n), weight * shares[c]);
      squares[c] += std::pow(weight * shares[c], 2);
    }
  }
  for (std::size_t c = 0; c < components.size(); ++c) {
    const Component seen = moments[c].scatter();
    auto& [weight, mean, covariance] = components[c];
    weight = std::lerp(weight, seen.weight / total, 0.9);
    if (squares[c] == 0) continue;
    const double count = seen.weight * seen.weight / squares[c];
    for (std::size_t i = 0; i < mean.size(); ++i)
      mean[i] = std::lerp(mean[i], seen.mean[i], count / (count + 1));
    const double trust = count / (count + 2 * static_cast<double>(mean.size()));
    for (std::size_t i = 0; i < covariance.size(); ++i)
      covariance[i] = std::lerp(covariance[i], widening * seen.covariance[i] / seen.weight, trust);
  }
}

std::vector<Component> weighing(std::vector<Component> components, double total) {
  double sum = 0;
  for (const Component& component : components) sum += component.weight;
  for (Component& component : components) component.weight *= total / sum;
  return components;
}

/// Draws without replacement in proportion to the weights, as the largest of Gumbel's variates.
std::vector<double> resample(const Draws& draws, Index walkers, RandomStream& random) {
  std::vector<std::pair<double, std::size_t>> ranked;
  for (std::size_t n = 0; n < draws.log_weights.size(); ++n) {
    if (std::isfinite(draws.log_weights[n]))
      ranked.emplace_back(draws.log_weights[n] - std::log(-std::log(1 - random.uniform())), n);
  }
  require(std::ssize(ranked) >= walkers, "only ", ranked.size(), " of ", draws.log_weights.size(),
          " draws are possible at all, which is too few for ", walkers, " walkers");
  std::ranges::sort(ranked, std::greater());
  std::vector<double> start;
  for (const auto& [key, n] : std::span(ranked).first(walkers))
    std::ranges::copy(draws.point(n), std::back_inserter(start));
  return start;
}

}  // namespace

Guide guide_towards(const BatchLogPosterior& log_posterior, const GaussianMixtureDensity& prior,
                    Index walkers, std::uint64_t seed) {
  require(walkers > 0, "there are ", walkers, " walkers, but there must be at least 1");
  RandomStream random(seed, stream);
  GaussianMixtureDensity guide = prior;
  std::vector<Component> adapted = weighing(prior.components(), 1);
  for (int round = 1;; ++round) {
    const Draws draws = draw_from(guide, log_posterior, std::max(least_draws, 8 * walkers), random);
    if (round == most_rounds || effective_share(draws) > efficient)
      return {std::move(guide), resample(draws, walkers, random)};
    adapt(adapted, prior, draws);
    std::vector<Component> mixed = weighing(adapted, 1 - prior_share);
    std::ranges::move(weighing(prior.components(), prior_share), std::back_inserter(mixed));
    guide = GaussianMixtureDensity(std::move(mixed));
  }
}

}  // namespace reion
