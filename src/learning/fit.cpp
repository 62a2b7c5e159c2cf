#include "reion/learning/fit.hpp"

#include <algorithm>

#include "reion/core/atomic_file.hpp"

namespace reion {
namespace {

namespace fs = std::filesystem;

/// Empties the folder of checkpoints that another run left there.
fs::path prepare_checkpoints(const Recipe& recipe, const FitOptions& options) {
  const fs::path folder = options.folder / "checkpoints";
  Json run{{"recipe", recipe.resolved}, {"seed", recipe.training.seed}, {"data", options.data}};
  const bool extends = !recipe.resolved.contains("schedule") ||
                       recipe.resolved["schedule"].value("kind", "") != "cosine";
  if (extends && run["recipe"].is_object()) run["recipe"].erase("epochs");
  const fs::path described = folder / "run.json";
  if (fs::exists(described)) {
    const Json stored = read_json(described);
    if (stored.value("run", Json()) != run ||
        stored.value("epochs", Json()) > recipe.training.epochs)
      fs::remove_all(folder);
  }
  std::error_code error;
  fs::create_directories(folder, error);
  require(!error, "cannot make the folder ", folder.string(), ": ", error.message());
  write_json(described, {{"run", run}, {"epochs", recipe.training.epochs}});
  return folder;
}

std::vector<std::string> target_names(const DataSet& set, const std::vector<std::string>& labels) {
  std::vector<std::string> names;
  for (const std::string& label : labels) {
    const Index size = extents_of(set.shape_of(label)).size();
    for (Index i = 0; i < size; ++i) names.push_back(size == 1 ? label : join(label, '_', i));
  }
  return names;
}

}  // namespace

Estimator fit(const Recipe& recipe, const nn::SampleSource& training,
              const nn::SampleSource& validation, const FitOptions& options,
              const Workspace& workspace) {
  const Index targets = training.target_shape.size();
  const Index components = recipe.training.mixture_components();
  const Index outputs = components > 0 ? nn::MixtureLayout{components, targets}.outputs() : targets;
  Estimator estimator{.input = recipe.input, .mixture_components = components};
  for (Index i = 0; i < targets; ++i) estimator.targets.push_back(join("output_", i));
  nn::TrainingOptions settings = recipe.training;
  if (validation.count > 0) settings.validation = validation;
  settings.progress = options.progress;
  fs::path checkpoints;
  for (Index member = 0; member < recipe.ensemble; ++member, ++settings.seed) {
    nn::Model model = nn::standardised_model(nn::read_network(recipe.network, training.input_shape,
                                                              settings.seed, recipe.kinds, outputs),
                                             training, recipe.standardise);
    if (!options.folder.empty()) {
      if (member == 0) checkpoints = prepare_checkpoints(recipe, options);
      settings.checkpoint = checkpoints / join(member, ".safetensors");
    }
    const std::vector<nn::Epoch> history = nn::train(model, training, settings, workspace);
    if (!options.folder.empty()) {
      AtomicFile file(options.folder /
                      (member == 0 ? "history.csv" : join("history_", member, ".csv")));
      file.write(nn::history_csv(history));
      file.commit();
    }
    estimator.members.push_back(std::move(model));
  }
  if (validation.count > 0)
    estimator.set_error_bars(estimator.test(validation, workspace),
                             "validation samples like the training ones");
  return estimator;
}

std::uint64_t fingerprint(const Json& description) {
  std::uint64_t state = 0;
  for (const unsigned char letter : to_text(description)) state = RandomStream(state, letter)();
  return state;
}

std::uint64_t fingerprint(const Selection& selection) {
  Json description = selection.set->configuration();
  Json& indices = description["count"] = Json::array();
  for (const Index row : selection.rows) indices.push_back(selection.set->headers()[row].index);
  return fingerprint(description);
}

Estimator fit(const Recipe& recipe, std::span<const Split> mix, FitOptions options,
              const Workspace& workspace) {
  require(!mix.empty(), "there is no data set to train on");
  const DataSet& first = *mix.front().training.set;
  const std::string& array = recipe.input.product;
  std::ignore = first.shape_of(array);
  const Json setting = setting_of(first.configuration(), array);
  std::vector<Selection> training;
  std::vector<Selection> validation;
  for (const Split& split : mix) {
    require_setting(setting, split.training.set->configuration(), array,
                    split.training.set->path().string());
    training.push_back(split.training);
    validation.push_back(split.validation);
    options.data.push_back({fingerprint(split.training), fingerprint(split.validation)});
  }
  Estimator estimator =
      fit(recipe, load_examples(training, recipe.input, recipe.labels, workspace),
          load_examples(validation, recipe.input, recipe.labels, workspace), options, workspace);
  estimator.targets = target_names(first, recipe.labels);
  estimator.data = setting;
  if (const std::string name = array + "_redshift"; first.arrays().contains(name)) {
    std::vector<float> redshifts(extents_of(first.shape_of(name)).size());
    first.read(0, name, redshifts);
    estimator.redshifts.assign(redshifts.begin(), redshifts.end());
  }
  return estimator;
}

Outcomes test(const Estimator& estimator, const Recipe& recipe, const Selection& selection,
              const Workspace& workspace) {
  require_setting(estimator.data, selection.set->configuration(), estimator.input.product,
                  selection.set->path().string());
  return estimator.test(load_examples({&selection, 1}, estimator.input, recipe.labels, workspace),
                        workspace);
}

}  // namespace reion
