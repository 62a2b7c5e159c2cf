#pragma once

/// A model as a folder: `model.json` holds its layers, scalings and metadata, and
/// `weights.safetensors` its tensors.

#include <filesystem>

#include "reion/nn/architecture.hpp"
#include "reion/nn/model.hpp"

namespace reion::nn {

struct SavedModel {
  Model model;
  Json metadata;  ///< Whatever the caller saved with it.
};

/// Makes the folder if need be, and touches no other file in it. Whenever an error or a kill stops
/// it, the folder loads as the older model or as the new one. Refuses a model that could not be
/// loaded again, such as one with a weight that is not finite.
void save_model(const std::filesystem::path& folder, const Model& model, const Json& metadata = {},
                const LayerKinds& kinds = LayerKinds::built_in());

/// Takes the folder or its `model.json`, and gives back the bits that were saved. A refusal names
/// the file, and the layer or tensor if there is one.
[[nodiscard]] SavedModel load_model(const std::filesystem::path& path,
                                    const LayerKinds& kinds = LayerKinds::built_in());

}  // namespace reion::nn
