#include "reion/learning/posterior.hpp"

#include <algorithm>
#include <cmath>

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

  /// Known models, drawn without replacement in proportion to their likelihood, so that every mode
  /// starts with about its share of the walkers.
  std::vector<double> starting_points(Index walkers, std::uint64_t seed) {
    const nn::ConstView known = emulator_.known_models().parameters;
    const Index count = known.shape()[0];
    std::vector<double> points;
    for (Index row = 0; row < count; ++row)
      points.insert(points.end(), known.rows(row, 1).begin(), known.rows(row, 1).begin() + free_);
    std::vector<double> values(count);
    (*this)(points, values);
    RandomStream random(seed, 1);
    std::vector<std::pair<double, Index>> ranked;
    for (Index row = 0; row < count; ++row) {
      const double own_density = emulator_.log_density(
          std::vector<double>(known.rows(row, 1).begin(), known.rows(row, 1).end()));
      const double weight = values[row] - own_density;
      if (std::isfinite(weight))
        ranked.emplace_back(weight - std::log(-std::log(1 - random.uniform())), row);
    }
    require(std::ssize(ranked) >= walkers, "only ", ranked.size(), " of the emulator's ", count,
            " known models are possible at all, which is too few for ", walkers, " walkers");
    std::ranges::sort(ranked, std::greater());
    std::vector<double> start;
    for (const auto& [key, row] : std::span(ranked).first(walkers))
      start.insert(start.end(), &points[row * free_], &points[row * free_] + free_);
    return start;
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
                           const PosteriorOptions& options, std::optional<Chain> resume) {
  require(options.fixed.size() < emulator.names().size(), "no parameter is left to sample");
  require(likelihood == nullptr || likelihood->model_size() == emulator.outputs(),
          "the likelihood does not take the emulator's ", emulator.outputs(), " outputs");
  Target target(emulator, likelihood, options.fixed);
  const BatchLogPosterior log_posterior = std::ref(target);
  const std::vector<std::string> names(emulator.names().begin(),
                                       emulator.names().end() - std::ssize(options.fixed));
  Posterior posterior{
      .chain = resume ? std::move(*resume)
                      : start_chain(names, target.starting_points(options.walkers, options.seed),
                                    log_posterior)};
  posterior.diagnostics = sample_until_converged(
      posterior.chain, log_posterior, options.effective_samples, options.max_steps, options.seed);
  for (Index parameter = 0; parameter < std::ssize(names); ++parameter) {
    const std::vector<double> samples =
        posterior.chain.samples(parameter, posterior.diagnostics.burn_in);
    posterior.marginals.push_back(
        Marginal::of([&](double share) { return quantile(samples, share); }));
  }
  return posterior;
}

}  // namespace reion
