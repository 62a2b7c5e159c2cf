#include "nn/column_moments.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace reion::nn {

void ColumnMoments::add(ConstView batch) {
  const Index columns = batch.shape()[1];
  const Index inner = batch.shape().sample().sample().size();
  if (count_ == 0) {
    for (Index column = 0; column < columns; ++column) origins_.push_back(batch[column * inner]);
    sums_.resize(columns);
    squares_.resize(columns);
  }
  for (const float* values = batch.begin(); values != batch.end(); count_ += inner) {
    for (Index column = 0; column < columns; ++column, values += inner) {
      const double origin = origins_[column];
      double sum = values[0] - origin;
      double square = sum * sum;
      if (inner > 1) {
#pragma omp simd reduction(+ : sum, square)
        for (Index i = 1; i < inner; ++i) {
          sum += values[i] - origin;
          square += (values[i] - origin) * (values[i] - origin);
        }
      }
      sums_[column] += sum;
      squares_[column] += square;
    }
  }
}

Scaling ColumnMoments::standardising() const {
  const auto count = static_cast<double>(count_);
  Scaling scaling;
  for (std::size_t column = 0; column < origins_.size(); ++column) {
    const double offset = sums_[column] / count;
    const auto mean = static_cast<float>(origins_[column] + offset);
    const auto spread =
        static_cast<float>(std::sqrt(std::max(squares_[column] / count - offset * offset, 0.0)));
    scaling.mean.push_back(mean);
    // Scatter no larger than the values' rounding is not worth blowing up.
    scaling.deviation.push_back(
        spread > std::numeric_limits<float>::epsilon() * std::abs(mean) ? spread : 1);
  }
  return scaling;
}

}  // namespace reion::nn
