/// Which recipe gives a Δz that survives an unseen simulator, and a telescope?

#include <map>
#include <numeric>

#include "reion/inference/scores.hpp"
#include "reion/learning/distance.hpp"
#include "studies/simulators.hpp"

namespace reion::study {
namespace {

/// The recipes that may be chosen. The baseline "minimum" is never one.
constexpr std::array candidates{"mean_pooling", "power", "slice_spectra", "slice_moments"};
const Mix every_set{0, 1, 2, 3};

Mix all_but(std::size_t set) {
  Mix others = every_set;
  std::erase(others, set);
  return others;
}

/// A recipe's networks on each pair and on each three of the simulators.
struct Trials {
  std::vector<MixResult> pairs;
  std::vector<MixResult> triples;

  [[nodiscard]] const MixResult& without(std::size_t set) const {
    return *std::ranges::find_if(triples,
                                 [&](const MixResult& result) { return !result.includes(set); });
  }
  /// Validation outcomes on simulators left out of training, with none but those `among` involved.
  [[nodiscard]] Outcomes inner(const Mix& among) const {
    return left_out_outcomes(among == every_set ? triples : pairs, among);
  }
};

Json scores_of(const Outcomes& outcomes) {
  const Scores scores = score(outcomes.truth[0], outcomes.predicted[0]);
  return {{"mse", scores.mse}, {"bias", scores.bias}, {"slope", scores.slope}};
}

/// Adds the means over all folds, over the near twins CV and FS, and over MI and ZR.
Json with_means(Json folds) {
  const auto mean = [&](std::initializer_list<const char*> names, const char* key) {
    std::vector<double> values;
    for (const char* name : names) values.push_back(folds[name][key]);
    return mean_of(values);
  };
  Json all{{"ood_mse", mean({"cv", "fs", "mi", "zr"}, "mse")},
           {"cv_fs_mse", mean({"cv", "fs"}, "mse")},
           {"mi_zr_mse", mean({"mi", "zr"}, "mse")},
           {"folds", folds}};
  for (const char* key : {"coverage_68", "coverage_95"}) {
    if (folds["cv"].contains(key)) all[key] = mean({"cv", "fs", "mi", "zr"}, key);
  }
  return all;
}

Json with_coverage(const Outcomes& outcomes, const ErrorBars& bars) {
  Json scores = scores_of(outcomes);
  scores.update({{"within_68", bars.within_68},
                 {"within_95", bars.within_95},
                 {"coverage_68", outcomes.share_within(bars.within_68, 0)},
                 {"coverage_95", outcomes.share_within(bars.within_95, 0)}});
  return scores;
}

/// Every recipe, on the sky as it is or through the telescope.
class Contest {
 public:
  Contest(const Study& study, const Simulators& simulators, bool observed)
      : study_(study), simulators_(simulators), observed_(observed) {
    for (const char* name : {"faithful", "minimum"})
      trials_[name].triples = simulators.run(recipe(name), 3, "robust");
    for (const char* name : candidates)
      trials_[name] = {simulators.run(recipe(name), 2, "robust"),
                       simulators.run(recipe(name), 3, "robust")};
  }

  /// The recipe that does best on the inner folds of these simulators. No test sample has a say.
  [[nodiscard]] std::string choice(const Mix& among) const {
    return std::ranges::min(candidates, {}, [&](const char* name) {
      return scores_of(trials_.at(name).inner(among))["mse"].get<double>();
    });
  }

  /// Each simulator left out in turn, with the recipe that `chooser` picks without it.
  [[nodiscard]] Json improved(const Contest& chooser) const {
    Json folds;
    for (const std::size_t set : every_set) {
      const Mix others = all_but(set);
      const Trials& trials = trials_.at(chooser.choice(others));
      Json& fold = folds[simulator_names[set]] =
          with_coverage(trials.without(set).test[set], ErrorBars::of(trials.inner(others), 0));
      fold["recipe"] = chooser.choice(others);
    }
    return with_means(folds);
  }

