/// The three networks of Choudhury et al., and their scores.

#include <numeric>

#include "reion/inference/scores.hpp"
#include "reion/learning/fit.hpp"
#include "studies/igm.hpp"

namespace reion::study {
namespace {

Row log_power(const GasModel& model) {
  Row row = model.delta2;
  for (double& value : row) value = std::log(value);
  return row;
}

Row sources_of(const GasModel& model) {
  return {std::log10(model.m_min_msun), std::log(model.zeta)};
}

/// Bins that widen with the radius average out the noise of the rays.
Row coarse_sizes_and_fraction(const GasModel& model) {
  Row row;
  for (std::size_t first = 0, last = 0; first < model.sizes.size(); first = last) {
    last = std::min(first + 1 + first / 5, model.sizes.size());
    row.push_back(std::log(std::reduce(&model.sizes[first], model.sizes.data() + last, 1e-3)));
  }
  row.push_back(model.gas[3]);
  return row;
}

bool is_fitted(const GasModel& model) { return model.fitted; }

Outcomes outcomes_of(const Study& study, const Estimator& estimator, const GasModels& models,
                     const Columns& inputs, const Columns& targets) {
  return estimator.test(hold_examples(table_of(models, inputs), table_of(models, targets)),
                        study.workspace());
}

/// Takes targets from `first` on out of their logarithms, so that they are scored as in the paper.
Outcomes exponentiated(Outcomes outcomes, std::size_t first) {
  for (auto* table : {&outcomes.truth, &outcomes.predicted}) {
    for (Row& values : std::span(*table).subspan(first)) {
      for (double& value : values) value = std::exp(value);
    }
  }
  return outcomes;
}

/// Models with no fit of their sizes count for x_HII alone.
Outcomes gas_outcomes(const Study& study, const Estimator& estimator, const GasModels& models) {
  Outcomes outcomes =
      outcomes_of(study, estimator, where(models, is_fitted), compressed_power, gas_of);
  const Outcomes all = outcomes_of(study, estimator, models, compressed_power, gas_of);
  outcomes.truth[3] = all.truth[3];
  outcomes.predicted[3] = all.predicted[3];
  return outcomes;
}

/// The errors of SKA1-Low in 1080 hours: thermal noise, plus one field's sample variance.
Columns ska_errors(const Study& study) {
  const Json plan = gas_plan("power_law", 1, 1, 1, 1, 1);
  const Configuration setting({{"cosmology", plan["cosmology"]},
                               {"telescope", read_json(Study::source("gas/telescope.json"))}});
  SensitivityOptions options = setting.telescope.sensitivity;
  options.edges_per_mpc = plan["products"]["power"]["edges_per_mpc"].get<Row>();
  // Sample variance is proportional to the signal.
  options.signal = [](double /*k_per_mpc*/) { return 1; };
  const Sensitivity errors = sensitivity(setting.telescope.telescope, setting.cosmology,
                                         plan["redshift"], options, study.workspace());
  require(std::isfinite(std::ranges::max(errors.thermal_mk2)),
          "the telescope has no modes in one of the bands");
  return [errors](const GasModel& model) {
    Row row = errors.thermal_mk2;
    for (std::size_t i = 0; i < row.size(); ++i)
      row[i] += errors.sample_variance_mk2[i] * model.delta2[i];
    return row;
  };
}

}  // namespace

Row sizes_and_fraction(const GasModel& model) {
  // The root keeps the rare long rays from becoming outliers when each column is standardised.
  Row row = model.sizes;
  for (double& value : row) value = std::sqrt(value);
  row.push_back(model.gas[3]);
  return row;
}

GasModels with_noise(const GasModels& models, const Columns& deviations, Index copies,
                     std::uint64_t seed) {
  RandomStream random(seed);
  GasModels noisy;
  for (Index copy = 0; copy < copies; ++copy) {
    for (const GasModel& model : models) {
      noisy.push_back({.fitted = model.fitted, .gas = model.gas, .delta2 = model.delta2});
      for (std::size_t i = 0; const double deviation : deviations(model))
        noisy.back().delta2[i++] += deviation * random.normal();
    }
  }
  return noisy;
}

Estimator fit_on(const Study& study, const Recipe& recipe, const GasModels& training,
                 const GasModels& validation, const Columns& inputs, const Columns& targets) {
  return fit(recipe, hold_examples(table_of(training, inputs), table_of(training, targets)),
             hold_examples(table_of(validation, inputs), table_of(validation, targets)), {},
             study.workspace());
}

std::array<Estimator, 2> train_networks(const Study& study, const GasSplit& first,
                                        const GasSplit& second, Findings& findings) {
  const Columns ska = ska_errors(study);
  const GasModels fitted = where(first.training, is_fitted);
  const GasModels fitted_validation = where(first.validation, is_fitted);
  Recipe on_sizes = mlp_recipe(study, 4, 256, 100);
  on_sizes.standardise.inputs = false;
  const Estimator emulator =
      fit_on(study, on_sizes, first.training, first.validation, sizes_and_fraction, log_power);
  const Estimator gas = fit_on(study, mlp_recipe(study, 2, 256, 300), fitted, fitted_validation,
                               compressed_power, gas_of);
  const Estimator noise_trained =
      fit_on(study, mlp_recipe(study, 2, 256, 30), with_noise(fitted, ska, 10, 1),
             with_noise(fitted_validation, ska, 4, 2), compressed_power, gas_of);
  const Estimator source = fit_on(study, mlp_recipe(study, 3, 128, 400), second.training,
                                  second.validation, coarse_sizes_and_fraction, sources_of);

  for (const auto& [suffix, part] :
       {std::pair{"", &GasSplit::seen}, {"_unseen_fields", &GasSplit::unseen}}) {
    const GasModels noisy = with_noise(first.*part, ska, 1, 3);
    for (const auto& [name, outcomes] : std::map<std::string, Outcomes>{
             {"emulator",
              exponentiated(
                  outcomes_of(study, emulator, first.*part, sizes_and_fraction, log_power), 0)},
             {"igm", gas_outcomes(study, gas, first.*part)},
             {"igm_noisy", gas_outcomes(study, gas, noisy)},
             {"igm_noise_trained", gas_outcomes(study, noise_trained, noisy)},
             {"source", exponentiated(outcomes_of(study, source, second.*part,
                                                  coarse_sizes_and_fraction, sources_of),
                                      1)}}) {
      for (std::size_t i = 0; i < outcomes.truth.size(); ++i) {
        const Scores scores = score(outcomes.truth[i], outcomes.predicted[i]);
        findings.results[join("r2", suffix)][name].push_back(scores.r2);
        findings.results[join("rmse", suffix)][name].push_back(scores.rmse);
      }
      findings.figures[name] = {outcomes.truth, outcomes.predicted};
    }
  }
  for (const GasModel& model :
       std::span(first.unseen).first(std::min<std::size_t>(first.unseen.size(), 6))) {
    findings.figures["examples"].push_back({{"sizes", model.sizes}, {"gas", gas_of(model)}});
  }
  return {gas, emulator};
}

}  // namespace reion::study
