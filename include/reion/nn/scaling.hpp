#pragma once

#include <vector>

#include "reion/nn/tensor.hpp"

namespace reion::nn {

/// Maps physical values to (value − mean) / deviation and back, with one pair of numbers for each
/// position along a batch's axis 1: each column of a table, or each channel of images.
///
/// Views in and out have equal shapes, and may be the same.
struct Scaling {
  std::vector<float> mean;
  std::vector<float> deviation;

  /// Changes nothing in samples of this shape.
  [[nodiscard]] static Scaling identity(const Extents& sample_shape);

  /// Gives `batch` zero mean and unit variance. A constant column is only shifted.
  [[nodiscard]] static Scaling standardising(ConstView batch);

  [[nodiscard]] bool is_identity() const;

  void apply(ConstView physical, MutableView scaled) const;
  void invert(ConstView scaled, MutableView physical) const;

  /// The chain rule through `apply` and through `invert`: from a gradient with respect to the
  /// result to one with respect to the argument.
  void apply_backward(ConstView from, MutableView to) const;
  void invert_backward(ConstView from, MutableView to) const;
};

}  // namespace reion::nn
