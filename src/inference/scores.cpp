#include "reion/inference/scores.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "reion/core/error.hpp"

namespace reion {

double mean_of(std::span<const double> values) {
  require(!values.empty(), "an empty list has no mean");
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Scores score(std::span<const double> truth, std::span<const double> predicted) {
  require(truth.size() == predicted.size(), "there are ", truth.size(), " truths but ",
          predicted.size(), " predictions");
  const double mean = mean_of(truth);
  const auto count = static_cast<double>(truth.size());
  Scores scores{.bias = mean_of(predicted) - mean};
  double variance = 0;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    scores.mse += std::pow(predicted[i] - truth[i], 2) / count;
    variance += std::pow(truth[i] - mean, 2) / count;
    scores.slope += (truth[i] - mean) * (predicted[i] - mean) / count;
  }
  if (std::ranges::min(truth) == std::ranges::max(truth)) variance = NAN;
  scores.rmse = std::sqrt(scores.mse);
  scores.r2 = 1 - scores.mse / variance;
  scores.slope /= variance;
  return scores;
}

double coverage(std::span<const double> truth, std::span<const double> low,
                std::span<const double> high) {
  require(low.size() == truth.size() && high.size() == truth.size(), "each of the ", truth.size(),
          " truths needs an interval");
  std::vector<double> inside(truth.size());
  for (std::size_t i = 0; i < truth.size(); ++i)
    inside[i] = truth[i] >= low[i] && truth[i] <= high[i] ? 1 : 0;
  return mean_of(inside);
}

double quantile(std::span<const double> values, double share) {
  require(!values.empty(), "an empty list has no quantile");
  require_between("a quantile's share", share, 0, 1);
  std::vector<double> ordered(values.begin(), values.end());
  const double at = share * static_cast<double>(ordered.size() - 1);
  const auto below = ordered.begin() + static_cast<std::ptrdiff_t>(at);
  std::ranges::nth_element(ordered, below);
  return below + 1 == ordered.end()
             ? *below
             : std::lerp(*below, *std::min_element(below + 1, ordered.end()), at - std::floor(at));
}

}  // namespace reion
