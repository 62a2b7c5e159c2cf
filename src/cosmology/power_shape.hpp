#pragma once

#include <optional>
#include <vector>

#include "reion/cosmology/cosmology.hpp"

namespace reion {

/// The linear power spectrum before it is scaled to σ₈.
class PowerShape {
 public:
  PowerShape(const CosmologyParameters& parameters, const std::optional<PowerTable>& table);

  [[nodiscard]] double operator()(double k_per_mpc) const;

 private:
  [[nodiscard]] double eisenstein_hu(double k_per_mpc) const;

  double tilt_;
  double equality_scale_mpc_;
  double sound_horizon_mpc_;
  /// √α_ν and β_c of Eisenstein & Hu (1999).
  double suppression_;
  double beta_;
  /// A user's table, as its ratio to the built-in shape: that is smooth, so it interpolates well.
  std::vector<double> ln_k_;
  std::vector<double> ln_ratio_;
};

}  // namespace reion
