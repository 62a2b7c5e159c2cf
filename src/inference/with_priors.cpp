#include <algorithm>
#include <cmath>

#include "reion/core/error.hpp"
#include "reion/inference/sampler.hpp"

namespace reion {
namespace {

BatchLogPosterior point_by_point(LogLikelihood log_likelihood, const Workspace* workspace) {
  require(log_likelihood != nullptr, "the likelihood is an empty function");
  return [log_likelihood = std::move(log_likelihood), workspace](std::span<const double> points,
                                                                 std::span<double> values) {
    const Index count = std::ssize(values);
    const Index dimensions = std::ssize(points) / count;
    const auto evaluate = [&](Index k, int /*thread*/) {
      try {
        values[k] = log_likelihood(points.subspan(k * dimensions, dimensions));
      } catch (...) {
        // Alone, it can give its reason. In company, it would have the others evaluated again.
        if (count == 1) throw;
        values[k] = NAN;
      }
    };
    if (workspace != nullptr) return workspace->parallel_for(count, evaluate);
    for (Index k = 0; k < count; ++k) evaluate(k, 0);
  };
}

}  // namespace

BatchLogPosterior with_priors(std::vector<Prior> priors, BatchLogPosterior log_likelihood) {
  require(log_likelihood != nullptr, "the likelihood is an empty function");
  return [priors = std::move(priors), log_likelihood = std::move(log_likelihood)](
             std::span<const double> points, std::span<double> log_posterior) {
    const std::size_t dimensions = priors.size();
    require(points.size() == log_posterior.size() * dimensions, "there are ", dimensions,
            " priors, but ", points.size(), " coordinates for ", log_posterior.size(), " points");
    std::vector<double> inside;
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < log_posterior.size(); ++row) {
      const auto point = points.subspan(row * dimensions, dimensions);
      log_posterior[row] = 0;
      for (std::size_t i = 0; i < dimensions; ++i)
        log_posterior[row] += priors[i].log_density(point[i]);
      if (!std::isfinite(log_posterior[row])) continue;
      inside.insert(inside.end(), point.begin(), point.end());
      rows.push_back(row);
    }
    if (rows.empty()) return;
    std::vector<double> values(rows.size(), NAN);
    log_likelihood(inside, values);
    for (std::size_t k = 0; k < rows.size(); ++k) log_posterior[rows[k]] += values[k];
  };
}

BatchLogPosterior with_priors(std::vector<Prior> priors, LogLikelihood log_likelihood) {
  return with_priors(std::move(priors), point_by_point(std::move(log_likelihood), nullptr));
}

BatchLogPosterior with_priors(std::vector<Prior> priors, LogLikelihood log_likelihood,
                              const Workspace& workspace) {
  return with_priors(std::move(priors), point_by_point(std::move(log_likelihood), &workspace));
}

}  // namespace reion
