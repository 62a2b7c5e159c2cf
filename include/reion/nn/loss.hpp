#pragma once

#include <concepts>
#include <functional>

#include "reion/nn/tensor.hpp"

namespace reion::nn {

/// `loss(outputs, targets, gradient)` returns the mean loss of a batch's samples, and writes its
/// gradient with respect to the outputs.
template <class L>
concept Loss = std::copy_constructible<L> &&
               std::is_invocable_r_v<double, const L&, ConstView, ConstView, MutableView>;

/// Holds any `Loss`.
using AnyLoss = std::function<double(ConstView outputs, ConstView targets, MutableView gradient)>;

/// The mean over all elements of (output − target)², as PyTorch's `MSELoss`.
struct MeanSquaredError {
  double operator()(ConstView outputs, ConstView targets, MutableView gradient) const;
};

}  // namespace reion::nn
