#include <boost/math/interpolators/cardinal_cubic_b_spline.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "cosmology/power_shape.hpp"
#include "reion/core/error.hpp"
#include "reion/core/filter.hpp"
#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// σ²(R) = ∫ Δ²(k) W²(kR) d ln k. On grids that are even in ln k and ln R this is a convolution,
/// so the spectrum and the window are each evaluated once.
struct Cosmology::Linear {
  using Spline = boost::math::interpolators::cardinal_cubic_b_spline<double>;

  static constexpr double ln_k_step = 0.008;
  /// The integral runs from kR = 350, where 21cmFAST cuts it, down to 1e-4.
  static constexpr double highest_kr = 350;
  static constexpr int window_samples = 1884;
  static constexpr int k_steps_per_mass = 6;
  static constexpr double ln_mass_step = 3 * k_steps_per_mass * ln_k_step;

  PowerShape shape;
  double amplitude = 1;
  /// Functions of ln M, for unit amplitude.
  Spline sigma;
  Spline slope;

  Linear(const Cosmology& cosmology, const std::optional<PowerTable>& table)
      : shape(cosmology.parameters(), table) {
    std::vector<double> window(window_samples);
    std::vector<double> window_slope(window_samples);
    for (int i = 0; i < window_samples; ++i) {
      const double x = highest_kr * std::exp(-i * ln_k_step);
      const double w = top_hat_window(x);
      window[i] = w * w * ln_k_step;
      window_slope[i] = 2 * w * 3 * (std::sin(x) / x - w) * ln_k_step;
    }

    // The table reaches past the range in use, where a spline's ends are least accurate.
    const double first_ln_mass = std::log(min_mass_msun / 10);
    const int masses =
        static_cast<int>((std::log(max_mass_msun * 10) - first_ln_mass) / ln_mass_step);
    const double highest_k =
        highest_kr / std::cbrt(std::exp(first_ln_mass) / cosmology.mass_within_msun(1));
    std::vector<double> delta2(masses * k_steps_per_mass + window_samples);
    for (int i = 0; i < std::ssize(delta2); ++i) {
      const double k = highest_k * std::exp(-i * ln_k_step);
      delta2[i] = k * k * k * shape(k) / (2 * std::numbers::pi * std::numbers::pi);
    }

    std::vector<double> sigmas(masses);
    std::vector<double> slopes(masses);
    for (Index m = 0; m < masses; ++m) {
      const auto integral = [&](const std::vector<double>& weights) {
        return std::transform_reduce(weights.begin(), weights.end(),
                                     delta2.begin() + m * k_steps_per_mass, 0.0);
      };
      const double variance = integral(window);
      sigmas[m] = std::sqrt(variance);
      slopes[m] = integral(window_slope) / (6 * variance);
    }
    sigma = Spline(sigmas.begin(), sigmas.end(), first_ln_mass, ln_mass_step);
    slope = Spline(slopes.begin(), slopes.end(), first_ln_mass, ln_mass_step);
  }
};

Cosmology::Cosmology(const CosmologyParameters& parameters, const std::optional<PowerTable>& table)
    : parameters_(parameters) {
  parameters.validate();
  distances_mpc_ = std::make_shared<const std::vector<double>>(tabulate_distances(parameters));
  auto linear = std::make_shared<Linear>(*this, table);
  const double own_sigma_8 = linear->sigma(std::log(mass_within_msun(8 / parameters.h)));
  if (table && !table->rescale_to_sigma_8) {
    require_between("the power table's sigma_8", own_sigma_8, 0.01, 10);
    parameters_.sigma_8 = own_sigma_8;
  }
  linear->amplitude = parameters_.sigma_8 / own_sigma_8;
  linear_ = std::move(linear);
}

double Cosmology::linear_power_mpc3(double k_per_mpc) const {
  require(k_per_mpc >= 0, "k is ", k_per_mpc, ", but cannot be negative");
  return linear_->amplitude * linear_->amplitude * linear_->shape(k_per_mpc);
}

Sigma Cosmology::sigma(double mass_msun) const {
  require_between("the mass [Msun]", mass_msun, min_mass_msun, max_mass_msun);
  const double ln_mass = std::log(mass_msun);
  return {.value = linear_->amplitude * linear_->sigma(ln_mass),
          .dln_dln_mass = linear_->slope(ln_mass)};
}

}  // namespace reion
