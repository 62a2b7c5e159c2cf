#include "reion/nn/mixture.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>
#include <vector>

#include "reion/core/random.hpp"

namespace reion::nn {
namespace {

struct Component {
  double weight;
  double mean;
  double deviation;
};

/// The density of one target.
using Marginal = std::vector<Component>;

double mean_of(const Marginal& marginal) {
  double sum = 0;
  for (const Component& part : marginal) sum += part.weight * part.mean;
  return sum;
}

/// The probability below `value` if `side` is −1, or above it if `side` is 1.
double tail(const Marginal& marginal, double value, double side) {
  double sum = 0;
  for (const auto& [weight, mean, deviation] : marginal) {
    sum += weight * std::erfc(side * (value - mean) / (std::numbers::sqrt2 * deviation)) / 2;
  }
  return sum;
}

template <class Values>
double log_sum_exp(const Values& values) {
  const double largest = std::ranges::max(values);
  if (std::isinf(largest)) return largest;
  double sum = 0;
  for (const double value : values) sum += std::exp(value - largest);
  return largest + std::log(sum);
}

}  // namespace

MixtureLayout MixtureLayout::of(const Extents& output_shape, Index components) {
  require_positive("a mixture's number of components", static_cast<double>(components));
  const MixtureLayout layout{components, (output_shape.size() / components - 1) / 2};
  require(layout.targets > 0 && output_shape == Extents{layout.outputs()}, "a mixture of ",
          components, " components needs ", components,
          " x (1 + 2 x targets) outputs, but a sample's have shape ", output_shape);
  return layout;
}

Scaling mixture_output_scaling(const Scaling& target_scaling, Index components) {
  require_positive("a mixture's number of components", static_cast<double>(components));
  const MixtureLayout layout{components, std::ssize(target_scaling.mean)};
  Scaling scaling = Scaling::identity({layout.outputs()});
  for (Index target = 0; target < layout.targets; ++target) {
    const float deviation = target_scaling.deviation.at(target);
    require_positive("a target's deviation", deviation);
    for (Index component = 0; component < components; ++component) {
      scaling.mean[layout.mean(component, target)] = target_scaling.mean[target];
      scaling.deviation[layout.mean(component, target)] = deviation;
      scaling.mean[layout.log_deviation(component, target)] = std::log(deviation);
    }
  }
  return scaling;
}

Scaling mixture_target_scaling(const Scaling& output_scaling, Index components) {
  const auto layout = MixtureLayout::of({std::ssize(output_scaling.mean)}, components);
  Scaling scaling;
  for (Index target = 0; target < layout.targets; ++target) {
    scaling.mean.push_back(output_scaling.mean[layout.mean(0, target)]);
    scaling.deviation.push_back(output_scaling.deviation.at(layout.mean(0, target)));
  }
  const Scaling expected = mixture_output_scaling(scaling, components);
  // Another machine's logarithm may round otherwise.
  const auto near = [](float a, float b) { return std::abs(a - b) <= 1e-6F * std::abs(a); };
  require(std::ranges::equal(expected.mean, output_scaling.mean, near) &&
              expected.deviation == output_scaling.deviation,
          "the output scaling is not that of a mixture of ", components,
          " components: give standardised_model its mixture_components");
  return scaling;
}

Mixture::Mixture(Tensor outputs, Index components)
    : outputs_(std::move(outputs)),
      layout_(MixtureLayout::of(outputs_.shape().sample(), components)),
      weights_({samples(), components}) {
  require_finite("the mixture's outputs", outputs_);
  for (Index sample = 0; sample < samples(); ++sample) {
    const std::span logits(&outputs_[sample * layout_.outputs()], components);
    const double total = log_sum_exp(logits);
    for (Index k = 0; k < components; ++k) {
      weights_[sample * components + k] = static_cast<float>(std::exp(logits[k] - total));
    }
  }
}

template <class Value>
Tensor Mixture::of_marginals(const Value& value) const {
  Tensor table({samples(), layout_.targets});
  Marginal marginal(layout_.components);
  for (Index sample = 0, position = 0; sample < samples(); ++sample) {
    const ConstView row = outputs_.rows(sample, 1);
    const double total = log_sum_exp(std::span(row.data(), layout_.components));
    for (Index target = 0; target < layout_.targets; ++target, ++position) {
      for (Index k = 0; k < layout_.components; ++k) {
        marginal[k] = {std::exp(row[k] - total), row[layout_.mean(k, target)],
                       std::exp(double{row[layout_.log_deviation(k, target)]})};
      }
      table[position] = static_cast<float>(value(marginal, position));
    }
  }
  return table;
}

Tensor Mixture::mean() const {
  return of_marginals([](const Marginal& marginal, Index) { return mean_of(marginal); });
}

Tensor Mixture::deviation() const {
  return of_marginals([](const Marginal& marginal, Index) {
    const double centre = mean_of(marginal);
    double variance = 0;
    for (const auto& [weight, mean, deviation] : marginal) {
      variance += weight * (deviation * deviation + (mean - centre) * (mean - centre));
    }
    return std::sqrt(variance);
  });
}

Tensor Mixture::quantile(double probability) const {
  require(probability > 0 && probability < 1, "a quantile's probability is ", probability,
          ", but must lie strictly between 0 and 1");
  // The nearer tail keeps its precision. No Gaussian's quantile lies beyond `reach` deviations.
  const double side = probability < 0.5 ? -1 : 1;
  const double wanted = std::min(probability, 1 - probability);
  const double reach = std::sqrt(-2 * std::log(wanted));
  return of_marginals([&](const Marginal& marginal, Index) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (const Component& part : marginal) {
      low = std::min(low, part.mean - reach * part.deviation);
      high = std::max(high, part.mean + reach * part.deviation);
    }
    for (int halving = 0; halving < 200 && static_cast<float>(low) != static_cast<float>(high);
         ++halving) {
      const double middle = (low + high) / 2;
      (side * (tail(marginal, middle, side) - wanted) > 0 ? low : high) = middle;
    }
    return low;
  });
}

