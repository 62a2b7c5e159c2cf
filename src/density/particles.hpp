#pragma once

#include <array>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"
#include "reion/density/cell_physics.hpp"

namespace reion {

/// One particle per cell of a periodic grid. The fields are contiguous, and can be read for 64
/// bytes past their ends.
template <Real T>
struct Particles {
  /// A particle lies `offset + first_scale × first + second_scale × second` cells from the centre
  /// of its own cell, and at most `farthest` cells.
  struct Motion {
    const T* first;
    const T* second;
    T first_scale;
    T second_scale;
    T offset;
    double farthest;

    /// In cells, of the particle with this index in the fields.
    [[nodiscard]] constexpr T shift(Index at) const {
      return first_scale * first[at] + (second_scale * second[at] + offset);
    }
  };

  Shape cells;
  std::array<Motion, 3> motion;
  /// A particle's mass is `mass × (1 + growth × linear_density)`.
  const T* linear_density;
  T growth;
  T mass;
  /// See `deposit_ramp`.
  T spread;

  [[nodiscard]] constexpr T mass_of(Index at) const {
    return mass * (1 + growth * linear_density[at]);
  }
};

/// Calls `add(plane, row, column, mass)` for the 27 cells around a particle that lies `shifts` from
/// its `home`. The row and column are wrapped into the grid; the plane is not.
template <Real T, class Add>
constexpr void for_each_share(const Particles<T>& particles, const Shape& home,
                              const std::array<T, 3>& shifts, T mass, const Add& add) {
  std::array<Shape, 3> cells{};
  std::array<std::array<T, 3>, 3> shares{};
  for (int axis = 0; axis < 3; ++axis) {
    const T nearest = std::floor(shifts[axis] + T{0.5});
    shares[axis] = deposit_shares(shifts[axis] - nearest, particles.spread);
    for (int n = 0; n < 3; ++n) {
      const Index cell = home[axis] + static_cast<int>(nearest) + n - 1;
      cells[axis][n] = axis == 0 ? cell : wrap_nearby(cell, particles.cells[axis]);
    }
  }
  for (int a = 0; a < 3; ++a) {
    for (int b = 0; b < 3; ++b) {
      for (int c = 0; c < 3; ++c)
        add(cells[0][a], cells[1][b], cells[2][c],
            mass * shares[0][a] * shares[1][b] * shares[2][c]);
    }
  }
}

/// Whether a deposit starts a new overdensity, at -1, or adds to one.
enum class Deposit : bool { start, add };

/// Each cell sums its shares in an order that does not depend on the threads.
template <Real T>
void deposit(const Particles<T>& particles, Deposit mode, View<T> density, Workspace& workspace);

namespace gpu {
template <Real T>
void deposit(const Particles<T>& particles, Deposit mode, View<T> density, Workspace& workspace);
}

}  // namespace reion
