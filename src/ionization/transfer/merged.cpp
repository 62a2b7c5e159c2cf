#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "ionization/transfer/tiled_gas.hpp"

namespace reion {
namespace {

/// The brightest cell, and among equals the one of highest demand. Blocks are counted from it, so
/// that a periodic shift of the input shifts the map.
template <Real T>
Shape find_origin(const Budget<T>& budget, const Workspace& workspace) {
  const T* photons = budget.photons.data();
  const T* demand = budget.demand.data();
  const auto dimmer = [&](Index a, Index b) {
    return std::tie(photons[a], demand[a]) < std::tie(photons[b], demand[b]);
  };
  const Shape& cells = budget.box.cells;
  const Index plane_size = cells[1] * cells[2];
  std::vector<Index> brightest(cells[0]);
  workspace.parallel_for(cells[0], [&](Index plane, int) {
    Index best = plane * plane_size;
    T most = photons[best];
    for (Index cell = best; cell < (plane + 1) * plane_size; ++cell) {
      if (photons[cell] >= most && dimmer(best, cell)) [[unlikely]]
        most = photons[best = cell];
    }
    brightest[plane] = best;
  });
  const Index cell = std::ranges::max(brightest, dimmer);
  return {cell / plane_size, cell / cells[2] % cells[1], cell % cells[2]};
}

/// A source for each block of cells, about 2^`level` shortest sides wide.
struct Blocks {
  int level;
  /// The base-2 logarithm of a block's cells along each axis.
  std::array<int, 3> shift{};
  Shape shape{};
  Scratch<Source> sources;

  template <Real T>
  Blocks(const TiledGas<T>& gas, int number, const Workspace& workspace) : level(number) {
    for (int axis = 0; axis < 3; ++axis) {
      shift[axis] =
          std::max(0, level - static_cast<int>(std::lround(std::log2(gas.spacing[axis]))));
      shape[axis] = ((gas.cells[axis] - 1) >> shift[axis]) + 1;
    }
    sources = workspace.borrow<Source>(shape[0] * shape[1] * shape[2]);
  }

  [[nodiscard]] std::span<Source> planes(Index first, Index end) const {
    const Index size = shape[1] * shape[2];
    return {sources.get() + first * size, sources.get() + std::min(end, shape[0]) * size};
  }
  [[nodiscard]] Source* row(Index i, Index j) const {
    return sources.get() + (i * shape[1] + j) * shape[2];
  }

  /// While blocks are being summed, a centre holds the sum of photons times positions.
  static void add(Source& sum, double left, float emitted, const std::array<float, 3>& centre) {
    sum.left += left;
    sum.emitted += left > 0 ? emitted : 0;
    for (int axis = 0; axis < 3; ++axis)
      sum.centre[axis] += static_cast<float>(left) * centre[axis];
  }

  /// Has `add_all` sum the sources of some planes, and puts each at its photons' centre.
  template <class AddAll>
  void sum(Index first, Index end, const Shape& cells, const AddAll& add_all) const {
    std::ranges::fill(planes(first, end), Source{});
    add_all();
    for (Source& source : planes(first, end)) {
      // Fewer photons would have no centre in single precision.
      if (source.left < 1e-30) source.left = 0;
      const auto weight = static_cast<float>(1 / std::max(source.left, 1e-30));
      for (int axis = 0; axis < 3; ++axis) {
        source.centre[axis] =
            std::min(source.centre[axis] * weight, static_cast<float>(cells[axis] - 1));
      }
    }
  }
};

template <Real T>
class Spending {
 public:
  Spending(const Budget<T>& budget, Workspace& workspace)
      : budget_(budget),
        workspace_(workspace),
        cells_(budget.box.cells),
        origin_(find_origin(budget, workspace)),
        gas_(budget, workspace) {}

  void run() {
    Blocks blocks(gas_, 1, workspace_);
    workspace_.parallel_for(gas_.tiles[0], [&](Index layer, int) { spend_locally(layer, blocks); });
    float farthest = 0;
    for (int axis = 0; axis < 3; ++axis) {
      farthest = std::hypot(farthest, static_cast<float>(cells_[axis]) * gas_.spacing[axis] / 2);
    }
    // Blocks double when bubbles have reached twice their width, in steps of √2 so that neighbours
    // compete. The radii avoid the distances between cells, where rounding would pick sides.
    float radius = 0.6F;
    for (int stage = 1; radius <= farthest; ++stage) {
      if (stage > 2 * blocks.level + 2) blocks = merged(blocks);
      const float next = 1.03F * std::exp2(static_cast<float>(stage) / 2);
      grow(blocks, std::exchange(radius, next), next);
    }
    workspace_.parallel_for(cells_[0], [&](Index i, int) { write_plane(i); });
  }

 private:
  static constexpr Index side = TiledGas<T>::side;
  static constexpr Index tile_size = TiledGas<T>::tile_size;

  template <class U>
  [[nodiscard]] U* user_row(View<U> field, Index i, Index j) const {
    return &field(wrap_nearby(i + origin_[0], cells_[0]), wrap_nearby(j + origin_[1], cells_[1]),
                  0);
  }

  void read_row(View<const T> field, Index i, Index j, std::vector<T>& row) const {
    const T* cells = user_row(field, i, j);
    std::rotate_copy(cells, cells + origin_[2], cells + cells_[2], row.data());
  }

  void store_row(const std::vector<T>& row, T* tiled) const {
    for (Index tile = 0; tile < gas_.tiles[2]; ++tile) {
      std::copy_n(&row[tile * side], side, tiled + tile * tile_size);
    }
  }

