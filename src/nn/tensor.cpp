#include "reion/nn/tensor.hpp"

#include <algorithm>
#include <cmath>

#include "nn/kernels.hpp"

namespace reion::nn {

void require_finite(std::string_view name, ConstView tensor) {
  if (kernels::all_finite(tensor.data(), tensor.size())) return;
  const float* bad =
      std::ranges::find_if(tensor, [](float value) { return !std::isfinite(value); });
  Extents place = tensor.shape();
  Index rest = bad - tensor.data();
  for (int axis = place.rank() - 1; axis >= 0; --axis) {
    place[axis] = rest % tensor.shape()[axis];
    rest /= tensor.shape()[axis];
  }
  fail(name, ": element ", place, " is ", *bad, ", but must be finite");
}

void require_batch_shape(std::string_view name, ConstView batch, const Extents& sample_shape) {
  require(batch.shape() == sample_shape.batched(batch.shape()[0]), name, " have shape ",
          batch.shape(), ", but need an axis of samples followed by ", sample_shape);
}

void require_batch(std::string_view name, ConstView batch, const Extents& sample_shape) {
  require_batch_shape(name, batch, sample_shape);
  require_finite(name, batch);
}

}  // namespace reion::nn
