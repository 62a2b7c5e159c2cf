#pragma once

#include <vector>

#include "ionization/profile/shell.hpp"

namespace reion::profile {

/// How wide shells may be: narrow at the fronts, and wider with distance from them.
struct Spacing {
  double front_mpc;
  /// Of HeIII, or 0 without one.
  double helium_front_mpc;
  double width_at_front_mpc;
  /// The width for each unit of distance from a front.
  double growth;

  [[nodiscard]] double widest(double inner, double outer) const;
};

/// Merges and splits shells to follow `spacing`. It conserves ions and energy.
void remesh(std::vector<Shell>& shells, const Spacing& spacing);

}  // namespace reion::profile
