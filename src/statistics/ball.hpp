#pragma once

#include <vector>

#include "reion/core/fft.hpp"

namespace reion {

/// The cells whose centres lie within a radius of one cell's centre.
class Ball {
 public:
  Ball(const Box& box, double radius_mpc);

  /// How many cells it extends from its centre along each axis.
  [[nodiscard]] const Shape& reach() const { return reach_; }
  [[nodiscard]] double cells() const { return cells_; }

  /// Writes the modes of the field's mean over the ball about each cell.
  template <Real T>
  void average(const Spectrum<T>& field, Spectrum<T>& mean, Workspace& workspace) const;

 private:
  Shape reach_{};
  /// By offset along axes 0 and 1: the reach along axis 2, for the columns that it holds.
  std::vector<std::vector<Index>> heights_;
  double cells_ = 0;
};

}  // namespace reion
