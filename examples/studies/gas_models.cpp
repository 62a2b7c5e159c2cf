#include "studies/gas_models.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace reion::study {
namespace {

/// Keeps the same number of models in each tenth of x_HII.
GasModels flattened(const GasModels& models) {
  std::array<GasModels, 7> bins;
  for (const GasModel& model : models)
    bins[std::clamp(static_cast<int>(10 * model.gas[3]) - 2, 0, 6)].push_back(model);
  const std::size_t each =
      std::max<std::size_t>(std::ranges::min(bins, {}, &GasModels::size).size(), 8);
  GasModels kept;
  for (std::size_t n = 0; n < each; ++n) {
    for (const GasModels& bin : bins) {
      if (n < bin.size()) kept.push_back(bin[n]);
    }
  }
  return kept;
}

}  // namespace

Json gas_plan(const std::string& physics, Index cells, double length_mpc, Index count, Index fields,
              std::uint64_t seed) {
  Json plan = read_json(Study::source("gas/common.json"));
  const bool own = physics == "power_law" || physics == "stellar";
  const Json source =
      read_json(Study::source(join(own ? "gas/" : "simulators/", physics, ".json")));
  plan.update({{"model", source["model"]}, {"priors", source["priors"]}});
  plan.update({{"box", {{"cells", cells}, {"length_mpc", length_mpc}}},
               {"count", count},
               {"density_seeds", fields},
               {"seed", seed}});
  // Sizes are in bins of 5/3 Mpc/h on any grid.
  plan["products"]["bubbles"]["bins"] = std::llround(length_mpc * hubble * 3 / 5);
  return plan;
}

GasModels gas_models(const DataSet& set) {
  const Json& box = set.configuration()["box"];
  const double cell_mpc = box["length_mpc"][0].get<double>() / box["cells"][0].get<double>();
  GasModels models;
  for (Index row = 0; row < set.count(); ++row) {
    Sample sample = set.sample(row);
    const auto row_of = [&](const char* name) {
      return Row(sample.arrays.at(name).values.begin(), sample.arrays.at(name).values.end());
    };
    const Row fit = row_of("bubbles_fit");
    GasModel model{.field = sample.density_seed,
                   .fitted = fit[3] > 0,
                   .resolved = fit[3] > 0 && std::exp(fit[1] - fit[2] * fit[2]) > cell_mpc,
                   .gas = {fit[0], fit[1], fit[2], 1 - sample.labels.at("mean_x_hi")},
                   .redshift = row_of("power_redshift")[0],
                   .sizes = row_of("bubbles"),
                   .delta2 = row_of("power"),
                   .m_min_msun = sample.parameters["model.sources.m_min_msun"],
                   .zeta = sample.labels["amplitude"]};
    const double area = std::reduce(model.sizes.begin(), model.sizes.end()) * 5 / 3;
    for (double& value : model.sizes) value = area > 0 ? value / area : 0;
    models.push_back(std::move(model));
  }
  return models;
}

std::array<GasModels, 3> gas_families(const Study& study, const std::string& name, Index cells,
                                      double length_mpc, Index count, const Json& changes) {
  // Each has a family, and a share of `count` that leaves about as many of each family once it is
  // flattened.
  const std::array<std::tuple<const char*, int, double>, 5> members{
      {{"cv", 0, 0.55}, {"fs", 0, 0.55}, {"mi", 0, 0.55}, {"zr", 1, 1.5}, {"power_law", 2, 1.1}}};
  std::array<GasModels, 3> families;
  for (std::uint64_t seed = 100; const auto& [physics, family, share] : members) {
    Json plan =
        gas_plan(physics, cells, length_mpc, std::llround(share * static_cast<double>(count)),
                 std::max<Index>(count / 8, 2), seed++);
    plan["products"]["bubbles"]["rays"] = 100'000;
    plan.merge_patch(changes);
    for (GasModel& model : gas_models(study.data_set(name + '_' + physics, plan)))
      families[family].push_back(std::move(model));
  }
  for (GasModels& family : families) {
    // Shuffled, so that thinning favours none of the family's members.
    std::ranges::sort(family, {}, [](const GasModel& model) {
      return RandomStream(model.field, std::llround(1e9 * model.gas[3]))();
    });
    family = flattened(family);
  }
  return families;
}

GasModels where(GasModels models, const std::function<bool(const GasModel&)>& keep) {
  std::erase_if(models, std::not_fn(keep));
  return models;
}

GasModels take_every(GasModels& models, std::size_t period) {
  std::array<GasModels, 2> parts;
  for (std::size_t n = 0; n < models.size(); ++n)
    parts[n % period == 0 ? 1 : 0].push_back(std::move(models[n]));
  models = std::move(parts[0]);
  return std::move(parts[1]);
}

nn::Tensor table_of(const GasModels& models, const Columns& columns) {
  require(!models.empty(), "no model is left");
  nn::Tensor table({std::ssize(models), std::ssize(columns(models.front()))});
  for (float* next = table.data(); const GasModel& model : models) {
    for (const double value : columns(model)) *next++ = static_cast<float>(value);
  }
  return table;
}

Recipe mlp_recipe(const Study& study, Index depth, Index width, Index epochs,
                  Index mixture_components) {
  Json json{{"network", {{"hidden", std::vector(depth, width)}}},
            {"epochs", study.by_scale<Index>(5, epochs, epochs)},
            {"optimizer", {{"kind", "adamw"}, {"learning_rate", 1e-3}}},
            {"schedule", {{"kind", "cosine"}}},
            {"keep_best", true}};
  if (mixture_components > 0)
    json["loss"] = {{"kind", "gaussian_mixture"}, {"components", mixture_components}};
  return Recipe::of(json);
}

}  // namespace reion::study
