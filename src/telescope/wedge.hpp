#pragma once

#include <span>

#include "reion/core/fft.hpp"
#include "reion/telescope/channel.hpp"

namespace reion {

/// The wavenumber of a mode across the line of sight.
template <class Mode>
[[nodiscard]] double across_per_mpc(const Box& box, const Mode& mode) {
  return std::hypot(box.fundamental_per_mpc(0) * static_cast<double>(mode.frequency[0]),
                    box.fundamental_per_mpc(1) * static_cast<double>(mode.frequency[1]));
}

/// Drops exactly the modes of a periodic box that lie within the wedge.
template <Real T>
void remove_periodic_wedge(SliceModes<T>& sky, const Box& box, const Channel& channel,
                           Workspace& workspace);

/// Filters half-overlapping pieces of about `depth_mpc`, each with the wedge of its central slice.
/// A sine tapers each before and after, so that they sum to the whole. The ends are mirrored.
template <Real T>
void remove_evolving_wedge(SliceModes<T>& sky, const Box& box, std::span<const Channel> channels,
                           double depth_mpc, Workspace& workspace);

}  // namespace reion
