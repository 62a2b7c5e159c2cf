#include "ionization/profile/atomic_rates.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "reion/core/error.hpp"
#include "reion/cosmology/cosmology.hpp"
#include "reion/ionization/profile/gas.hpp"

namespace reion {
namespace profile {
namespace {

struct VernerFit {
  double energy_ev, sigma_cm2, y_a, power, y_w, y_0, y_1;
};
constexpr std::array<VernerFit, absorbers> verner_fits{
    {{0.4298, 5.475e-14, 32.88, 2.963, 0, 0, 0},
     {13.61, 9.492e-16, 1.469, 3.188, 2.039, 0.4434, 2.136},
     {1.720, 1.369e-14, 32.88, 2.963, 0, 0, 0}}};

constexpr PerAbsorber threshold_k{157807, 285335, 631515};

/// The form that most of Hui & Gnedin's fits take, in λ = 2 T_threshold / T.
double fit(double lambda, double a, double b, double c, double d) {
  return std::pow(lambda, a) / std::pow(1 + std::pow(lambda / b, c), d);
}

double hydrogenic_recombination(double lambda) {
  return 2.753e-14 * fit(lambda, 1.5, 2.74, 0.407, 2.242);
}

/// All but the slopes.
CollisionRates fitted_rates(double t) {
  const PerAbsorber lambda{2 * threshold_k[hi] / t, 2 * threshold_k[hei] / t,
                           2 * threshold_k[heii] / t};
  const double t_to_3_2 = t * std::sqrt(t);
  const double heii_excited = std::exp(-0.375 * lambda[heii]);
  const double radiative = 1.26e-14 * std::pow(lambda[hei], 0.75);
  const double dielectronic =
      1.9e-3 / t_to_3_2 * heii_excited * (1 + 0.3 * std::exp(-0.075 * lambda[heii]));
  const auto hydrogenic_cooling = [&](int i) {
    return 3.435e-30 / erg_per_ev * t * fit(lambda[i], 1.97, 2.25, 0.376, 3.72);
  };
  const PerAbsorber ionization{21.11 * fit(lambda[hi], -1.089, 0.354, 0.874, 1.101),
                               32.38 * fit(lambda[hei], -1.146, 0.416, 0.987, 1.056),
                               19.95 * fit(lambda[heii], -1.089, 0.553, 0.735, 1.275)};
  const PerAbsorber excitation_erg{7.5e-19 * std::exp(-0.375 * lambda[hi]), 0,
                                   5.54e-17 * std::pow(t, -0.397) * heii_excited};
  const double gaunt = 1.1 + 0.34 * std::exp(-std::pow(5.5 - std::log10(t), 2) / 3);

  CollisionRates rates{
      .recombination = {hydrogenic_recombination(lambda[hi]), radiative + dielectronic,
                        2 * hydrogenic_recombination(lambda[heii])},
      .recombination_cooling = {hydrogenic_cooling(hi),
                                boltzmann_ev_per_k *
                                    (t * radiative + 0.75 * threshold_k[heii] * dielectronic),
                                8 * hydrogenic_cooling(heii)},
      .free_free_cooling = 1.43e-27 / erg_per_ev * std::sqrt(t) * gaunt};
  for (int i = 0; i < absorbers; ++i) {
    // The cut keeps products of rates clear of subnormal numbers, which are slow.
    if (lambda[i] > 300) continue;
    rates.ionization[i] = ionization[i] / t_to_3_2 * std::exp(-lambda[i] / 2);
    rates.impact_cooling[i] = threshold_ev[i] * rates.ionization[i] +
                              excitation_erg[i] / erg_per_ev / (1 + std::sqrt(t / 1e5));
  }
  return rates;
}

/// Rows are 1% apart, for 0.3% on the steepest rates that matter.
constexpr double rows_per_e_fold = 100;
constexpr int temperature_rows = 2074;

std::vector<CollisionRates> tabulate_rates() {
  std::vector<CollisionRates> table(temperature_rows);
  for (int row = 0; row < temperature_rows; ++row) {
    table[row] = fitted_rates(std::exp(row / rows_per_e_fold));
  }
  return table;
}

/// Rows are even in the fourth root of the ionized fraction, from 0 to 1.
constexpr int yield_intervals = 256;

std::vector<SecondaryYields> tabulate_yields() {
  std::vector<SecondaryYields> table(yield_intervals + 1, {.heat_share = 0.9971});
  for (int row = 0; row < yield_intervals; ++row) {
    const double x = std::pow(1.0 * row / yield_intervals, 4);
    const auto shape = [&](double a, double b) { return std::pow(1 - std::pow(x, a), b); };
    table[row] = {.heat_share = 0.9971 * (1 - shape(0.2663, 1.3163)),
                  .hi_per_ev = 0.3908 * shape(0.4092, 1.7592) / (threshold_ev[hi] * (1 - x)),
                  .hei_per_ev = 0.0554 * shape(0.4614, 1.666) / (threshold_ev[hei] * (1 - x))};
  }
  return table;
}

/// Two neighbouring rows of a table, and a place between them.
template <class Row>
struct Between {
  Between(const std::vector<Row>& table, double at) {
    const int last = static_cast<int>(table.size()) - 1;
    at = at > 0 ? std::min<double>(at, last) : 0;
    const int row = std::min(static_cast<int>(at), last - 1);
    low = &table[row];
    high = low + 1;
    weight = at - row;
  }
  [[nodiscard]] double operator()(double a, double b) const { return a + weight * (b - a); }

