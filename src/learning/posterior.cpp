#include "reion/learning/posterior.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "reion/inference/sampler.hpp"
#include "reion/inference/scores.hpp"

namespace reion {
namespace {

class Target {
 public:
  Target(const Emulator& emulator, const GaussianLikelihood* likelihood,
         std::span<const double> fixed)
      : emulator_(emulator),
        likelihood_(likelihood),
        fixed_(fixed),
        free_(emulator.names().size() - fixed.size()),
        session_(emulator) {}

  /// Only the points inside the prior reach the network.
  void operator()(std::span<const double> points, std::span<double> log_posterior) {
    inside_.clear();
    const std::size_t size = emulator_.names().size();
    for (std::size_t n = 0; n < log_posterior.size(); ++n) {
      inside_.insert(inside_.end(), &points[n * free_], &points[n * free_] + free_);
      inside_.insert(inside_.end(), fixed_.begin(), fixed_.end());
      log_posterior[n] = emulator_.log_density(std::span(inside_).last(size));
      if (!std::isfinite(log_posterior[n])) inside_.resize(inside_.size() - size);
    }
    if (likelihood_ == nullptr || inside_.empty()) return;
    std::span<const double> models = session_(inside_);
    for (double& value : log_posterior) {
      if (!std::isfinite(value)) continue;
      value += (*likelihood_)(models.first(emulator_.outputs()));
      models = models.subspan(emulator_.outputs());
    }
  }

 private:
  const Emulator& emulator_;
  const GaussianLikelihood* likelihood_;
  std::span<const double> fixed_;
  std::size_t free_;
  Emulator::Session session_;
  std::vector<double> inside_;
};

}  // namespace

Marginal Marginal::of(const std::function<double(double)>& quantile) {
  return {quantile(0.5), {quantile(0.16), quantile(0.84)}, {quantile(0.025), quantile(0.975)}};
}

Posterior sample_posterior(const Emulator& emulator, const GaussianLikelihood* likelihood,
                           const PosteriorOptions& options) {
  require(options.fixed.size() < emulator.names().size(), "no parameter is left to sample");
  require(likelihood == nullptr || likelihood->model_size() == emulator.outputs(),
          "the likelihood does not take the emulator's ", emulator.outputs(), " outputs");
  Target target(emulator, likelihood, options.fixed);
  const BatchLogPosterior log_posterior = std::ref(target);
  const std::vector<std::string> names(emulator.names().begin(),
                                       emulator.names().end() - std::ssize(options.fixed));
  GaussianMixtureDensity prior = emulator.density();
  for (const double value : std::views::reverse(options.fixed)) prior = prior.given_last(value);
  const Guide guide = guide_towards(log_posterior, prior, options.walkers, options.seed);
  Posterior posterior{.chain = start_chain(names, guide.start, log_posterior)};
  posterior.diagnostics = sample_until_converged(
      posterior.chain, log_posterior, options.effective_samples, options.max_steps, options.seed,
      {.stretch = 0.05, .differential = 0.15, .independent = 0.8, .guide = &guide.density},
      options.progress);
  for (Index parameter = 0; parameter < std::ssize(names); ++parameter) {
    const std::vector<double> samples =
        posterior.chain.samples(parameter, posterior.diagnostics.burn_in);
    posterior.marginals.push_back(
        Marginal::of([&](double share) { return quantile(samples, share); }));
  }
  return posterior;
}

}  // namespace reion
