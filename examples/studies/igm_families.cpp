/// Does a network for x_HII survive a family of simulators that it has not met?

#include "reion/inference/scores.hpp"
#include "reion/nn/predictor.hpp"
#include "studies/igm.hpp"

namespace reion::study {
namespace {

constexpr Index components = 4;

Row fraction_of(const GasModel& model) { return {model.gas[3]}; }

Json scores_on(const Study& study, const Estimator& network, const GasModels& models) {
  const nn::Mixture mixture(nn::Predictor(network.members.front(), study.workspace())
                                .predict(table_of(models, compressed_power)),
                            components);
  const auto row = [](const nn::Tensor& column) { return Row(column.begin(), column.end()); };
  const Row truth = row(table_of(models, fraction_of));
  const Scores scores = score(truth, row(mixture.mean()));
  return {
      {"rmse", scores.rmse},
      {"bias", scores.bias},
      {"coverage_68", coverage(truth, row(mixture.quantile(0.16)), row(mixture.quantile(0.84)))},
      {"coverage_95", coverage(truth, row(mixture.quantile(0.025)), row(mixture.quantile(0.975)))}};
}

/// Every network has the same number of training models, and is tested on the families that it
/// lacks.
Json contest(const Study& study, const std::array<GasModels, 3>& families, bool noisy) {
  const std::size_t size = std::ranges::min(families, {}, &GasModels::size).size();
  const auto seen = [&](const GasModels& models, Index copies) {
    return noisy ? with_noise(models, twenty_per_cent, copies, copies) : models;
  };
  const auto trained_on = [&](const std::vector<std::size_t>& mix) {
    GasModels training;
    for (const std::size_t family : mix)
      training.insert(training.end(), families[family].begin(),
                      families[family].begin() + static_cast<Index>(size / mix.size()));
    const GasModels validation = take_every(training, 6);
    return fit_on(study, mlp_recipe(study, 2, 64, noisy ? 40 : 400, components), seen(training, 20),
                  seen(validation, 10), compressed_power, fraction_of);
  };
  Json json;
  Row mixed;
  Row single;
  for (std::size_t family = 0; family < 3; ++family) {
    const std::vector others{(family + 1) % 3, (family + 2) % 3};
    mixed.push_back((json["left_out"][family_names[family]] =
                         scores_on(study, trained_on(others), seen(families[family], 1)))["rmse"]);
    const Estimator alone = trained_on({family});
    for (const std::size_t other : others) {
      single.push_back((json["single"][join(family_names[family], " to ", family_names[other])] =
                            scores_on(study, alone, seen(families[other], 1)))["rmse"]);
    }
  }
  json.update({{"left_out_x_hii_rmse", mean_of(mixed)},
               {"single_family_x_hii_rmse", mean_of(single)},
               {"training_models", size}});
  return json;
}

}  // namespace

void leave_families_out(const Study& study, const std::array<GasModels, 3>& families,
                        Findings& findings) {
  Json& results = findings.results;
  results["families"] = {{"clean", contest(study, families, false)},
                         {"noisy", contest(study, families, true)}};
  for (const char* key : {"left_out_x_hii_rmse", "single_family_x_hii_rmse"})
    results[key] = results["families"]["clean"][key];
  Row truth;
  for (const GasModels& family : families) {
    for (const GasModel& model : family) truth.push_back(model.gas[3]);
  }
  results["guess_x_hii_rmse"] = deviation_of(truth);
}

}  // namespace reion::study