  const Row* low;
  const Row* high;
  double weight;
};

}  // namespace

PerAbsorber cross_sections_cm2(double energy_ev) {
  PerAbsorber sigma{};
  for (int i = 0; i < absorbers && energy_ev >= threshold_ev[i]; ++i) {
    const VernerFit& f = verner_fits[i];
    const double x = energy_ev / f.energy_ev - f.y_0;
    const double y = std::hypot(x, f.y_1);
    sigma[i] = f.sigma_cm2 * ((x - 1) * (x - 1) + f.y_w * f.y_w) * std::pow(y, f.power / 2 - 5.5) *
               std::pow(1 + std::sqrt(y / f.y_a), -f.power);
  }
  return sigma;
}

CollisionRates collision_rates(double temperature_k) {
  static const std::vector<CollisionRates> table = tabulate_rates();
  const Between mix(table, std::log(temperature_k) * rows_per_e_fold);
  const CollisionRates& a = *mix.low;
  const CollisionRates& b = *mix.high;
  const double chill = std::min(temperature_k, 1.0);
  CollisionRates rates;
  for (int i = 0; i < absorbers; ++i) {
    rates.recombination[i] = mix(a.recombination[i], b.recombination[i]);
    rates.ionization[i] = mix(a.ionization[i], b.ionization[i]);
    rates.recombination_cooling[i] =
        chill * mix(a.recombination_cooling[i], b.recombination_cooling[i]);
    rates.impact_cooling[i] = mix(a.impact_cooling[i], b.impact_cooling[i]);
    rates.impact_cooling_slope[i] = (b.impact_cooling[i] - a.impact_cooling[i]) * rows_per_e_fold;
  }
  rates.free_free_cooling = chill * mix(a.free_free_cooling, b.free_free_cooling);
  return rates;
}

SecondaryYields secondary_yields(double ionized_fraction) {
  static const std::vector<SecondaryYields> table = tabulate_yields();
  const Between mix(table,
                    std::sqrt(std::sqrt(std::max(ionized_fraction, 1e-4))) * yield_intervals);
  return {.heat_share = mix(mix.low->heat_share, mix.high->heat_share),
          .hi_per_ev = mix(mix.low->hi_per_ev, mix.high->hi_per_ev),
          .hei_per_ev = mix(mix.low->hei_per_ev, mix.high->hei_per_ev)};
}

}  // namespace profile

double hydrogen_per_cm3(const Cosmology& cosmology, double z) {
  constexpr double hydrogen_atoms_per_msun = 1.98841e33 / 1.673533e-24;
  require_redshift("the redshift", z);
  const CosmologyParameters& p = cosmology.parameters();
  return cosmology.mean_density_msun_per_mpc3() * p.omega_b / p.omega_m * hydrogen_mass_fraction *
         hydrogen_atoms_per_msun * std::pow((1 + z) / cm_per_mpc, 3);
}

double case_b_recombination_cm3_per_s(double temperature_k) {
  require_positive("temperature_k", temperature_k);
  return profile::hydrogenic_recombination(2 * profile::threshold_k[profile::hi] / temperature_k);
}

}  // namespace reion
