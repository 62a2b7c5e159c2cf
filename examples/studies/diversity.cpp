/// Solt, Pober & Bach: does training on several simulators help a network on another?

#include <chrono>

#include "reion/datasets/generate.hpp"
#include "reion/inference/scores.hpp"
#include "studies/simulators.hpp"

namespace reion::study {
namespace {

/// The scatter of zreion's Δz between densities, from the whole box and from the slices' own
/// history.
Json zreion_label_scatter(const Study& study) {
  Json plan = simulator_plan(study, "zr");
  plan.update({{"priors", nullptr},
               {"count", study.by_scale(3, 40, 20)},
               {"model", {{"kind", "zreion"}, {"z_mean", 10}, {"alpha", 0}}},
               {"products", {{"cube", {{"field", "neutral_fraction"}, {"planes", 512}}}}}});
  const DataSet set = study.data_set("zr_scatter", plan);
  std::vector<double> from_slices;
  for (Index row = 0; row < set.count(); ++row) {
    const Sample sample = set.sample(row);
    const std::vector<float>& cells = sample.arrays.at("cube").values;
    const std::vector<float>& redshifts = sample.arrays.at("cube_redshift").values;
    History history{{redshifts.begin(), redshifts.end()}, std::vector<double>(redshifts.size())};
    const double pixels = static_cast<double>(cells.size()) / static_cast<double>(redshifts.size());
    for (std::size_t i = 0; i < cells.size(); ++i)
      history.mean_x_hi[i % redshifts.size()] += cells[i] / pixels;
    // Sorting makes the noisy history monotonic.
    std::ranges::sort(history.mean_x_hi);
    from_slices.push_back(history.milestones().delta_z().value());
  }
  std::filesystem::remove_all(set.path());
  const std::vector<double> from_box = delta_z_of(set);
  return {{"slices", {mean_of(from_slices), deviation_of(from_slices)}},
          {"whole_box", {mean_of(from_box), deviation_of(from_box)}}};
}

/// One sample of each simulator and one training step at the paper's scale, on one thread, and the
/// whole from those.
Json paper_scale_cost(const Study& study) {
  Workspace alone(1);
  const Study paper(Scale::paper, study.folder() / "trial", alone);
  Json cost;
  double seconds = 0;
  double bytes = 0;
  for (const char* name : simulator_names) {
    Json plan = simulator_plan(paper, name);
    const double count = std::exchange(plan["count"], 1);
    const double sample_seconds =
        generate_data_set(DataSetPlan(plan), paper.folder() / name, alone).seconds;
    cost["sample_seconds"][name] = sample_seconds;
    seconds += count * sample_seconds;
    bytes += count *
             static_cast<double>(std::filesystem::file_size(paper.folder() / name / "samples.h5"));
  }
  std::filesystem::remove_all(study.folder() / "trial");

  Recipe recipe = recipe_named(paper, "faithful");
  const double steps = 22 * static_cast<double>(recipe.training.epochs) * 2400 / 64;
  nn::Tensor inputs({64, 30, 256, 256});
  for (Index i = 0; i < inputs.size(); ++i) inputs[i] = static_cast<float>(i * i % 1009) / 1009;
  std::vector<std::chrono::steady_clock::time_point> ends;
  recipe.training.epochs = 2;
  recipe.training.on_epoch = [&](const nn::Epoch& /*epoch*/) {
    return ends.push_back(std::chrono::steady_clock::now()), true;
  };
  std::ignore = fit(recipe, hold_examples(std::move(inputs), nn::Tensor({64, 1})), {}, {}, alone);
  const double step_seconds = std::chrono::duration<double>(ends.at(1) - ends.at(0)).count();
  cost.update({{"step_seconds", step_seconds},
               {"disk_gb", bytes / 1e9},
               {"simulation_hours_on_64_cores", seconds / 64 / 3600},
               {"training_hours_on_64_cores", steps * step_seconds / 64 / 3600}});
  return cost;
}

}  // namespace

void run_diversity(const Study& study) {
  const Simulators simulators(study);
  Json results{{"simulators", simulator_names}};
  Json figures;
  for (std::size_t set = 0; set < simulator_names.size(); ++set) {
    const char* name = simulator_names[set];
    results["sets"][name] = summary_of(simulators.sets()[set]);
    results["cost"]["simulation_cpu_seconds"][name] = study.cpu_seconds(name);
    figures["delta_z"][name] = delta_z_of(simulators.sets()[set]);
  }

  // Out-of-distribution errors, by the sets that a mix includes.
  std::array<std::vector<double>, simulator_names.size()> including;
  for (const std::size_t size : {1, 2, 3}) {
    const std::vector<MixResult> mixes =
        simulators.run(recipe_named(study, "faithful"), size, "diversity");
    const TransferSummary summary = TransferSummary::of(mixes);
    results["ood_mse"].push_back(summary.out_of_distribution_mse);
    results["in_distribution_mse"].push_back(summary.in_distribution_mse);
    results["guess_mean_mse"].push_back(summary.guess_in_distribution_mse);
    results["guess_mean_ood_mse"].push_back(summary.guess_out_of_distribution_mse);
    for (const MixResult& result : mixes) {
      const std::string name = name_of(result.mix);
      for (std::size_t set = 0; set < simulator_names.size(); ++set) {
        results["matrix"][name].push_back(result.mse(set));
        figures["outcomes"][name].push_back(
            {result.test[set].truth[0], result.test[set].predicted[0]});
        if (result.includes(set))
          including[set].push_back(TransferSummary::of({&result, 1}).out_of_distribution_mse);
      }
    }
  }
  for (const std::vector<double>& errors : including)
    results["ood_mse_by_included_set"].push_back(mean_of(errors));

  std::vector<double> by_seed;
  for (const std::uint64_t seed : {1, 2, 3}) {
    const std::vector<MixResult> mixes =
        simulators.run(recipe_named(study, "faithful", false, seed), 3, "diversity");
    by_seed.push_back(TransferSummary::of(mixes).out_of_distribution_mse);
    for (const MixResult& result : mixes) {
      results["seeds"]["by_mix"][name_of(result.mix)].push_back(
          TransferSummary::of({&result, 1}).out_of_distribution_mse);
    }
  }
  results["seeds"].update({{"ood_mse", by_seed}, {"deviation", deviation_of(by_seed)}});
  results["cost"]["training_cpu_seconds"] = study.cpu_seconds("diversity");
  results["zreion_label_mean_and_scatter"] =
      study.once("zreion_label_scatter", [&] { return zreion_label_scatter(study); });
  if (study.by_scale(false, true, true))
    results["cost"]["paper_scale"] =
        study.once("paper_scale_cost", [&] { return paper_scale_cost(study); });
  study.finish("diversity", results, figures);
}

}  // namespace reion::study
