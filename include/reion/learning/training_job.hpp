#pragma once

#include <filesystem>
#include <map>

#include "reion/learning/recipe.hpp"

namespace reion {

/// Batches in memory, each of which stands for the file of its name.
using NamedBatches = std::map<std::string, nn::ConstView>;

/// Runs a configuration of `reion train`: a recipe, its `data`, their `split`, and whether to
/// `leave_one_out`. Saves the estimator in `folder`, with its `scores.json`, and returns those. A
/// network's file is looked for from `configuration_folder` first.
Json run_training(const Json& configuration, const std::filesystem::path& configuration_folder,
                  const std::filesystem::path& folder, const Workspace& workspace,
                  const Progress& progress = {}, const NamedBatches& arrays = {});

}  // namespace reion
