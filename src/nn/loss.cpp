#include "reion/nn/loss.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "core/dispatch.hpp"
#include "reion/nn/mixture.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/loss.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::nn::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// The sum of Huber's function of the errors. Its gradient is written times `scale`.
template <Real T>
double huber_sum(const T* outputs, const T* targets, T* gradient, Index count, T delta, T scale) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < count; ++i) {
    const T error = outputs[i] - targets[i];
    const T slope = std::abs(error) > delta ? std::copysign(delta, error) : error;
    sum += double{slope} * (double{error} - 0.5 * slope);
    gradient[i] = scale * slope;
  }
  return sum;
}

/// Replaces each value by its softmax, and returns ln Σ exp(value).
HWY_INLINE double softmax(float* values, Index count) {
  const float largest = *std::max_element(values, values + count);
  float sum = 0;
  for (Index i = 0; i < count; ++i) {
    // What is left out would reach the gradients as subnormal numbers.
    sum += values[i] = values[i] - largest < -50 ? 0 : std::exp(values[i] - largest);
  }
  for (Index i = 0; i < count; ++i) values[i] /= sum;
  return double{largest} + std::log(sum);
}

/// The sum over samples of −ln p, less its constant. The gradient is written over their number,
/// and its memory holds the intermediate results.
template <Real T>
double mixture_sum(const MixtureLayout& layout, const T* outputs, const T* targets, T* gradient,
                   Index samples) {
  const hn::ScalableTag<T> d;
  const Index components = layout.components;
  const Index size = layout.targets;
  const Index pairs = components * size;
  const T scale = 1 / static_cast<T>(samples);
  double sum = 0;
  for (Index sample = 0; sample < samples;
       ++sample, outputs += layout.outputs(), gradient += layout.outputs(), targets += size) {
    const T* const means = outputs + components;
    const T* const log_deviations = means + pairs;
    T* const scores = gradient + components;
    T* const inverses = scores + pairs;
    for (Index i = 0; i < pairs; i += hn::MaxLanes(d)) {
      const auto exponent = hn::Clamp(hn::Neg(hn::LoadN(d, log_deviations + i, pairs - i)),
                                      hn::Set(d, -80), hn::Set(d, 80));
      hn::StoreN(hn::Exp(d, exponent), d, inverses + i, pairs - i);
    }
    const T top_logit = *std::max_element(outputs, outputs + components);
    T weight_sum = 0;
    for (Index k = 0; k < components; ++k) {
      T term = outputs[k] - top_logit;
      weight_sum += std::exp(term);
      for (Index j = 0, i = k * size; j < size; ++j, ++i) {
        scores[i] = (targets[j] - means[i]) * inverses[i];
        term -= scores[i] * scores[i] / 2 + log_deviations[i];
      }
      gradient[k] = term;
    }
    sum += std::log(weight_sum) - softmax(gradient, components);
    for (Index k = 0; k < components; ++k) {
      const T share = gradient[k] * scale;
      gradient[k] = std::exp(outputs[k] - top_logit) / weight_sum * scale - share;
      // A component with no share may have an infinite score.
      for (Index i = k * size; i < (k + 1) * size; ++i) {
        const T score = share == 0 ? 0 : scores[i];
        scores[i] = -share * score * inverses[i];
        inverses[i] = share * (1 - score * score);
      }
    }
  }
  return sum;
}

}  // namespace
}  // namespace reion::nn::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion::nn {
namespace {

void require_shapes(ConstView outputs, ConstView targets, ConstView gradient,
                    const Extents& target_shape) {
  require(
      targets.shape() == target_shape && gradient.shape() == outputs.shape() && !outputs.empty(),
      "outputs of shape ", outputs.shape(), " need a sample, and targets of shape ", target_shape,
      ", but the targets have ", targets.shape(), " and the gradient ", gradient.shape());
}

/// The mean of `factor` times Huber's function.
double scaled_huber(ConstView outputs, ConstView targets, MutableView gradient, float delta,
                    double factor) {
  require_shapes(outputs, targets, gradient, outputs.shape());
  const double scale = factor / static_cast<double>(outputs.size());
  const auto sum = [&] {
    REION_DISPATCH(huber_sum<float>, outputs.data(), targets.data(), gradient.data(),
                   outputs.size(), delta, static_cast<float>(scale));
  };
  return scale * sum();
}

}  // namespace

double MeanSquaredError::operator()(ConstView outputs, ConstView targets,
                                    MutableView gradient) const {
  return scaled_huber(outputs, targets, gradient, std::numeric_limits<float>::infinity(), 2);
}

double Huber::operator()(ConstView outputs, ConstView targets, MutableView gradient) const {
  require_positive("the Huber loss's delta", delta);
  return scaled_huber(outputs, targets, gradient, static_cast<float>(delta), 1);
}

double GaussianMixtureLoss::operator()(ConstView outputs, ConstView targets,
                                       MutableView gradient) const {
  const auto layout = MixtureLayout::of(outputs.shape().sample(), components);
  const Index samples = outputs.shape()[0];
  require_shapes(outputs, targets, gradient, {samples, layout.targets});
  const auto sum = [&] {
    REION_DISPATCH(mixture_sum<float>, layout, outputs.data(), targets.data(), gradient.data(),
                   samples);
  };
  return sum() / static_cast<double>(samples) +
         static_cast<double>(layout.targets) * std::log(2 * std::numbers::pi) / 2;
}

}  // namespace reion::nn
#endif
