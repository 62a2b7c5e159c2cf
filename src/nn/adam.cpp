#include <cmath>
#include <limits>

#include "core/dispatch.hpp"
#include "reion/core/error.hpp"
#include "reion/nn/optimizer.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/adam.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::HWY_NAMESPACE {

template <Real T>
void adam_step(const Adam& adam, const Update& run) {
  const auto step = static_cast<double>(run.step);
  const auto rate = static_cast<T>(adam.learning_rate / (1 - std::pow(adam.beta1, step)));
  const auto correction = static_cast<T>(1 / std::sqrt(1 - std::pow(adam.beta2, step)));
  const auto weight1 = static_cast<T>(1 - adam.beta1);
  const auto weight2 = static_cast<T>(1 - adam.beta2);
  const auto epsilon = static_cast<T>(adam.epsilon);
  // A dead unit's means would decay into subnormal numbers, which many processors crawl through.
  constexpr T negligible = std::numeric_limits<T>::min() * 0x1p20F;

  const Index count = std::ssize(run.values);
  T* const values = run.values.data();
  const T* const gradient = run.gradient.data();
  T* const means = run.state.data();
  T* const squares = means + count;
#pragma omp simd
  for (Index i = 0; i < count; ++i) {
    const T mean = means[i] + weight1 * (gradient[i] - means[i]);
    const T square = squares[i] + weight2 * (gradient[i] * gradient[i] - squares[i]);
    values[i] -= rate * mean / (std::sqrt(square) * correction + epsilon);
    means[i] = std::abs(mean) < negligible ? 0 : mean;
    squares[i] = square < negligible ? 0 : square;
  }
}

}  // namespace reion::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn {

void Adam::update(const Update& run) const {
  require_positive("Adam's learning_rate", learning_rate);
  require_positive("Adam's epsilon", epsilon);
  require(beta1 >= 0 && beta1 < 1 && beta2 >= 0 && beta2 < 1, "Adam's beta1 and beta2 are ", beta1,
          " and ", beta2, ", but must be at least 0 and below 1");
  require(run.step >= 1 && run.gradient.size() == run.values.size() &&
              run.state.size() == state_size * run.values.size(),
          "Adam needs a step of at least 1, and a gradient and two of state for each value");
  REION_DISPATCH(adam_step<float>, *this, run);
}

}  // namespace reion::nn
#endif
