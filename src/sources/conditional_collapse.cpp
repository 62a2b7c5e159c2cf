#include <cmath>

#include "reion/sources/population.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sources/conditional_collapse.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

/// Σ amplitude exp(-x rate). Small lightcones spend much of their time here.
double sum_of_exponentials(const std::vector<double>& amplitudes, const std::vector<double>& rates,
                           double x) {
  const hn::ScalableTag<double> d;
  auto sum = hn::Zero(d);
  for (std::size_t i = 0; i < rates.size(); i += hn::Lanes(d)) {
    const std::size_t left = rates.size() - i;
    const auto exponent = hn::Max(hn::LoadN(d, &rates[i], left) * hn::Set(d, -x), hn::Set(d, -600));
    sum = hn::MulAdd(hn::LoadN(d, &amplitudes[i], left), hn::Exp(d, exponent), sum);
  }
  return hn::ReduceSum(d, sum);
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

HWY_EXPORT(sum_of_exponentials);

double ConditionalCollapse::operator()(double overdensity) const {
  if (overdensity >= saturation) return 1;
  const double barrier = Cosmology::collapse_overdensity - overdensity;
  return barrier *
         HWY_DYNAMIC_DISPATCH(sum_of_exponentials)(amplitudes_, rates_, barrier * barrier);
}

double ConditionalCollapse::negligible_below() const {
  return Cosmology::collapse_overdensity - (rates_.empty() ? 0 : std::sqrt(50 / rates_.back()));
}

}  // namespace reion
#endif
