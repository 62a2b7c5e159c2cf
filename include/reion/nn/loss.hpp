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

/// The mean over all elements of ½ error² within ±`delta`, continued by straight lines beyond, as
/// PyTorch's `HuberLoss`.
struct Huber {
  double delta = 1;

  double operator()(ConstView outputs, ConstView targets, MutableView gradient) const;
};

/// The mean over samples of −ln p(targets), where the outputs describe p as a `Mixture`: for D
/// targets there are `components` × (1 + 2 D) of them.
struct GaussianMixtureLoss {
  Index components = 1;

  double operator()(ConstView outputs, ConstView targets, MutableView gradient) const;
};

}  // namespace reion::nn
