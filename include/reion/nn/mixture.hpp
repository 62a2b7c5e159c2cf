#pragma once

/// Outputs that describe a probability density: a mixture of Gaussians with diagonal covariances.

#include <cstdint>

#include "reion/nn/scaling.hpp"

namespace reion::nn {

/// A sample's outputs are K logits of the weights, then K × D means, then K × D natural logarithms
/// of the standard deviations, for K components and D targets.
struct MixtureLayout {
  Index components = 1;
  Index targets = 1;

  /// Refuses a sample's outputs unless they are a vector of K (1 + 2 D).
  [[nodiscard]] static MixtureLayout of(const Extents& output_shape, Index components);

  [[nodiscard]] Index outputs() const { return components * (1 + 2 * targets); }

  /// Positions among the outputs. A component's logit is at its own number.
  [[nodiscard]] Index mean(Index component, Index target) const {
    return components + component * targets + target;
  }
  [[nodiscard]] Index log_deviation(Index component, Index target) const {
    return mean(components + component, target);
  }
};

/// The output scaling that turns a mixture over scaled targets into one over physical targets. It
/// keeps the logits, maps each mean as its target, and adds ln(deviation) to each log-deviation.
[[nodiscard]] Scaling mixture_output_scaling(const Scaling& target_scaling, Index components);

/// The reverse. Refuses a scaling that is not of that form.
[[nodiscard]] Scaling mixture_target_scaling(const Scaling& output_scaling, Index components);

/// The densities of a batch, in the units of its outputs: physical ones if a `Predictor` gave them.
class Mixture {
 public:
  Mixture(Tensor outputs, Index components);

  [[nodiscard]] const MixtureLayout& layout() const { return layout_; }
  /// (samples, components). Each row sums to 1.
  [[nodiscard]] const Tensor& weights() const { return weights_; }

  /// Of each target on its own, with shape (samples, targets).
  [[nodiscard]] Tensor mean() const;
  [[nodiscard]] Tensor deviation() const;
  /// `probability` lies strictly between 0 and 1.
  [[nodiscard]] Tensor quantile(double probability) const;
  /// The probability of a value below each of `targets`. It is uniform if the model is calibrated.
  [[nodiscard]] Tensor cumulative(ConstView targets) const;

  /// The natural logarithm of the joint density at each sample's targets, with shape (samples).
  [[nodiscard]] Tensor log_density(ConstView targets) const;

  /// (samples, count, targets), from the joint density.
  [[nodiscard]] Tensor draws(Index count, std::uint64_t seed = 1) const;

 private:
  /// A table of `value(marginal, position in the table)`.
  template <class Value>
  [[nodiscard]] Tensor of_marginals(const Value& value) const;
  void require_targets(ConstView targets) const;
  [[nodiscard]] Index samples() const { return outputs_.shape()[0]; }

  Tensor outputs_;
  MixtureLayout layout_;
  Tensor weights_;
};

}  // namespace reion::nn
