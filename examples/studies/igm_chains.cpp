/// Posteriors from spectra with 20% errors: by a chain through the emulator, and by a mixture
/// network.

#include <ctime>
#include <map>
#include <numbers>

#include "reion/inference/scores.hpp"
#include "reion/learning/posterior.hpp"
#include "studies/igm.hpp"

namespace reion::study {
namespace {

using Marginals = std::vector<Marginal>;

/// The emulator of Choudhury et al., trained on the fitted curves that a chain gives it.
Emulator chain_emulator(const Study& study, const GasModels& training,
                        const GasModels& validation) {
  const Index bins = std::ssize(training.front().sizes);
  Row log_r(bins);
  for (Index bin = 0; bin < bins; ++bin)
    log_r[bin] = std::log((static_cast<double>(bin) + 0.5) * 5 / 3);
  const Encoder curve{
      bins + 1, [log_r](std::span<const double> gas, float* input) {
        // The root of the log-normal, as for the measured sizes.
        const double height = std::sqrt(gas[0] / (gas[2] * std::sqrt(2 * std::numbers::pi)));
        for (const double x : log_r) {
          const double z = (x - gas[1]) / gas[2];
          *input++ = static_cast<float>(height) *
                     std::exp(static_cast<float>(std::max(-z * z / 4 - x / 2, -30.0)));
        }
        *input = static_cast<float>(gas[3]);
      }};
  Recipe recipe = mlp_recipe(study, 4, 256, 60);
  recipe.standardise.inputs = false;
  return {{gas_names.begin(), gas_names.end()},
          {table_of(training, gas_of), table_of(training, &GasModel::delta2)},
          {table_of(validation, gas_of), table_of(validation, &GasModel::delta2)},
          recipe,
          study.workspace(),
          curve};
}

/// The errors are 20% of the true power, and so join the emulator's own.
ModelError total_error(const Emulator& emulator) {
  ModelError error = emulator.error();
  for (Index i = 0; i < emulator.outputs(); ++i)
    error.relative_covariance[i * (emulator.outputs() + 1)] += 0.04;
  return error;
}

GaussianLikelihood likelihood_of(const Row& delta2, const Emulator& emulator) {
  return GaussianLikelihood({.values = delta2, .errors = Row(delta2.size(), 1e-6)},
                            total_error(emulator));
}

/// Parameters from the prior, each with data from the likelihood.
GasModels drawn_models(const Emulator& emulator, std::size_t count) {
  const Cholesky error(total_error(emulator).relative_covariance, emulator.outputs());
  Emulator::Session session(emulator);
  RandomStream random(8);
  GasModels models;
  while (models.size() < count) {
    const Row gas = emulator.density().draw(random);
    if (!std::isfinite(emulator.log_density(gas))) continue;
    Row delta2(emulator.outputs());
    for (double& value : delta2) value = random.normal();
    error.colour(delta2);
    std::ranges::transform(delta2, session(gas), delta2.begin(),
                           [](double noise, double power) { return power * (1 + noise); });
    models.push_back(
        {.gas = {gas[0], gas[1] - std::log(hubble), gas[2], gas[3]}, .delta2 = delta2});
  }
  return models;
}

/// Coverage, and the median width of the 68% interval over the prior's, for the truths that are
/// `chosen`.
Json calibration(const GasModels& truths, const std::vector<Marginals>& posteriors,
                 const Marginals& prior, const std::function<bool(const GasModel&)>& chosen) {
  Json json;
  for (std::size_t i = 0; i < prior.size(); ++i) {
    Row truth;
    std::array<Row, 4> ends;
    Row widths;
    for (std::size_t n = 0; n < truths.size(); ++n) {
      if (!chosen(truths[n])) continue;
      const Marginal& marginal = posteriors[n][i];
      truth.push_back(gas_of(truths[n])[i]);
      for (std::size_t end = 0; end < 4; ++end)
        ends[end].push_back((end < 2 ? marginal.interval_68 : marginal.interval_95)[end % 2]);
      widths.push_back(marginal.width() / prior[i].width());
    }
    if (truth.empty()) return {};
    json["truths"] = truth.size();
    json["coverage_68"].push_back(coverage(truth, ends[0], ends[1]));
    json["coverage_95"].push_back(coverage(truth, ends[2], ends[3]));
    json["width_over_prior"].push_back(quantile(widths, 0.5));
  }
  return json;
}

Json calibration_by_thirds(const GasModels& truths, const std::vector<Marginals>& posteriors,
                           const Marginals& prior) {
  Json json =
      calibration(truths, posteriors, prior, [](const GasModel& /*model*/) { return true; });
  for (int third = 0; third < 3; ++third) {
    json["by_third_of_x_hii"].push_back(
        calibration(truths, posteriors, prior, [&](const GasModel& model) {
          return std::min(static_cast<int>((model.gas[3] - 0.2) / 0.7 * 3), 2) == third;
        }));
  }
  return json;
}

std::vector<Marginals> neural_posteriors(const Study& study, const GasModels& training,
                                         const GasModels& validation, const GasModels& data) {
  constexpr Index components = 8;
  const Estimator network =
      fit_on(study, mlp_recipe(study, 3, 128, 30, components),
             with_noise(training, twenty_per_cent, 16, 5),
             with_noise(validation, twenty_per_cent, 4, 6), compressed_power, gas_of);
  const nn::Mixture mixture(nn::Predictor(network.members.front(), study.workspace())
                                .predict(table_of(data, compressed_power)),
                            components);
  std::map<double, nn::Tensor> quantiles;
  std::vector<Marginals> posteriors(data.size());
  for (Index entry = 0; entry < 4 * std::ssize(data); ++entry) {
    posteriors[entry / 4].push_back(Marginal::of([&](double share) {
      if (!quantiles.contains(share)) quantiles[share] = mixture.quantile(share);
      return quantiles[share][entry];
    }));
  }
  return posteriors;
}

/// The counterpart of Table 2: the first test model near the paper's ionized fraction.
void example_chain(const Study& study, const GasModels& truths, const Emulator& emulator,
                   const Estimator& gas_estimator, Findings& findings) {
  const GasModel model = std::ranges::min(
      truths, {}, [](const GasModel& other) { return std::abs(other.gas[3] - 0.329); });
  const GaussianLikelihood likelihood = likelihood_of(model.delta2, emulator);
  const std::clock_t start = std::clock();
  const Posterior posterior =
      sample_posterior(emulator, &likelihood,
                       {.effective_samples = study.by_scale(100, 4000, 4000),
                        .walkers = 32,
                        .max_steps = study.by_scale(100, 20'000, 20'000)});
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const nn::Tensor estimate =
      gas_estimator.predict(table_of({model}, compressed_power), study.workspace());
  Json& table = findings.results["example"] = {
      {"truth", gas_of(model)},
      {"network", Row(estimate.begin(), estimate.end())},
      {"cpu_seconds", seconds},
      {"converged", posterior.diagnostics.converged},
      {"effective_samples", std::ranges::min(posterior.diagnostics.effective_samples)}};
  for (Index i = 0; const Marginal& marginal : posterior.marginals) {
    table["chain_median"].push_back(marginal.median);
    table["chain_interval_68"].push_back(marginal.interval_68);
    findings.figures["chain"].push_back(
        posterior.chain.samples(i++, posterior.diagnostics.burn_in));
  }
}

}  // namespace

void run_chains(const Study& study, const GasSplit& set, const Estimator& gas_estimator,
                Findings& findings) {
  const GasModels training = where(set.training, &GasModel::fitted);
  const GasModels validation = where(set.validation, &GasModel::fitted);
  const Emulator emulator = chain_emulator(study, training, validation);
  GasModels truths = where(set.unseen, &GasModel::fitted);
  truths.resize(std::min<std::size_t>(truths.size(), study.by_scale(6, 1000, 1466)));
  const GasModels data = with_noise(truths, twenty_per_cent, 1, 4);
  const PosteriorOptions options{
      .effective_samples = 400, .walkers = 32, .max_steps = study.by_scale(100, 3000, 3000)};
  const Marginals prior =
      sample_posterior(emulator, nullptr, {.walkers = 32, .max_steps = 3000}).marginals;

  Json& results = findings.results;
  const auto run_on = [&](const char* name, const GasModels& observed) {
    std::vector<Marginals> posteriors(observed.size());
    Row converged(observed.size());
    study.workspace().parallel_for(std::ssize(observed), [&](Index n, int /*thread*/) {
      const GaussianLikelihood likelihood = likelihood_of(observed[n].delta2, emulator);
      PosteriorOptions own = options;
      own.seed = n;
      const Posterior posterior = sample_posterior(emulator, &likelihood, own);
      posteriors[n] = posterior.marginals;
      converged[n] = posterior.diagnostics.converged ? 1 : 0;
    });
    results[name] = calibration_by_thirds(observed, posteriors, prior);
    results[name]["converged"] = mean_of(converged);
    return posteriors;
  };
  run_on("chains", drawn_models(emulator, study.by_scale(6, 2000, 2000)));
  for (const char* key : {"coverage_68", "coverage_95"}) results[key] = results["chains"][key];
  const std::vector<Marginals> chains = run_on("chains_on_unseen_fields", data);

  const std::vector<Marginals> neural = neural_posteriors(study, training, validation, data);
  results["neural_posterior"] = calibration_by_thirds(truths, neural, prior);
  for (std::size_t i = 0; i < prior.size(); ++i) {
    Row shifts;
    Row widths;
    for (std::size_t n = 0; n < data.size(); ++n) {
      shifts.push_back(std::abs(neural[n][i].median - chains[n][i].median) /
                       (chains[n][i].width() / 2));
      widths.push_back(neural[n][i].width() / chains[n][i].width());
    }
    results["neural_posterior"]["shift_from_chain_in_sigma"].push_back(quantile(shifts, 0.5));
    results["neural_posterior"]["width_over_chain"].push_back(quantile(widths, 0.5));
  }
  example_chain(study, truths, emulator, gas_estimator, findings);
}

}  // namespace reion::study
