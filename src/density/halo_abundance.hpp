#pragma once

#include <vector>

#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// n(>M), the Sheth-Tormen number of halos per Mpc³ above a mass at one redshift, and its inverse.
/// Both hold their last value past the ends of the table.
class HaloAbundance {
 public:
  static constexpr double max_mass_msun = 1e18;

  HaloAbundance(const Cosmology& cosmology, double z);

  [[nodiscard]] double above_per_mpc3(double mass_msun) const;
  [[nodiscard]] double mass_msun(double above_per_mpc3) const;

 private:
  /// Rising, at even steps of ln M down from `max_mass_msun`.
  std::vector<double> ln_above_;
};

}  // namespace reion
