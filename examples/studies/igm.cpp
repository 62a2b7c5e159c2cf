/// Choudhury et al. (2025): from a power spectrum to the state of the gas, and on to the sources.

#include "studies/igm.hpp"

#include <numeric>

#include "reion/inference/scores.hpp"
#include "reion/learning/fit.hpp"

namespace reion::study {
namespace {

double length_mpc(const Study& study) { return study.by_scale(250, 500, 500) / hubble; }

GasModels models_of(const Study& study, const std::string& name, Json plan, Json& results) {
  if (study.by_scale(true, false, false)) plan["products"]["bubbles"]["rays"] = 10'000;
  const DataSet set = study.data_set(name, plan);
  GasModels models = gas_models(set);
  const auto share = [&](const auto& test) {
    return static_cast<double>(std::ranges::count_if(models, test)) /
           static_cast<double>(models.size());
  };
  Json& summary = results["sets"][name] = {
      {"models", models.size()},
      {"failed_fits", share([](const GasModel& model) { return !model.fitted; })},
      {"unresolved_fits",
       share([](const GasModel& model) { return model.fitted && !model.resolved; })},
      {"failed_draws", set.failed()},
      {"cpu_seconds", study.cpu_seconds(name)}};
  for (int tenth = 2; tenth < 9; ++tenth) {
    summary["share_by_tenth_of_x_hii"].push_back(
        share([&](const GasModel& model) { return static_cast<int>(10 * model.gas[3]) == tenth; }));
  }
  return models;
}

/// Eight fields for training, of whose models a few are held out, and four for testing.
GasSplit make_split(const Study& study, const std::string& physics, Index on_training_fields,
                    Index on_test_fields, std::uint64_t seed, Json& results) {
  const auto plan = [&](Index count, Index fields, std::uint64_t own_seed) {
    return gas_plan(physics, study.by_scale(40, 160, 300), length_mpc(study), count, fields,
                    own_seed);
  };
  GasSplit split{
      .training = models_of(study, physics, plan(on_training_fields, 8, seed), results),
      .unseen = models_of(study, physics + "_test", plan(on_test_fields, 4, seed + 1), results)};
  // Odd periods visit every field.
  split.seen = take_every(split.training, study.by_scale(5, 13, 13));
  split.validation = take_every(split.training, study.by_scale(5, 15, 15));
  return split;
}

/// The same draws on the same large-scale structure, on the paper's grid and on the default one.
Json compare_grids(const Study& study, Json& results) {
  std::array<GasModels, 2> grids;
  for (const int fine : {0, 1}) {
    const Index cells = fine == 1 ? study.by_scale(48, 300, 300) : study.by_scale(40, 160, 160);
    Json plan = gas_plan("power_law", cells, length_mpc(study), study.by_scale(4, 100, 100), 1, 30);
    plan.erase("accept");
    grids[fine] = models_of(study, join("grid_", cells), plan, results);
  }
  std::array<Row, 12> changes;
  for (std::size_t n = 0; n < grids[0].size(); ++n) {
    const GasModel& coarse = grids[0][n];
    const GasModel& fine = grids[1][n];
    for (std::size_t i = coarse.fitted && fine.fitted ? 0 : 3; i < 4; ++i)
      changes[i].push_back(coarse.gas[i] - fine.gas[i]);
    for (std::size_t i = 0; i < 8; ++i) changes[4 + i].push_back(coarse.delta2[i] / fine.delta2[i]);
  }
  Json json;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    if (changes[i].empty()) continue;
    json[i < 4 ? "gas_coarse_less_fine" : "power_coarse_over_fine"].push_back(
        {quantile(changes[i], 0.16), quantile(changes[i], 0.5), quantile(changes[i], 0.84)});
  }
  return json;
}

/// A model of another simulator, beside the training models that are nearest to it in sizes and in
/// power.
Json nearest_training_models(const Study& study, const GasModels& training,
                             const Estimator& emulator, const std::string& physics) {
  Json plan = gas_plan(physics, study.by_scale(40, 160, 300), length_mpc(study), 1, 1, 40);
  plan["accept"]["mean_x_hi"] = {0.3, 0.4};
  const GasModel stranger = gas_models(study.data_set("stranger_" + physics, plan)).front();
  const auto entry = [](const GasModel& model) {
    return Json{{"x_hii", model.gas[3]}, {"sizes", model.sizes}, {"delta2", model.delta2}};
  };
  const nn::Tensor logarithms =
      emulator.predict(table_of({stranger}, sizes_and_fraction), study.workspace());
  Json json{{"model", entry(stranger)},
            {"emulated_log_delta2", Row(logarithms.begin(), logarithms.end())}};
  for (const auto& [name, columns] : {std::pair<const char*, Columns>{"by_sizes", &GasModel::sizes},
                                      {"by_power", compressed_power}}) {
    std::vector<std::pair<double, std::size_t>> ranked;
    for (const GasModel& model : training)
      ranked.emplace_back(score(columns(stranger), columns(model)).mse, ranked.size());
    std::ranges::sort(ranked);
    for (const auto& [distance, number] : std::span(ranked).first(5))
      json[name].push_back(entry(training[number]));
  }
  return json;
}

}  // namespace

void run_igm(const Study& study) {
  Findings findings;
  Json& results = findings.results;
  const GasSplit first = make_split(study, "power_law", study.by_scale(120, 8000, 17'000),
                                    study.by_scale(24, 1466, 1466), 10, results);
  const GasSplit second = make_split(study, "stellar", study.by_scale(60, 3600, 6912),
                                     study.by_scale(12, 400, 768), 20, results);
  const std::array<GasModels, 3> families =
      gas_families(study, "family", study.by_scale(40, 80, 150), 250 / hubble,
                   study.by_scale(24, 1000, 4000), Json::object());
  results["grids"] = compare_grids(study, results);
  study.timed("igm", [&] {
    const auto [gas_estimator, emulator] = train_networks(study, first, second, findings);
    for (const char* physics : {"cv", "zr"})
      findings.figures["strangers"][physics] =
          nearest_training_models(study, first.training, emulator, physics);
    const Json chains = study.once(join("igm_chains_", fingerprint(Json(results["r2"]))), [&] {
      Findings own;
      run_chains(study, first, gas_estimator, own);
      return Json{own.results, own.figures};
    });
    results.update(chains[0]);
    findings.figures.update(chains[1]);
    leave_families_out(study, families, findings);
  });
  results["parameters"] = gas_names;
  study.finish("igm", results, findings.figures);
}

}  // namespace reion::study
