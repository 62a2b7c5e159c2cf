#include "cosmology/power_shape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "reion/core/error.hpp"

namespace reion {

PowerShape::PowerShape(const CosmologyParameters& parameters,
                       const std::optional<PowerTable>& table)
    : tilt_(parameters.n_s) {
  // The symbols are those of Eisenstein & Hu (1998, 1999), with no massive neutrinos.
  const double w = parameters.omega_m * parameters.h * parameters.h;
  const double b = parameters.omega_b * parameters.h * parameters.h;
  const double f = parameters.omega_b / parameters.omega_m;
  const double theta2 = std::pow(2.728 / 2.7, 2);
  const double z_equality = 25000 * w / (theta2 * theta2) - 1;
  const double k_equality = 0.0746 * w / theta2;
  const double z_drag = 1291 * std::pow(w, 0.251) / (1 + 0.659 * std::pow(w, 0.828)) *
                        (1 + 0.313 * std::pow(w, -0.419) * (1 + 0.607 * std::pow(w, 0.674)) *
                                 std::pow(b, 0.238 * std::pow(w, 0.223)));
  const double r_equality = 31500 * b / (theta2 * theta2 * (1 + z_equality));
  const double r_drag = 31500 * b / (theta2 * theta2 * (1 + z_drag));
  const double y = (1 + z_equality) / (1 + z_drag);
  const double p = (5 - std::sqrt(25 - 24 * f)) / 4;

  equality_scale_mpc_ = theta2 / w;
  sound_horizon_mpc_ = 2 / (3 * k_equality) * std::sqrt(6 / r_equality) *
                       std::log((std::sqrt(1 + r_drag) + std::sqrt(r_drag + r_equality)) /
                                (1 + std::sqrt(r_equality)));
  suppression_ =
      std::sqrt((1 - f) * (1 - 2 * p / 5) * (1 - 0.553 * f + 0.126 * f * f * f) *
                std::pow(1 + y, -p) * (1 + p / 2 * (1 + 1 / (7 * (3 - 4 * p))) / (1 + y)));
  beta_ = 1 / (1 - 0.949 * f);

  if (!table) return;
  const auto& [k, power, rescale] = *table;
  require(k.size() == power.size() && k.size() >= 2, "the power table has ", k.size(),
          " wavenumbers and ", power.size(), " powers, but needs two or more of each, in pairs");
  for (std::size_t i = 0; i < k.size(); ++i) {
    require_positive("a wavenumber in the power table", k[i]);
    require_positive("a power in the power table", power[i]);
    if (i > 0 && k[i] <= k[i - 1]) {
      fail("the power table's wavenumbers must rise, but ", k[i], " follows ", k[i - 1]);
    }
    ln_k_.push_back(std::log(k[i]));
    ln_ratio_.push_back(std::log(power[i] / eisenstein_hu(k[i])));
  }
}

double PowerShape::eisenstein_hu(double k) const {
  const double ks2 = std::pow(0.43 * k * sound_horizon_mpc_, 2);
  const double q = k * equality_scale_mpc_ / (suppression_ + (1 - suppression_) / (1 + ks2 * ks2));
  const double logarithm = std::log(std::numbers::e + 1.84 * beta_ * suppression_ * q);
  const double transfer =
      logarithm / (logarithm + q * q * (14.4 + 325 / (1 + 60.5 * std::pow(q, 1.11))));
  return std::pow(k, tilt_) * transfer * transfer;
}

double PowerShape::operator()(double k_per_mpc) const {
  if (k_per_mpc == 0) return 0;
  if (ln_k_.empty()) return eisenstein_hu(k_per_mpc);
  const double ln_k = std::clamp(std::log(k_per_mpc), ln_k_.front(), ln_k_.back());
  const auto i = std::upper_bound(ln_k_.begin(), ln_k_.end() - 1, ln_k) - ln_k_.begin();
  const double t = (ln_k - ln_k_[i - 1]) / (ln_k_[i] - ln_k_[i - 1]);
  return eisenstein_hu(k_per_mpc) * std::exp(std::lerp(ln_ratio_[i - 1], ln_ratio_[i], t));
}

}  // namespace reion
