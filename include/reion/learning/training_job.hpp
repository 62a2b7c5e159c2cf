#pragma once

#include <filesystem>

#include "reion/learning/recipe.hpp"

namespace reion {

/// Runs a configuration of `reion train`: a recipe, its `data`, their `split`, and whether to
/// `leave_one_out`. Saves the estimator in `folder`, with its `scores.json`, and returns those. A
/// network's file is looked for from `configuration_folder` first.
Json run_training(const Json& configuration, const std::filesystem::path& configuration_folder,
                  const std::filesystem::path& folder, const Workspace& workspace,
                  const Progress& progress = {});

}  // namespace reion
