#pragma once

#include "reion/density/snapshot.hpp"

namespace reion {

/// The filter that turns a density into its linear-theory velocity along `axis`,
/// v(k) = (Ḋ/D) i k δ(k) / k², as a comoving dx/dt in Mpc/s.
template <Real T>
[[nodiscard]] Filter<T> velocity_filter(const Snapshot<T>& snapshot, int axis) {
  require_between("the axis", axis, 0, 2);
  Filter<T> filter{.scale = snapshot.cosmology().growth_rate_per_s(snapshot.redshift()),
                   .inverse_laplacian = true};
  filter.differentiate(snapshot.box(), axis);
  return filter;
}

/// Writes the comoving velocity dx/dt along `axis`. Times 3.0857e19 / (1 + z), it is the proper
/// peculiar velocity in km/s.
template <Real T>
void velocity_mpc_per_s(Snapshot<T>& snapshot, int axis, ViewOf<T> velocity) {
  require_shape("the velocity", velocity.shape(), snapshot.box().cells);
  inverse_transform(snapshot.spectrum(), velocity_filter(snapshot, axis), velocity,
                    snapshot.workspace());
}

}  // namespace reion