  [[nodiscard]] Json results() const {
    Json results;
    for (const auto& [name, trials] : trials_) {
      Json folds;
      for (const std::size_t set : every_set)
        folds[simulator_names[set]] = scores_of(trials.without(set).test[set]);
      results["recipes"][name] = with_means(folds);
      results["recipes"][name]["in_distribution_mse"] =
          TransferSummary::of(trials.triples).in_distribution_mse;
    }
    const Json chosen = improved(*this);
    results.update(
        {{"faithful_ood_mse", results["recipes"]["faithful"]["ood_mse"]},
         {"minimum_ood_mse", results["recipes"]["minimum"]["ood_mse"]},
         {"guess_mean_mse",
          TransferSummary::of(trials_.at("faithful").triples).guess_out_of_distribution_mse},
         {"improved_ood_mse", chosen["ood_mse"]},
         {"coverage_68", chosen["coverage_68"]},
         {"coverage_95", chosen["coverage_95"]},
         {"improved", chosen},
         {"best_recipe", choice(every_set)}});
    return results;
  }

  /// The networks of all four simulators, on the fifth.
  [[nodiscard]] Json on_fifth(const DataSet& fifth, const std::string& best, Json& figure) const {
    Selection all{&fifth, std::vector<Index>(fifth.count())};
    std::iota(all.rows.begin(), all.rows.end(), 0);
    Json results{{"recipe", best}};
    for (const auto& [role, name] : std::map<std::string, std::string>{
             {"faithful", "faithful"}, {"minimum", "minimum"}, {"improved", best}}) {
      Outcomes outcomes;
      study_.timed("robust", [&] {
        outcomes = outcomes_on(
            simulators_.evaluation().estimator(recipe(name), every_set, study_.workspace()),
            recipe(name), all, study_.workspace());
      });
      results[role] = with_coverage(outcomes, ErrorBars::of(trials_.at(name).inner(every_set), 0));
      results[role + "_ood_mse"] = results[role]["mse"];
      figure[role] = {outcomes.truth[0], outcomes.predicted[0]};
    }
    double mean = 0;
    for (const MixResult& result : trials_.at("faithful").triples)
      mean += result.training_mean[0] / 4;
    results["guess_mean_mse"] = score(delta_z_of(fifth), std::vector(fifth.count(), mean)).mse;
    return results;
  }

 private:
  [[nodiscard]] Recipe recipe(const std::string& name) const {
    return recipe_named(study_, name, observed_);
  }

  const Study& study_;
  const Simulators& simulators_;
  bool observed_;
  std::map<std::string, Trials> trials_;
};

/// The distance between the slices' spectra of each two simulators, beside the error of the
/// faithful network that is trained on one and tested on the other.
Json distances(const Study& study, const Simulators& simulators) {
  std::vector<nn::SampleSource> spectra;
  for (const Split& split : simulators.evaluation().splits()) {
    spectra.push_back(load_examples({&split.test, 1}, recipe_named(study, "slice_spectra").input,
                                    {}, study.workspace()));
  }
  Json results;
  std::vector<double> distance;
  std::vector<double> error;
  for (const MixResult& result : simulators.run(recipe_named(study, "faithful"), 1, "diversity")) {
    for (const std::size_t set : every_set) {
      if (result.includes(set)) continue;
      distance.push_back(energy_distance(spectra[result.mix[0]].in_memory.value().inputs,
                                         spectra[set].in_memory.value().inputs));
      error.push_back(result.mse(set));
      results["pairs"].push_back(join(name_of(result.mix), " to ", simulator_names[set]));
    }
  }
  results.update({{"distance", distance},
                  {"transfer_mse", error},
                  {"rank_correlation", rank_correlation(distance, error)}});
  return results;
}

}  // namespace

void run_robust(const Study& study) {
  const Simulators simulators(study);
  const Contest clear(study, simulators, false);
  const Contest observed(study, simulators, true);
  Json results = clear.results();
  Json& telescope = results["telescope"] = observed.results();
  telescope["chosen_without_telescope"] = observed.improved(clear);
  results["distances"] = distances(study, simulators);

  // Every choice has been made by now.
  const DataSet fifth = study.data_set("rt", simulator_plan(study, "rt"));
  Json figures;
  results["fifth_simulator"] = clear.on_fifth(fifth, clear.choice(every_set), figures["clear"]);
  results["fifth_simulator"]["set"] = summary_of(fifth);
  results["telescope"]["fifth_simulator"] =
      observed.on_fifth(fifth, observed.choice(every_set), figures["telescope"]);
  results["cost"] = {{"training_cpu_seconds", study.cpu_seconds("robust")},
                     {"simulation_cpu_seconds", study.cpu_seconds("rt")}};
  study.finish("robust", results, figures);
}

}  // namespace reion::study
