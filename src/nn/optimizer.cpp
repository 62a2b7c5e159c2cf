#include "reion/nn/optimizer.hpp"

#include <cmath>
#include <limits>

#include "core/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/optimizer.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::HWY_NAMESPACE {
namespace {

/// A dead unit's state would decay into subnormal numbers, which many processors crawl through.
HWY_INLINE float flushed(float value) {
  return std::abs(value) < std::numeric_limits<float>::min() * 0x1p20F ? 0 : value;
}

/// 1 − beta^step, by repeated squaring, which stops before it underflows.
HWY_INLINE double bias_correction(double beta, Index step) {
  double power = 1;
  for (; step > 0; step /= 2, beta *= beta) {
    if (beta < 0x1p-60) return 1;
    if (step % 2 == 1) power *= beta;
  }
  return 1 - power;
}

/// The weights are first multiplied by `shrinkage`.
template <Real T>
void adam_step(const Adam& adam, T shrinkage, const Update& run) {
  const auto rate =
      static_cast<T>(adam.learning_rate * run.rate_factor / bias_correction(adam.beta1, run.step));
  const auto correction = static_cast<T>(1 / std::sqrt(bias_correction(adam.beta2, run.step)));
  const auto weight1 = static_cast<T>(1 - adam.beta1);
  const auto weight2 = static_cast<T>(1 - adam.beta2);
  const auto epsilon = static_cast<T>(adam.epsilon);
  const auto decay = static_cast<T>(adam.weight_decay);

  const Index count = std::ssize(run.values);
  T* const values = run.values.data();
  const T* const gradient = run.gradient.data();
  T* const means = run.state.data();
  T* const squares = means + count;
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const T slope = gradient[i] + decay * values[i];
    const T mean = means[i] + weight1 * (slope - means[i]);
    const T square = squares[i] + weight2 * (slope * slope - squares[i]);
    values[i] =
        flushed(shrinkage * values[i] - rate * mean / (std::sqrt(square) * correction + epsilon));
    means[i] = flushed(mean);
    squares[i] = flushed(square);
  }
}

template <Real T>
void sgd_step(const Sgd& sgd, const Update& run) {
  const auto rate = static_cast<T>(sgd.learning_rate * run.rate_factor);
  const auto decay = static_cast<T>(sgd.weight_decay);
  const auto momentum = static_cast<T>(sgd.momentum);
  // The first velocity is the whole gradient.
  const auto intake = static_cast<T>(run.step == 1 ? 1 : 1 - sgd.dampening);
  const T of_slope = sgd.nesterov ? 1 : 0;
  const T of_velocity = sgd.nesterov ? momentum : 1;

  const Index count = std::ssize(run.values);
  T* const values = run.values.data();
  const T* const gradient = run.gradient.data();
  T* const velocities = run.state.data();
  if (momentum == 0) {
#pragma omp simd
    for (Index i = 0; i < count; ++i)
      values[i] = flushed(values[i] - rate * (gradient[i] + decay * values[i]));
    return;
  }
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const T slope = gradient[i] + decay * values[i];
    const T velocity = momentum * velocities[i] + intake * slope;
    values[i] = flushed(values[i] - rate * (of_slope * slope + of_velocity * velocity));
    velocities[i] = flushed(velocity);
  }
}

}  // namespace
}  // namespace reion::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn {
namespace {

void require_rates(double learning_rate, double weight_decay) {
  require_positive("learning_rate", learning_rate);
  require(weight_decay >= 0 && std::isfinite(weight_decay), "weight_decay is ", weight_decay,
          ", but must be finite and not negative");
}

void require_run(const Update& run, int state_size) {
  require(run.step >= 1 && run.gradient.size() == run.values.size() &&
              run.state.size() == state_size * run.values.size(),
          "an update needs a step of at least 1, and a gradient and ", state_size,
          " of state for each value");
}

void update_adam(const Adam& adam, double shrinkage, const Update& run) {
  require_run(run, Adam::state_size);
  REION_DISPATCH(adam_step<float>, adam, static_cast<float>(shrinkage), run);
}

}  // namespace

void Sgd::validate() const {
  require_rates(learning_rate, weight_decay);
  require_between("momentum", momentum, 0, 1);
  require_between("dampening", dampening, 0, 1);
  require(!nesterov || (momentum > 0 && dampening == 0), "momentum is ", momentum,
          " and dampening is ", dampening,
          ", but nesterov needs a positive momentum and no dampening");
}

void Sgd::update(const Update& run) const {
  require_run(run, state_size);
  REION_DISPATCH(sgd_step<float>, *this, run);
}

void Adam::validate() const {
  require_rates(learning_rate, weight_decay);
  require_positive("epsilon", epsilon);
  require(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1, "beta1 and beta2 are ", beta1,
          " and ", beta2, ", but must be at least 0 and below 1");
}

void Adam::update(const Update& run) const { update_adam(*this, 1, run); }

void AdamW::validate() const {
  Adam{learning_rate, beta1, beta2, epsilon, weight_decay}.validate();
}

void AdamW::update(const Update& run) const {
  update_adam({learning_rate, beta1, beta2, epsilon, 0},
              1 - learning_rate * run.rate_factor * weight_decay, run);
}

}  // namespace reion::nn
#endif
