#pragma once

#include <functional>

#include "reion/core/random.hpp"
#include "reion/nn/tensor.hpp"

namespace reion::nn {

/// Random changes to each training sample, set by the seed, the epoch and the sample's number.
///
/// Flips, rotations and shifts act on the last two axes, alike for all channels. Targets that are
/// images of the inputs' height and width move with them.
struct Augmentation {
  /// Each axis is reversed half of the time.
  bool flips = false;
  /// Any number of quarter turns, or of half turns if the image is not square.
  bool rotations = false;
  /// Periodic, by any whole number of pixels along each axis.
  bool shifts = false;
  /// Then changes a copy of the sample, in physical units. Several threads call it at once.
  std::function<void(MutableView input, MutableView target, RandomStream& random)> hook;

  [[nodiscard]] bool moves_pixels() const { return flips || rotations || shifts; }
};

}  // namespace reion::nn
