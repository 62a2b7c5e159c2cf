#pragma once

#include <concepts>
#include <functional>
#include <span>
#include <utility>

#include "reion/core/error.hpp"
#include "reion/core/types.hpp"

namespace reion::nn {

/// One step for a run of a parameter's elements.
struct Update {
  std::span<float> values;
  std::span<const float> gradient;
  /// `state_size` blocks, each as long as `values`, kept from step to step. They start at zero.
  std::span<float> state;
  Index step = 1;          ///< From 1.
  double rate_factor = 1;  ///< The schedule's, by which to multiply the learning rate.
};

/// An element-wise rule for changing parameters. It holds only settings, and the training loop
/// keeps `state_size` numbers for each element. `update` is called from several threads at once.
/// `validate()`, if there is one, is called once, before training.
template <class O>
concept Optimizer = std::copy_constructible<O> && requires(const O& optimizer, const Update& run) {
  { optimizer.state_size } -> std::convertible_to<int>;
  optimizer.update(run);
};

/// Holds any `Optimizer`.
struct AnyOptimizer {
  template <class O>
    requires(!std::same_as<O, AnyOptimizer> && Optimizer<O>)
  AnyOptimizer(O optimizer)
      : state_size(optimizer.state_size),
        validate([optimizer] { validate_if_possible(optimizer); }),
        update([held = std::move(optimizer)](const Update& run) { held.update(run); }) {}

  int state_size;
  std::function<void()> validate;
  std::function<void(const Update&)> update;
};

/// Stochastic gradient descent, with PyTorch's formula and defaults.
struct Sgd {
  double learning_rate = 1e-3;
  double momentum = 0;
  double dampening = 0;
  /// This multiple of each weight is added to its gradient.
  double weight_decay = 0;
  bool nesterov = false;

  /// The velocity.
  static constexpr int state_size = 1;

  void validate() const;
  void update(const Update& run) const;
};

/// Adam (Kingma and Ba 2015), with PyTorch's formula and defaults.
struct Adam {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  /// This multiple of each weight is added to its gradient.
  double weight_decay = 0;

  /// The running means of the gradient and of its square.
  static constexpr int state_size = 2;

  void validate() const;
  void update(const Update& run) const;
};

/// Adam with decoupled weight decay (Loshchilov and Hutter 2019), and PyTorch's defaults.
struct AdamW {
  double learning_rate = 1e-3;
  double beta1 = 0.9;
  double beta2 = 0.999;
  double epsilon = 1e-8;
  /// Each step shrinks the weights by this multiple of the learning rate.
  double weight_decay = 1e-2;

  static constexpr int state_size = Adam::state_size;

  void validate() const;
  void update(const Update& run) const;
};

}  // namespace reion::nn