Tensor Mixture::cumulative(ConstView targets) const {
  require_targets(targets);
  return of_marginals([&](const Marginal& marginal, Index position) {
    return tail(marginal, targets[position], -1);
  });
}

Tensor Mixture::log_density(ConstView targets) const {
  require_targets(targets);
  const double constant = std::log(2 * std::numbers::pi) / 2;
  Tensor result({samples()});
  std::vector<double> terms(layout_.components);
  for (Index sample = 0; sample < samples(); ++sample) {
    const ConstView row = outputs_.rows(sample, 1);
    for (Index k = 0; k < layout_.components; ++k) {
      terms[k] = row[k];
      for (Index target = 0; target < layout_.targets; ++target) {
        const double log_deviation = row[layout_.log_deviation(k, target)];
        const double value = targets[sample * layout_.targets + target];
        const double z = (value - row[layout_.mean(k, target)]) * std::exp(-log_deviation);
        terms[k] -= z * z / 2 + log_deviation + constant;
      }
    }
    result[sample] = static_cast<float>(log_sum_exp(terms) -
                                        log_sum_exp(std::span(row.data(), layout_.components)));
  }
  return result;
}

Tensor Mixture::draws(Index count, std::uint64_t seed) const {
  Tensor result({samples(), count, layout_.targets});
  float* next = result.data();
  for (Index sample = 0; sample < samples(); ++sample) {
    const ConstView row = outputs_.rows(sample, 1);
    const ConstView weights = weights_.rows(sample, 1);
    RandomStream random(seed, sample);
    for (Index draw = 0; draw < count; ++draw) {
      Index k = 0;
      for (double left = random.uniform(); k + 1 < layout_.components && left >= weights[k]; ++k)
        left -= weights[k];
      for (Index target = 0; target < layout_.targets; ++target) {
        const double deviation = std::exp(row[layout_.log_deviation(k, target)]);
        *next++ = static_cast<float>(row[layout_.mean(k, target)] + deviation * random.normal());
      }
    }
  }
  return result;
}

void Mixture::require_targets(ConstView targets) const {
  const Extents shape{samples(), layout_.targets};
  require(targets.shape() == shape, "the targets have shape ", targets.shape(), ", but need ",
          shape);
  require_finite("the targets", targets);
}

}  // namespace reion::nn
