#pragma once

#include <vector>

#include "reion/nn/scaling.hpp"

namespace reion::nn {

/// The mean and variance at each position along axis 1, over batches of one sample shape. The
/// result does not depend on how the samples are divided into batches.
class ColumnMoments {
 public:
  void add(ConstView batch);
  [[nodiscard]] Scaling standardising() const;

 private:
  /// Each column's first value. Sums about it keep their precision however far the mean is from 0.
  std::vector<double> origins_;
  std::vector<double> sums_;
  std::vector<double> squares_;
  Index count_ = 0;
};

}  // namespace reion::nn
