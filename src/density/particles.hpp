#pragma once

#include <array>

#include "reion/core/view.hpp"
#include "reion/core/workspace.hpp"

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
  };

  Shape cells;
  std::array<Motion, 3> motion;
  /// A particle's mass is `mass × (1 + growth × linear_density)`.
  const T* linear_density;
  T growth;
  T mass;
  /// See `deposit_ramp`.
  T spread;
};

/// Whether a deposit starts a new overdensity, at -1, or adds to one.
enum class Deposit : bool { start, add };

/// Each cell sums its shares in an order that does not depend on the threads.
template <Real T>
void deposit(const Particles<T>& particles, Deposit mode, View<T> density, Workspace& workspace);

}  // namespace reion
