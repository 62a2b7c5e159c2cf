#include "reion/sources/population.hpp"

#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>
#include <utility>

#include "reion/core/interpolation.hpp"
#include "reion/cosmology/mass_function.hpp"

namespace reion {
namespace {

/// Intervals of the mass table; even, for Simpson's rule.
constexpr int intervals = 320;
using Quadrature = boost::math::quadrature::gauss<double, 128>;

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
    last_weight_ = u;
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
  const double top = std::log(mass / min_mass_msun_) / ln_mass_step_;
  // The variance and the weighted slope. Past the table, the weight keeps its last value.
  const auto look_up = [&](double at) -> std::pair<double, double> {
    if (at <= intervals) {
      return {interpolate_cubic(variances_, at),
              std::max(0.0, interpolate_cubic(weighted_slopes_, at))};
    }
    const Sigma sigma = cosmology_.sigma(
        std::min(min_mass_msun_ * std::exp(at * ln_mass_step_), Cosmology::max_mass_msun));
    const double variance = std::pow(growth_ * sigma.value, 2);
    return {variance, last_weight_ * 2 * variance * std::abs(sigma.dln_dln_mass)};
  };
  const double own_variance = look_up(top).first;

  // ln M = ln M_R - (ln M_R - ln M_min) t² crowds the nodes near M_R, where the integrand of a
  // region that is about to collapse has a narrow peak.
  ConditionalCollapse collapse;
  const auto add_node = [&](double abscissa, double weight) {
    const double t = (1 + abscissa) / 2;
    const auto [total_variance, weighted_slope] = look_up(top * (1 - t * t));
    const double variance = total_variance - own_variance;
    if (variance <= 0) return;
    const double ln_mass_width = weight * t * top * ln_mass_step_;
    collapse.amplitudes_.push_back(ln_mass_width * weighted_slope /
                                   (variance * std::sqrt(2 * std::numbers::pi * variance)));
    collapse.rates_.push_back(1 / (2 * variance));
  };
  const auto& abscissae = Quadrature::abscissa();
  const auto& weights = Quadrature::weights();
  for (std::size_t i = abscissae.size(); i-- > 0;) add_node(-abscissae[i], weights[i]);
  for (std::size_t i = 0; i < abscissae.size(); ++i) add_node(abscissae[i], weights[i]);
  return collapse;
}

}  // namespace reion
