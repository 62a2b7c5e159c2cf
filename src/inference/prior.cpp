#include "reion/inference/prior.hpp"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <limits>
#include <numbers>

#include "reion/core/error.hpp"
#include "reion/core/random.hpp"

namespace reion {

Prior::Prior(Kind kind, double low, double high) : kind_(kind), low_(low), high_(high) {
  require(low < high && std::isfinite(high - low), "the bounds are ", low, " and ", high,
          ", but must be finite, with the lower one first");
}

Prior Prior::uniform(double low, double high) { return {Kind::uniform, low, high}; }

Prior Prior::log_uniform(double low, double high) {
  require(low > 0, "the lower bound is ", low,
          ", but must be positive (a value, not its logarithm)");
  return {Kind::log_uniform, low, high};
}

Prior Prior::truncated_normal(double mean, double sigma, double low, double high) {
  require_positive("sigma", sigma);
  Prior prior(Kind::normal, low, high);
  prior.mean_ = mean;
  prior.sigma_ = low + high < 2 * mean ? -sigma : sigma;
  require(std::abs(prior.tail(low) - prior.tail(high)) > 1e-280, "the bounds ", low, " and ", high,
          " hold none of a normal of mean ", mean, " and sigma ", sigma);
  return prior;
}

double Prior::tail(double value) const {
  return std::erfc((value - mean_) / (std::numbers::sqrt2 * sigma_)) / 2;
}

double Prior::quantile(double share) const {
  require_between("the share of a prior", share, 0, 1);
  double value = std::lerp(low_, high_, share);
  if (kind_ == Kind::log_uniform) value = low_ * std::pow(high_ / low_, share);
  if (kind_ == Kind::normal) {
    const double beyond =
        std::clamp(std::lerp(tail(low_), tail(high_), share), 1e-300, 1 - 0x1p-53);
    value = mean_ + std::numbers::sqrt2 * sigma_ * boost::math::erfc_inv(2 * beyond);
  }
  return std::clamp(value, low_, high_);
}

double Prior::log_density(double value) const {
  if (!(value >= low_ && value <= high_)) return -std::numeric_limits<double>::infinity();
  if (kind_ == Kind::uniform) return -std::log(high_ - low_);
  if (kind_ == Kind::log_uniform) return -std::log(value * std::log(high_ / low_));
  return -std::pow((value - mean_) / sigma_, 2) / 2 -
         std::log(std::sqrt(2 * std::numbers::pi) * std::abs(sigma_ * (tail(low_) - tail(high_))));
}

std::vector<double> sobol_point(std::size_t dimensions, Index index, std::uint64_t seed,
                                std::uint64_t stream) {
  require(dimensions <= 1000 && index >= 0,
          "Sobol's sequence has up to 1000 dimensions, and starts at point 0");
  std::vector<double> point(dimensions);
  if (dimensions == 0) return point;
  // Boost leaves out the origin, which is point 0.
  boost::random::sobol sequence(dimensions);
  if (index > 0) sequence.seed(index - 1);
  RandomStream flips(seed, stream);
  for (double& x : point)
    x = static_cast<double>(((index > 0 ? sequence() : 0) ^ flips()) >> 11U) * 0x1p-53;
  return point;
}

}  // namespace reion
