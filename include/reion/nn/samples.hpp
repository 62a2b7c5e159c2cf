#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "reion/nn/tensor.hpp"

namespace reion::nn {

struct SampleSource;

/// Inputs and their right answers, in physical units, with one sample for each index along axis 0.
struct Samples {
  ConstView inputs;
  ConstView targets;

  [[nodiscard]] Index count() const { return inputs.shape()[0]; }

  /// It views the same memory.
  operator SampleSource() const;
};

/// Samples that are fetched as they are needed, and so need not fit in memory.
struct SampleSource {
  Index count = 0;
  Extents input_shape;  ///< Of one sample.
  Extents target_shape;
  /// Fills both views, which have those shapes. It is called on the caller's thread, in any order.
  std::function<void(Index sample, MutableView input, MutableView target)> read;
  /// Set by the conversion from `Samples`, which are then used where they lie, without `read`.
  std::optional<Samples> in_memory;

  /// Calls `read`, and refuses values that are not finite. `name` is as in "training".
  void read_finite(std::string_view name, Index sample, MutableView input,
                   MutableView target) const;
};

/// Refuses samples that are empty, have other shapes, or are in memory and not finite.
void require_samples(std::string_view name, const SampleSource& samples, const Extents& input_shape,
                     const Extents& target_shape);

}  // namespace reion::nn
