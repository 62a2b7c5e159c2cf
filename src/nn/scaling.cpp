#include "reion/nn/scaling.hpp"

#include <cmath>
#include <limits>

namespace reion::nn {
namespace {

/// Calls `visit(element, column)` in the order of memory.
template <class Visit>
void for_each_element(const Extents& batch, const Visit& visit) {
  const Index columns = batch[1];
  const Index inner = batch.sample().sample().size();
  for (Index row = 0; row < batch[0]; ++row) {
    if (inner == 1) {  // Spelled out so that tables vectorise too.
#pragma omp simd
      for (Index column = 0; column < columns; ++column) visit(row * columns + column, column);
      continue;
    }
    for (Index column = 0; column < columns; ++column) {
      for (Index i = 0; i < inner; ++i) visit((row * columns + column) * inner + i, column);
    }
  }
}

/// Sets each element of `to` to `map(value, mean, deviation)`.
template <class Map>
void transform(const Scaling& scaling, ConstView from, MutableView to, const Map& map) {
  const Index columns = std::ssize(scaling.mean);
  require(from.shape() == to.shape() && from.shape().rank() >= 2 && from.shape()[1] == columns &&
              std::ssize(scaling.deviation) == columns,
          "a scaling with ", columns, " means and ", scaling.deviation.size(),
          " deviations cannot map the shape ", from.shape(), " to ", to.shape());
  for_each_element(from.shape(), [&](Index i, Index column) {
    to[i] = map(from[i], scaling.mean[column], scaling.deviation[column]);
  });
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
  const Index columns = batch.shape()[1];
  const double count = static_cast<double>(batch.size()) / static_cast<double>(columns);
  std::vector<double> means(columns);
  std::vector<double> squares(columns);
  for_each_element(batch.shape(), [&](Index i, Index column) { means[column] += batch[i]; });
  for (double& sum : means) sum /= count;
  for_each_element(batch.shape(), [&](Index i, Index column) {
    squares[column] += (batch[i] - means[column]) * (batch[i] - means[column]);
  });

  Scaling scaling = identity(batch.shape().sample());
  for (Index column = 0; column < columns; ++column) {
    scaling.mean[column] = static_cast<float>(means[column]);
    // Scatter no larger than the values' rounding is not worth blowing up.
    const auto spread = static_cast<float>(std::sqrt(squares[column] / count));
    if (spread > std::numeric_limits<float>::epsilon() * std::abs(means[column])) {
      scaling.deviation[column] = spread;
    }
  }
  return scaling;
}

void Scaling::apply(ConstView physical, MutableView scaled) const {
  transform(*this, physical, scaled,
            [](float x, float mu, float sigma) { return (x - mu) / sigma; });
}

void Scaling::invert(ConstView scaled, MutableView physical) const {
  transform(*this, scaled, physical, [](float x, float mu, float sigma) { return x * sigma + mu; });
}

void Scaling::apply_backward(ConstView from, MutableView to) const {
  transform(*this, from, to, [](float x, float, float sigma) { return x / sigma; });
}

void Scaling::invert_backward(ConstView from, MutableView to) const {
  transform(*this, from, to, [](float x, float, float sigma) { return x * sigma; });
}

}  // namespace reion::nn
