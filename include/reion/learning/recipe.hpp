#pragma once

#include <string>
#include <vector>

#include "reion/learning/input_rule.hpp"
#include "reion/nn/architecture.hpp"
#include "reion/nn/train.hpp"

namespace reion {

/// What to learn from what, and how: all of a training but its data.
struct Recipe {
  InputRule input;
  /// Labels, parameters or arrays of a data set, whose values follow each other in the targets.
  std::vector<std::string> labels{"delta_z"};
  /// As `nn::read_network` takes it, with the layers that `kinds` knows.
  Json network;
  nn::LayerKinds kinds = nn::LayerKinds::built_in();
  nn::TrainingOptions training;
  nn::Standardisation standardise;
  /// How many networks are trained, with seeds that follow each other, and averaged.
  Index ensemble = 1;
  /// The JSON that it was read from, with every default. It tells whether saved work is this
  /// recipe's.
  Json resolved;

  /// Leaves other keys of `section` to the caller. A network's file is looked for from `folder`.
  [[nodiscard]] static Recipe read(Section& section, const std::filesystem::path& folder = {});
  /// Refuses any other key.
  [[nodiscard]] static Recipe of(const Json& json, const std::filesystem::path& folder = {});
};

}  // namespace reion
