#include "reion/learning/recipe.hpp"

#include "reion/nn/training_configuration.hpp"

namespace reion {
namespace {

Json read_layers(Section& section, const std::filesystem::path& folder) {
  Json network = section.take("network");
  if (network.is_string()) {
    const std::filesystem::path file = network.get<std::string>();
    return read_json(std::filesystem::exists(folder / file) ? folder / file : file);
  }
  if (network.contains("layers")) return network;
  Json layers = Json::array({{{"type", "Flatten"}}});
  section.within("network", [&](Section& mlp) {
    std::ignore = mlp.has("layers");
    std::vector<double> widths{256, 256};
    std::string activation = "ELU";
    mlp.read("hidden", widths);
    mlp.read("activation", activation);
    for (const double width : widths) {
      layers.push_back({{"type", "Linear"}, {"out_features", width}});
      layers.push_back({{"type", activation}});
    }
  });
  layers.push_back({{"type", "Linear"}});
  return {{"layers", layers}};
}

}  // namespace

Recipe Recipe::read(Section& section, const std::filesystem::path& folder) {
  Recipe recipe{.network = read_layers(section, folder),
                .training = nn::read_training_options(section)};
  section.within("input", [&](Section& input) { recipe.input = InputRule::read(input); });
  section.read("label", recipe.labels);
  require(!recipe.labels.empty(), "label names nothing to learn");
  section.within("standardise", [&](Section& standardise) {
    standardise.read("inputs", recipe.standardise.inputs);
    standardise.read("labels", recipe.standardise.targets);
  });
  recipe.standardise.mixture_components = recipe.training.mixture_components();
  section.read("ensemble", recipe.ensemble);
  require_between("ensemble", static_cast<double>(recipe.ensemble), 1, 1000);
  recipe.resolved = section.resolved();
  recipe.resolved["network"] = recipe.network;
  return recipe;
}

Recipe Recipe::of(const Json& json, const std::filesystem::path& folder) {
  Json resolved;
  Section section(json, resolved);
  Recipe recipe = read(section, folder);
  section.refuse_unknown_keys();
  return recipe;
}

}  // namespace reion
