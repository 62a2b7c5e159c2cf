#pragma once

#include <algorithm>
#include <cmath>

#include "reion/core/error.hpp"
#include "reion/io/halo_table.hpp"

namespace reion::io {

/// Appends a halo that `file` gives in `units`, unless it is unphysical.
inline void add_halo(std::vector<Halo>& halos, std::string_view file, const HaloUnits& units,
                     double mass, const std::array<double, 3>& position) {
  Halo halo{.mass_msun = mass * units.msun};
  std::ranges::transform(position, halo.position_mpc.begin(),
                         [&](double x) { return x * units.mpc; });
  const auto finite = [](double x) { return std::isfinite(x); };
  require(halo.mass_msun > 0 && finite(halo.mass_msun), file, ": halo ", halos.size() + 1,
          " has a mass of ", mass, ", but it must be positive and finite");
  require(std::ranges::all_of(halo.position_mpc, finite), file, ": halo ", halos.size() + 1,
          " lies at (", position[0], ", ", position[1], ", ", position[2],
          "), which is not finite");
  halos.push_back(halo);
}

}  // namespace reion::io
