#pragma once

/// A cell lies in some sphere when the largest R² - d² over all centres is positive. Squared
/// distances add by axis, so that maximum takes one short pass per axis, however many spheres there
/// are.

#include <array>
#include <span>

#include "ionization/kernels.hpp"

namespace reion {

/// The spheres of a ladder. Lengths are in cells of axis 0, so they are exact for cubic cells.
struct Spheres {
  struct Axis {
    /// In this axis's cells, up to half of the box.
    Index reach;
    float step_squared;

    /// `best`, or what is left of the room at the two cells `offset` away if that is more.
    [[nodiscard]] constexpr float improve(float best, float before, float after,
                                          Index offset) const {
      return std::max(best,
                      std::max(before, after) - static_cast<float>(offset * offset) * step_squared);
    }
  };

  std::array<Axis, 3> axes{};
  /// R² for each mark.
  std::array<float, 256> room_of_mark{};

  /// A mark's radius is `radii_mpc[radii_mpc.size() - mark]`.
  Spheres(const Box& box, std::span<const double> radii_mpc);
};

/// Sets each mark to whether its cell lies strictly within the sphere of a marked centre. `marks`
/// is periodic: if it holds only some planes of the box, the results near its ends are meaningless.
void paint_spheres(View<Mark> marks, const Spheres& spheres, Workspace& workspace);

namespace gpu {
void paint_spheres(View<Mark> marks, const Spheres& spheres, Workspace& workspace);
}

}  // namespace reion