  void write_row(const T* tiled, std::vector<T>& row, T* cells) const {
    for (Index tile = 0; tile < gas_.tiles[2]; ++tile) {
      std::copy_n(tiled + tile * tile_size, side, &row[tile * side]);
    }
    std::rotate_copy(row.data(), row.data() + cells_[2] - origin_[2], row.data() + cells_[2],
                     cells);
  }

  /// Lets the cells of one layer of tiles use their own photons, and sums the surplus in blocks.
  void spend_locally(Index layer, const Blocks& blocks) const {
    const Index tiles = gas_.tiles[1] * gas_.tiles[2];
    std::fill_n(&gas_.open[layer * tiles], tiles, 1);
    std::fill_n(&gas_.need[layer * tiles * tile_size], tiles * tile_size, 0);
    if (gas_.arrivals) std::fill_n(&gas_.arrivals[layer * tiles * tile_size], tiles * tile_size, 0);
    std::vector<T> photons(gas_.tiles[2] * side);
    std::vector<T> need(photons.size());
    std::vector<T> hard(photons.size());
    std::vector<T> surplus(photons.size());
    const auto amplitude = static_cast<T>(budget_.amplitude);
    const auto spend_row = [&](Index i, Index j) {
      read_row(budget_.photons, i, j, photons);
      read_row(budget_.demand, i, j, need);
      for (T& cell : photons) cell *= amplitude;
      if (gas_.hard_photons) {
        for (Index k = 0; k < cells_[2]; ++k) {
          const auto passing = static_cast<T>(photons[k] > 0 ? gas_.hard_photons(photons[k]) : 0);
          hard[k] = photons[k] - passing <= need[k] ? passing : 0;
        }
        store_row(hard, &gas_.arrivals[gas_.row(i, j)]);
      }
      for (Index k = 0; k < cells_[2]; ++k) {
        const T balance = photons[k] - hard[k] - need[k];
        need[k] = std::max(-balance, T{0});
        surplus[k] = std::max(balance, T{0});
      }
      store_row(need, &gas_.need[gas_.row(i, j)]);
      Source* sums = blocks.row(i >> blocks.shift[0], j >> blocks.shift[1]);
      for (Index k = 0; k < cells_[2]; ++k) {
        Blocks::add(sums[k >> blocks.shift[2]], surplus[k], static_cast<float>(photons[k]),
                    {static_cast<float>(i), static_cast<float>(j), static_cast<float>(k)});
      }
    };
    const Index first = layer * side;
    blocks.sum(first >> blocks.shift[0], (first + side) >> blocks.shift[0], cells_, [&] {
      for (Index i = first; i < std::min(first + side, cells_[0]); ++i) {
        for (Index j = 0; j < cells_[1]; ++j) spend_row(i, j);
      }
    });
  }

  [[nodiscard]] Blocks merged(const Blocks& fine) const {
    Blocks coarse(gas_, fine.level + 1, workspace_);
    const auto step = [&](int axis) { return coarse.shift[axis] - fine.shift[axis]; };
    workspace_.parallel_for(coarse.shape[0], [&](Index plane, int) {
      coarse.sum(plane, plane + 1, cells_, [&] {
        for (Index i = plane << step(0); i < std::min((plane + 1) << step(0), fine.shape[0]); ++i) {
          for (Index j = 0; j < fine.shape[1]; ++j) {
            Source* sums = coarse.row(plane, j >> step(1));
            for (Index k = 0; k < fine.shape[2]; ++k) {
              const Source& source = fine.row(i, j)[k];
              Blocks::add(sums[k >> step(2)], source.left, source.emitted, source.centre);
            }
          }
        }
      });
    });
    return coarse;
  }

  /// Even slabs go at once, then odd ones. They are so thick that no two touch the same tile.
  void grow(const Blocks& blocks, float least_radius, float radius) const {
    const Index apart = 2 * static_cast<Index>(std::ceil(radius / gas_.spacing[0])) + side;
    const Index planes = ((apart - 1) >> blocks.shift[0]) + 1;
    const Index whole_planes = cells_[0] >> blocks.shift[0];
    const Index pairs = std::max<Index>(whole_planes / (2 * planes), 1);
    const auto start = [&](Index slab) {
      return slab == 2 * pairs ? blocks.shape[0] : slab * whole_planes / (2 * pairs);
    };
    for (const Index parity : {0, 1}) {
      workspace_.parallel_for(pairs, [&](Index pair, int) {
        const Index slab = 2 * pair + parity;
        grow_bubbles(gas_, blocks.planes(start(slab), start(slab + 1)), least_radius, radius);
      });
    }
  }

  void write_plane(Index i) const {
    std::vector<T> row(gas_.tiles[2] * side);
    for (Index j = 0; j < cells_[1]; ++j) {
      T* unmet = user_row(budget_.unmet, i, j);
      const T* demand = user_row(budget_.demand, i, j);
      write_row(&gas_.need[gas_.row(i, j)], row, unmet);
      for (Index k = 0; k < cells_[2]; ++k) unmet[k] = unmet[k] > 0 ? unmet[k] / demand[k] : 0;
      if (gas_.arrivals) {
        write_row(&gas_.arrivals[gas_.row(i, j)], row, user_row(budget_.arrivals, i, j));
      }
    }
  }

  const Budget<T>& budget_;
  Workspace& workspace_;
  Shape cells_;
  Shape origin_;
  TiledGas<T> gas_;
};

}  // namespace

template <Real T>
void spend_merged(const Budget<T>& budget, Workspace& workspace) {
  Spending<T>(budget, workspace).run();
}

template void spend_merged(const Budget<float>&, Workspace&);
template void spend_merged(const Budget<double>&, Workspace&);

}  // namespace reion
