#include "studies/simulators.hpp"

#include "cli/progress_bar.hpp"
#include "reion/inference/scores.hpp"

namespace reion::study {
namespace {

Index training_samples(const Study& study) { return study.by_scale(24, 1200, 2400); }
SplitSizes split_sizes(const Study& study) {
  return {study.by_scale(6., 140., 280.), study.by_scale(6., 280., 280.)};
}

std::vector<DataSet> make_sets(const Study& study) {
  std::vector<DataSet> sets;
  sets.reserve(simulator_names.size());
  for (const char* name : simulator_names)
    sets.push_back(study.data_set(name, simulator_plan(study, name)));
  return sets;
}

}  // namespace

Json simulator_plan(const Study& study, const std::string& name) {
  Json plan = read_json(Study::source("simulators/" + name + ".json"));
  const int cells = study.by_scale(16, 64, 256);
  plan["box"] = {{"cells", cells}, {"length_mpc", 1000.0 * cells / 256}};
  const auto [validation, test] = split_sizes(study);
  plan["count"] =
      name == "rt" ? test : static_cast<double>(training_samples(study)) + validation + test;
  return plan;
}

Recipe recipe_named(const Study& study, const std::string& name, bool observed,
                    std::uint64_t seed) {
  Json json = read_json(Study::source("recipes/" + name + ".json"));
  // The files have the paper's schedule. Networks on summaries are cheap, and keep theirs.
  const double share = json["network"].is_string() ? study.by_scale(0.001, 0.03, 1.0)
                                                   : study.by_scale(0.02, 1.0, 1.0);
  const auto scaled = [&](const Json& epochs) {
    return std::llround(share * epochs.get<double>());
  };
  json["epochs"] = scaled(json["epochs"]);
  if (json["schedule"].contains("milestones"))
    json["schedule"]["milestones"][0] = scaled(json["schedule"]["milestones"][0]);
  if (observed)
    json["input"]["product"] = "observed_" + json["input"]["product"].get<std::string>();
  json["seed"] = seed;
  return Recipe::of(json, Study::source("recipes"));
}

Simulators::Simulators(const Study& study)
    : study_(&study),
      sets_(make_sets(study)),
      evaluation_(split_by_density(sets_, {"delta_z"}, split_sizes(study)), training_samples(study),
                  study.folder() / "models") {}

std::vector<MixResult> Simulators::run(const Recipe& recipe, std::size_t size,
                                       const std::string& stage) const {
  std::vector<MixResult> results;
  for (const Mix& mix : mixes_of(sets_.size(), size)) {
    study_->timed(stage, [&] {
      results.push_back(evaluation_.run(recipe, mix, study_->workspace(),
                                        cli::progress_log(stage + ", " + name_of(mix))));
    });
  }
  return results;
}

std::string name_of(const Mix& mix) {
  std::string name;
  for (const std::size_t set : mix) name += join(name.empty() ? "" : "+", simulator_names.at(set));
  return name;
}

std::vector<double> delta_z_of(const DataSet& set) {
  std::vector<double> labels;
  for (const SampleHeader& header : set.headers()) labels.push_back(header.labels.at("delta_z"));
  return labels;
}

Json summary_of(const DataSet& set) {
  const std::vector<double> labels = delta_z_of(set);
  return {{"samples", set.count()},
          {"failed", set.failed()},
          {"acceptance", static_cast<double>(set.count()) /
                             static_cast<double>(set.count() + set.rejected() + set.failed())},
          {"delta_z_mean", mean_of(labels)},
          {"delta_z_deviation", deviation_of(labels)}};
}

}  // namespace reion::study
