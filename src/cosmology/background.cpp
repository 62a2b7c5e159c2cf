#include <algorithm>
#include <boost/math/quadrature/gauss.hpp>
#include <cmath>
#include <numbers>
#include <utility>

#include "reion/core/error.hpp"
#include "reion/core/interpolation.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/cosmology/mass_function.hpp"

namespace reion {
namespace {

constexpr double hubble_100_per_s = 3.2407e-18;
constexpr double hubble_100_distance_mpc = 2997.92458;
constexpr double hubble_100_time_gyr = 9.777922;
constexpr double critical_density_h2_msun_per_mpc3 = 2.775988e11;
/// Added on top of a flat universe, as in 21cmFAST.
constexpr double omega_radiation = 8.6e-5;

double cube(double x) { return x * x * x; }

/// (H / H₀)².
double expansion_squared(const CosmologyParameters& p, double z) {
  return cube(1 + z) * (p.omega_m + omega_radiation * (1 + z)) + 1 - p.omega_m;
}

/// The fit g(Ω) to D / a (Liddle et al. 1996), and d ln g / d ln Ω.
std::pair<double, double> growth_suppression(double omega) {
  const double power = std::pow(omega, 4.0 / 7);
  const double denominator = 1.0 / 70 + omega * (209 - omega) / 140 + power;
  const double slope = omega * (209 - 2 * omega) / 140 + 4.0 / 7 * power;
  return {2.5 * omega / denominator, 1 - slope / denominator};
}

/// a² H / H₀ for distances and ages, with photons at 2.7255 K and 3.046 species of neutrino, one of
/// them of 0.06 eV (Komatsu et al. 2011, equation 26).
double scaled_expansion(const CosmologyParameters& p, double a) {
  const auto radiation = [&](double scale_factor) {
    const double mass_over_temperature = 357.91 * scale_factor;
    const double massive = std::pow(1 + std::pow(0.3173 * mass_over_temperature, 1.83), 1 / 1.83);
    return 2.47297e-5 / (p.h * p.h) * (1 + 0.227107 * 3.046 / 3 * (2 + massive));
  };
  return std::sqrt(radiation(a) + a * (p.omega_m + cube(a) * (1 - p.omega_m - radiation(1))));
}

/// -dχ/ds, where s = √a. It is nearly constant at high redshift.
double distance_slope_mpc(const CosmologyParameters& p, double s) {
  return hubble_100_distance_mpc / p.h * 2 * s / scaled_expansion(p, s * s);
}

constexpr int distance_intervals = 400;

}  // namespace

void require_redshift(const char* name, double z) {
  require_between(name, z, 0, Cosmology::max_redshift);
}

void CosmologyParameters::validate() const {
  require(h >= 0.2 && h <= 2, "cosmology.h is ", h,
          ", but must lie between 0.2 and 2: it is H0 in units of 100 km/s/Mpc");
  require_between("cosmology.omega_m", omega_m, 0.02, 1);
  require(omega_b > 0 && omega_b < omega_m, "cosmology.omega_b is ", omega_b,
          ", but must lie between 0 and omega_m, which is ", omega_m);
  require_between("cosmology.sigma_8", sigma_8, 0.01, 10);
  require_between("cosmology.n_s", n_s, 0, 2);
}

double Cosmology::hubble_per_s(double z) const {
  return hubble_100_per_s * parameters_.h * std::sqrt(expansion_squared(parameters_, z));
}

double Cosmology::matter_fraction(double z) const {
  return parameters_.omega_m * cube(1 + z) / expansion_squared(parameters_, z);
}

double Cosmology::growth(double z) const {
  return growth_suppression(matter_fraction(z)).first /
         (growth_suppression(parameters_.omega_m).first * (1 + z));
}

double Cosmology::growth_rate_per_s(double z) const {
  const CosmologyParameters& p = parameters_;
  const double omega = matter_fraction(z);
  const double radiation = omega * omega_radiation * (1 + z) / p.omega_m;
  const double dln_omega_dln_a = 3 * omega + 4 * radiation - 3;
  const double dln_growth_dln_a = 1 + growth_suppression(omega).second * dln_omega_dln_a;
  // The clock leaves radiation out, as 21cmFAST's does.
  return dln_growth_dln_a * hubble_100_per_s * p.h *
         std::sqrt(p.omega_m * cube(1 + z) + 1 - p.omega_m);
}

std::vector<double> Cosmology::tabulate_distances(const CosmologyParameters& parameters) {
  std::vector<double> distances(distance_intervals + 1);
  for (int i = distance_intervals; i > 0; --i) {
    distances[i - 1] =
        distances[i] + boost::math::quadrature::gauss<double, 2>::integrate(
                           [&](double s) { return distance_slope_mpc(parameters, s); },
                           (i - 1.0) / distance_intervals, 1.0 * i / distance_intervals);
  }
  return distances;
}

double Cosmology::comoving_distance_mpc(double z) const {
  require(z >= 0, "the redshift is ", z, ", but cannot be negative");
  return interpolate_cubic(*distances_mpc_, distance_intervals / std::sqrt(1 + z));
}

double Cosmology::redshift_at_distance(double comoving_mpc) const {
  const std::vector<double>& table = *distances_mpc_;
  require_between("the comoving distance [Mpc]", comoving_mpc, 0, table[1]);
  const auto after = std::lower_bound(table.begin(), table.end(), comoving_mpc, std::greater{});
  // Newton's method with the interval's slope, which gains two or more digits a step.
  auto at = static_cast<double>(after - table.begin());
  for (int step = 0; step < 8; ++step) {
    at += (comoving_mpc - interpolate_cubic(table, at)) / (*after - *(after - 1));
  }
  return std::max(0.0, std::pow(distance_intervals / at, 2) - 1);
}

double Cosmology::age_gyr(double z) const {
  const auto integrand = [&](double s) {
    return 2 * cube(s) / scaled_expansion(parameters_, s * s);
  };
  return hubble_100_time_gyr / parameters_.h *
         boost::math::quadrature::gauss<double, 30>::integrate(integrand, 0.0,
                                                               1 / std::sqrt(1 + z));
}

double Cosmology::mean_density_msun_per_mpc3() const {
  return critical_density_h2_msun_per_mpc3 * parameters_.omega_m * parameters_.h * parameters_.h;
}

double Cosmology::mass_within_msun(double radius_mpc) const {
  return 4 * std::numbers::pi / 3 * mean_density_msun_per_mpc3() * cube(radius_mpc);
}

double virial_mass_msun(const Cosmology& cosmology, double temperature_k, double z) {
  const CosmologyParameters& p = cosmology.parameters();
  const double omega = cosmology.matter_fraction(z);
  const double d = omega - 1;
  const double virial_overdensity = 18 * std::numbers::pi * std::numbers::pi + 82 * d - 39 * d * d;
  const double molecular_weight = temperature_k < 9999.99 ? 1.22 : 0.6;
  return 7030.97 / p.h * std::sqrt(omega / (p.omega_m * virial_overdensity)) *
         std::pow(temperature_k / (molecular_weight * (1 + z)), 1.5);
}

}  // namespace reion
