#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reion/core/section.hpp"
#include "reion/core/workspace.hpp"
#include "reion/nn/tensor.hpp"

namespace reion {

/// From one of a data set's arrays to a network's input. docs/learning.md describes the steps.
struct InputRule {
  enum class Step : std::uint8_t { subtract_mean, min_max, log10, slice_spectra, slice_minimum };

  std::string product = "slices";
  std::vector<Step> steps;

  [[nodiscard]] static InputRule read(Section& section);
  [[nodiscard]] Json to_json() const;

  /// Refuses an array that a step cannot take.
  [[nodiscard]] nn::Extents input_shape(nn::Extents array_shape) const;
  /// Turns one sample's array into its input. The workspace has one thread.
  void apply(nn::Tensor& sample, Workspace& workspace) const;
};

}  // namespace reion
