#include "density/halo_abundance.hpp"

#include <algorithm>
#include <cmath>

#include "reion/cosmology/mass_function.hpp"

namespace reion {
namespace {

constexpr int steps = 1000;
/// Keeps the logarithms finite where the mass function underflows.
constexpr double rarest_per_mpc3 = 1e-290;

double ln_mass_step() {
  return std::log(HaloAbundance::max_mass_msun / Cosmology::min_mass_msun) / steps;
}

double mass_at(double step) {
  return std::max(HaloAbundance::max_mass_msun * std::exp(-step * ln_mass_step()),
                  Cosmology::min_mass_msun);
}

}  // namespace

HaloAbundance::HaloAbundance(const Cosmology& cosmology, double z) {
  const double growth = cosmology.growth(z);
  const auto per_ln_mass = [&](double step) {
    const double mass = mass_at(step);
    return rarest_per_mpc3 + cosmology.mean_density_msun_per_mpc3() / mass *
                                 mass_fraction_per_ln_mass(cosmology.sigma(mass), growth);
  };
  double above = rarest_per_mpc3;
  double heavier = per_ln_mass(0);
  ln_above_.push_back(std::log(above));
  for (int step = 1; step <= steps; ++step) {
    const double lighter = per_ln_mass(step);
    // The integral of a power law, which stays accurate on the steep tail.
    const double rise = std::log(lighter / heavier);
    above += ln_mass_step() * (std::abs(rise) < 1e-6 ? lighter : (lighter - heavier) / rise);
    ln_above_.push_back(std::log(above));
    heavier = lighter;
  }
}

double HaloAbundance::above_per_mpc3(double mass_msun) const {
  const double at =
      std::clamp<double>(std::log(max_mass_msun / mass_msun) / ln_mass_step(), 0, steps);
  const int step = std::min(static_cast<int>(at), steps - 1);
  return std::exp(std::lerp(ln_above_[step], ln_above_[step + 1], at - step));
}

double HaloAbundance::mass_msun(double above_per_mpc3) const {
  const double target = std::log(above_per_mpc3);
  const auto next = std::ranges::upper_bound(ln_above_, target);
  if (next == ln_above_.begin()) return max_mass_msun;
  if (next == ln_above_.end()) return Cosmology::min_mass_msun;
  return mass_at(static_cast<double>(next - ln_above_.begin()) -
                 (*next - target) / (*next - *(next - 1)));
}

}  // namespace reion
