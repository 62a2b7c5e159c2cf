#include "reion/nn/tensor.hpp"

#include <algorithm>
#include <cmath>

namespace reion::nn {

void require_finite(std::string_view name, ConstView tensor) {
  const auto is_bad = [](float value) { return !std::isfinite(value); };
  // Counting vectorises, and searching does not.
  if (std::ranges::count_if(tensor, is_bad) == 0) return;
  const float* bad = std::ranges::find_if(tensor, is_bad);
  Extents place = tensor.shape();
  Index rest = bad - tensor.data();
  for (int axis = place.rank() - 1; axis >= 0; --axis) {
    place[axis] = rest % tensor.shape()[axis];
    rest /= tensor.shape()[axis];
  }
  fail(name, ": element ", place, " is ", *bad, ", but must be finite");
}

void require_batch(std::string_view name, ConstView batch, const Extents& sample_shape) {
  require(batch.shape() == sample_shape.batched(batch.shape()[0]), name, " have shape ",
          batch.shape(), ", but need an axis of samples followed by ", sample_shape);
  require_finite(name, batch);
}

}  // namespace reion::nn
