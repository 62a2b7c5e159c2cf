#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "reion/core/error.hpp"
#include "reion/core/types.hpp"

namespace reion {

/// A periodic box and its grid. Cell i spans [i, i + 1) cell lengths; cells need not be cubes.
struct Box {
  Shape cells{256, 256, 256};
  std::array<double, 3> length_mpc{1000, 1000, 1000};

  static constexpr Index max_cells_per_axis = Index{1} << 20;

  [[nodiscard]] static Box cube(Index side_cells, double side_mpc) {
    return {.cells = {side_cells, side_cells, side_cells},
            .length_mpc = {side_mpc, side_mpc, side_mpc}};
  }

  void validate() const {
    for (int axis = 0; axis < 3; ++axis) {
      require(cells[axis] >= 1 && cells[axis] <= max_cells_per_axis, "box.cells is ", cells[axis],
              ", but must lie between 1 and ", max_cells_per_axis);
      require_between("box.length_mpc", length_mpc[axis], 1e-3, 1e6);
    }
  }

  [[nodiscard]] Index size() const { return cells[0] * cells[1] * cells[2]; }

  template <class T>
  [[nodiscard]] double field_bytes() const {
    return sizeof(T) * static_cast<double>(size());
  }

  [[nodiscard]] double cell_mpc(int axis) const {
    return length_mpc[axis] / static_cast<double>(cells[axis]);
  }
  [[nodiscard]] double volume_mpc3() const { return length_mpc[0] * length_mpc[1] * length_mpc[2]; }
  [[nodiscard]] double cell_volume_mpc3() const { return cell_mpc(0) * cell_mpc(1) * cell_mpc(2); }

  /// The radius of the sphere with one cell's volume.
  [[nodiscard]] double cell_radius_mpc() const {
    return std::cbrt(cell_volume_mpc3() * 3 / (4 * std::numbers::pi));
  }

  [[nodiscard]] constexpr double fundamental_per_mpc(int axis) const {
    return 2 * std::numbers::pi / length_mpc[axis];
  }

  /// The signed frequency of Fourier index `index`. The Nyquist frequency counts as positive.
  [[nodiscard]] constexpr Index frequency(int axis, Index index) const {
    return 2 * index <= cells[axis] ? index : index - cells[axis];
  }

  [[nodiscard]] constexpr double wavenumber_per_mpc(int axis, Index index) const {
    return fundamental_per_mpc(axis) * static_cast<double>(frequency(axis, index));
  }

  /// k₁² + k₂² for the line of modes along axis 0 at these Fourier indices.
  [[nodiscard]] constexpr double wavenumber_across_squared(Index k1, Index k2) const {
    const double along1 = wavenumber_per_mpc(1, k1);
    const double along2 = wavenumber_per_mpc(2, k2);
    return along1 * along1 + along2 * along2;
  }

  /// The largest |k| on the grid, at its corner.
  [[nodiscard]] double corner_per_mpc() const {
    return std::hypot(wavenumber_per_mpc(0, cells[0] / 2), wavenumber_per_mpc(1, cells[1] / 2),
                      wavenumber_per_mpc(2, cells[2] / 2));
  }

  /// The box of `View::permuted(axes)`.
  [[nodiscard]] Box permuted(const std::array<int, 3>& axes) const {
    return {.cells = {cells[axes[0]], cells[axes[1]], cells[axes[2]]},
            .length_mpc = {length_mpc[axes[0]], length_mpc[axes[1]], length_mpc[axes[2]]}};
  }

  friend bool operator==(const Box&, const Box&) = default;
};

}  // namespace reion
