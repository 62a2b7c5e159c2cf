/// Makes the emulator that `reion infer` comes with, and tests it on simulations that it has not
/// seen.

#include <numbers>
#include <numeric>

#include "reion/inference/scores.hpp"
#include "reion/learning/gas_inference.hpp"
#include "studies/igm.hpp"

namespace reion::study {
namespace {

Row parameters_of(const GasModel& model) {
  return {model.gas[0], model.gas[1], model.gas[2], model.gas[3], model.redshift};
}

/// From eight bands of each model, with 20% errors.
Json test_inference(const Study& study, const SpectrumEmulator& model, const GasModels& truths) {
  std::vector<io::Band> bands;
  for (double k = 0.05; bands.size() < 8; k *= 1.35) bands.push_back({k, 1.35 * k, 0, 0, false});
  const Row weights = model.band_weights(bands);
  std::array<Row, 7> columns;
  columns.fill(Row(truths.size()));
  auto& [truth, median, low_68, high_68, low_95, high_95, flagged] = columns;
  study.workspace().parallel_for(std::ssize(truths), [&](Index n, int /*thread*/) {
    const Row& delta2 = truths[n].delta2;
    Observation observation{bands, std::clamp(truths[n].redshift, 7.0, 11.0)};
    RandomStream random(7, n);
    for (const double* row = weights.data(); io::Band& band : observation.bands) {
      band.error_mk2 = 0.2 * std::inner_product(delta2.begin(), delta2.end(),
                                                std::exchange(row, row + delta2.size()), 0.0);
      band.delta2_mk2 = band.error_mk2 * (5 + random.normal());
    }
    const GasEstimate estimate = model.infer(
        observation,
        {.effective_samples = 400, .walkers = 32, .max_steps = study.by_scale(100, 3000, 3000)});
    const Marginal& x = estimate.posterior.marginals[3];
    for (std::size_t i = 0;
         const double value :
         {truths[n].gas[3], x.median, x.interval_68[0], x.interval_68[1], x.interval_95[0],
          x.interval_95[1], estimate.unlike_training ? 1.0 : 0.0}) {
      columns[i++][n] = value;
    }
  });
  const Scores scores = score(truth, median);
  return {{"truths", truths.size()},
          {"x_hii_rmse", scores.rmse},
          {"x_hii_bias", scores.bias},
          {"coverage_68", coverage(truth, low_68, high_68)},
          {"coverage_95", coverage(truth, low_95, high_95)},
          {"flagged_as_unlike_training", mean_of(flagged)}};
}

}  // namespace

void run_shipped_model(const Study& study) {
  const Index cells = study.by_scale(24, 96, 192);
  const double length_mpc = study.by_scale(300, 300, 600);
  // Even in ln k, but no narrower than the spacing of the modes.
  const double fundamental = 2 * std::numbers::pi / length_mpc;
  Row edges{1.2 * fundamental};
  while (edges.back() < 0.9 * fundamental * static_cast<double>(cells) / 2)
    edges.push_back(edges.back() + std::max(0.7 * fundamental, 0.16 * edges.back()));
  const Json changes{{"redshift", nullptr},
                     {"priors", {{"redshift", {{"uniform", {6.9, 11.1}}}}}},
                     {"products", {{"power", {{"edges_per_mpc", edges}}}}}};
  const std::array<GasModels, 3> families =
      gas_families(study, "shipped", cells, length_mpc, study.by_scale(60, 1400, 6000), changes);

  // Whole density fields are held out.
  const auto part_of = [](const GasModel& model) { return RandomStream(model.field)() % 8; };
  GasModels training;
  GasModels validation;
  std::array<GasModels, 3> tests;
  Json results;
  for (std::size_t family = 0; family < 3; ++family) {
    const GasModels usable = where(families[family], &GasModel::fitted);
    for (const GasModel& model : usable)
      (part_of(model) == 0   ? tests[family]
       : part_of(model) == 1 ? validation
                             : training)
          .push_back(model);
    results["models"][family_names[family]] = {
        {"with_a_fit", usable.size()}, {"without", families[family].size() - usable.size()}};
  }
  std::vector<std::string> names(gas_names.begin(), gas_names.end());
  names.emplace_back("redshift");
  Emulator emulator(names,
                    {table_of(training, parameters_of), table_of(training, &GasModel::delta2)},
                    {table_of(validation, parameters_of), table_of(validation, &GasModel::delta2)},
                    mlp_recipe(study, 3, 96, 600), study.workspace());
  const std::vector<float> k =
      DataSet(study.folder() / "shipped_zr").sample(0).arrays.at("power_k").values;
  emulator.about = {{"k_per_mpc", k},
                    {"redshift_range", {7, 11}},
                    {"h", hubble},
                    {"assumptions",
                     "T_s >> T_cmb; x_HII between 0.2 and 0.9; physics within a mix of excursion "
                     "sets, zreion and radiative transfer; h = 0.7, Omega_m = 0.27."}};
  const std::filesystem::path folder = study.by_scale(true, false, false)
                                           ? study.folder() / "igm"
                                           : Study::source("../../models/igm");
  emulator.save(folder);

  const SpectrumEmulator saved{Emulator(folder)};
  results["k_per_mpc"] = k;
  for (Index i = 0; i < emulator.outputs(); ++i)
    results["relative_error"].push_back(
        std::sqrt(emulator.error().relative_covariance[i * (emulator.outputs() + 1)]));
  for (std::size_t family = 0; family < 3; ++family) {
    if (!tests[family].empty())
      results["unseen_fields"][family_names[family]] = test_inference(study, saved, tests[family]);
  }
  study.finish("shipped_model", results, {});
}

}  // namespace reion::study
