#include "reion/sources/population.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>

#include "reion/core/filter.hpp"
#include "reion/cosmology/mass_function.hpp"

namespace reion {
namespace {

/// Intervals of the mass table; even, for Simpson's rule.
constexpr int intervals = 320;
using Quadrature = boost::math::quadrature::gauss<double, 64>;

/// `table` at a fractional index. The end intervals use their neighbours' cubic.
double look_up(const std::vector<double>& table, double at) {
  const int left = std::clamp(static_cast<int>(at), 1, intervals - 2);
  return cubic_through(&table[left - 1], at - left);
}

}  // namespace

void Population::tabulate(double z, const std::function<double(double)>& weight) {
  require(zeta_ >= 0 && std::isfinite(zeta_), "the sources' zeta is ", zeta_, " at z = ", z,
          ", but must be finite and not negative");
  require_between("the sources' minimum halo mass [Msun]", min_mass_msun_, Cosmology::min_mass_msun,
                  max_mass_msun / 2);
  growth_ = cosmology_.growth(z);
  ln_mass_step_ = std::log(max_mass_msun / min_mass_msun_) / intervals;
  for (int i = 0; i <= intervals; ++i) {
    const double mass = min_mass_msun_ * std::exp(i * ln_mass_step_);
    const double u = weight(mass);
    require(u >= 0 && std::isfinite(u), "the sources' weight is ", u, " for a halo of ", mass,
            " Msun at z = ", z, ", but must be finite and not negative");
    const Sigma sigma = cosmology_.sigma(mass);
    variances_.push_back(std::pow(growth_ * sigma.value, 2));
    weighted_slopes_.push_back(u * 2 * variances_.back() * std::abs(sigma.dln_dln_mass));
    const int simpson = i == 0 || i == intervals ? 1 : 2 + 2 * (i % 2);
    mean_ += simpson * ln_mass_step_ / 3 * u * mass_fraction_per_ln_mass(sigma, growth_);
  }
}

ConditionalCollapse Population::within(double radius_mpc) const {
  const double mass = cosmology_.mass_within_msun(radius_mpc);
  require(mass > min_mass_msun_, "a sphere of ", radius_mpc, " Mpc cannot hold a halo of ",
          min_mass_msun_, " Msun");
  const double top = std::log(std::min(mass, max_mass_msun) / min_mass_msun_) / ln_mass_step_;
  const double own_variance = mass < max_mass_msun
                                  ? look_up(variances_, top)
                                  : std::pow(growth_ * cosmology_.sigma(mass).value, 2);

  // ln M = ln M_R - (ln M_R - ln M_min) t² crowds the nodes near M_R, where the integrand of a
  // region that is about to collapse has a narrow peak.
  ConditionalCollapse collapse;
  const auto add_node = [&](double abscissa, double weight) {
    const double t = (1 + abscissa) / 2;
    const double at = top * (1 - t * t);
    const double variance = look_up(variances_, at) - own_variance;
    if (variance <= 0) return;
    const double ln_mass_width = weight * t * top * ln_mass_step_;
    collapse.amplitudes_.push_back(ln_mass_width * std::max(0.0, look_up(weighted_slopes_, at)) /
                                   (variance * std::sqrt(2 * std::numbers::pi * variance)));
    collapse.rates_.push_back(1 / (2 * variance));
  };
  const auto& abscissae = Quadrature::abscissa();
  const auto& weights = Quadrature::weights();
  for (std::size_t i = abscissae.size(); i-- > 0;) add_node(-abscissae[i], weights[i]);
  for (std::size_t i = 0; i < abscissae.size(); ++i) add_node(abscissae[i], weights[i]);
  return collapse;
}

double ConditionalCollapse::operator()(double overdensity) const {
  if (overdensity >= saturation) return 1;
  const double barrier = Cosmology::collapse_overdensity - overdensity;
  const double barrier2 = barrier * barrier;
  double sum = 0;
  // Terms that are e⁻⁸⁰ of the last one's exponential add nothing, whatever their weight.
  for (std::size_t i = rates_.size(); i-- > 0 && barrier2 * (rates_[i] - rates_.back()) < 80;) {
    sum += amplitudes_[i] * std::exp(-barrier2 * rates_[i]);
  }
  return barrier * sum;
}

double ConditionalCollapse::negligible_below() const {
  return Cosmology::collapse_overdensity - (rates_.empty() ? 0 : std::sqrt(50 / rates_.back()));
}

}  // namespace reion
