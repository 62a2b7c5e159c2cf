#include "reion/nn/scaling.hpp"

#include "nn/column_moments.hpp"
#include "nn/sample_kernels.hpp"

namespace reion::nn {
namespace {

void transform(ScalingMap map, const Scaling& scaling, ConstView from, MutableView to) {
  const Extents& shape = from.shape();
  const Index columns = std::ssize(scaling.mean);
  require(shape == to.shape() && shape.rank() >= 2 && shape[1] == columns &&
              std::ssize(scaling.deviation) == columns,
          "a scaling with ", columns, " means and ", scaling.deviation.size(),
          " deviations cannot map the shape ", shape, " to ", to.shape());
  if (!from.empty())
    scale_samples(map, scaling, from.data(), to.data(), shape[0], from.size() / shape[0]);
}

}  // namespace

Scaling Scaling::identity(const Extents& sample_shape) {
  return {.mean = std::vector<float>(sample_shape[0], 0),
          .deviation = std::vector<float>(sample_shape[0], 1)};
}

Scaling Scaling::standardising(ConstView batch) {
  require(batch.shape().rank() >= 2 && !batch.empty(), "cannot standardise a batch of shape ",
          batch.shape());
  require_finite("the batch to standardise", batch);
  ColumnMoments moments;
  moments.add(batch);
  return moments.standardising();
}

bool Scaling::is_identity() const {
  // Counting vectorises, as a search would not.
  int others = 0;
  for (const float value : mean) others += static_cast<int>(value != 0);
  if (others > 0) return false;
  for (const float value : deviation) others += static_cast<int>(value != 1);
  return others == 0;
}

void Scaling::apply(ConstView physical, MutableView scaled) const {
  transform(ScalingMap::apply, *this, physical, scaled);
}

void Scaling::invert(ConstView scaled, MutableView physical) const {
  transform(ScalingMap::invert, *this, scaled, physical);
}

void Scaling::apply_backward(ConstView from, MutableView to) const {
  transform(ScalingMap::apply_backward, *this, from, to);
}

void Scaling::invert_backward(ConstView from, MutableView to) const {
  transform(ScalingMap::invert_backward, *this, from, to);
}

}  // namespace reion::nn
