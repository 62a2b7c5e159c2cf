#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "ionization/transfer/budget.hpp"

namespace reion {

/// One or more sources that still hold photons.
struct Source {
  double left = 0;
  float emitted = 0;
  /// In cells, with a cell's centre at its index.
  std::array<float, 3> centre{};
};

/// The unmet demand of a periodic grid, in tiles of 4³ cells. A sphere is then a few whole vectors
/// for each tile, and a tile that is fully ionized is skipped on one flag.
template <Real T>
struct TiledGas {
  static constexpr Index side = 4;
  static constexpr Index tile_size = side * side * side;

  Shape cells;
  Shape tiles{};
  /// A cell's sides, in units of the shortest.
  std::array<float, 3> spacing{};
  /// 0 in the cells that pad the last tiles.
  Scratch<T> need;
  /// Whether a tile may still need photons.
  Scratch<std::uint8_t> open;
  std::function<double(double)> hard_photons;
  Scratch<T> arrivals;

  TiledGas(const Budget<T>& budget, const Workspace& workspace)
      : cells(budget.box.cells), hard_photons(budget.hard_photons) {
    const Box& box = budget.box;
    const double shortest = std::min({box.cell_mpc(0), box.cell_mpc(1), box.cell_mpc(2)});
    for (int axis = 0; axis < 3; ++axis) {
      tiles[axis] = (cells[axis] + side - 1) / side;
      spacing[axis] = static_cast<float>(box.cell_mpc(axis) / shortest);
    }
    const Index count = tiles[0] * tiles[1] * tiles[2];
    need = workspace.borrow<T>(count * tile_size);
    open = workspace.borrow<std::uint8_t>(count);
    if (hard_photons) arrivals = workspace.borrow<T>(count * tile_size);
  }

  /// Where the row of cells (i, j) starts. It goes on in runs of `side`, a tile apart.
  [[nodiscard]] Index row(Index i, Index j) const {
    return (i / side * tiles[1] + j / side) * tiles[2] * tile_size +
           (i % side * side + j % side) * side;
  }
};

/// Has each source in turn ionize all gas within `radius`, or as much as it can, nearest first. Its
/// photons are not expected to run out within `least_radius`. Lengths are in shortest cell sides.
template <Real T>
void grow_bubbles(const TiledGas<T>& gas, std::span<Source> sources, float least_radius,
                  float radius);

}  // namespace reion
