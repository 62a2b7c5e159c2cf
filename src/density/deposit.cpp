/// Neighbouring particles move together. So a run of them along a row touches only a small window
/// of offsets from their own cells, and each offset is one vector update of a row of the grid.

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/dispatch.hpp"
#include "core/thread_scratch.hpp"
#include "density/particles.hpp"
#include "reion/density/cell_physics.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "density/deposit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr Index run_length = 32;
/// A run whose window is wider than this, or holds more offsets, goes one particle at a time.
constexpr Index widest_window = 12;
constexpr Index largest_window = 300;

/// The planes [`first`, `last`) that one thread owns. Those being filled sit in a ring, with
/// margins that let rows overhang their ends.
template <Real T>
struct Slab {
  Index first;
  Index last;
  Index rows;
  Index margin;
  Index row_pitch;
  /// The ring's plane for each offset from the source plane; null for planes of other threads.
  T* const* planes;

  [[nodiscard]] Index row_start(Index row) const {
    if (row < 0 || row >= rows) row = wrap(row, rows);
    return row * row_pitch + margin;
  }
};

/// The offsets along one axis that get a share of some particle.
struct Window {
  Index first;
  Index count;
};

template <Real T, Index Count>
HWY_INLINE Window window_of(const T* shifts, T spread) {
  const hn::CappedTag<T, Count> d;
  auto low = hn::LoadU(d, shifts);
  auto high = low;
  for (Index i = hn::MaxLanes(d); i < Count; i += hn::MaxLanes(d)) {
    low = hn::Min(low, hn::LoadU(d, shifts + i));
    high = hn::Max(high, hn::LoadU(d, shifts + i));
  }
  const auto first = static_cast<Index>(std::floor(hn::ReduceMin(d, low) - spread));
  return {first, static_cast<Index>(std::ceil(hn::ReduceMax(d, high) + spread)) - first + 1};
}

/// Deposits `Count` particles that start at `column` of `row`. `run` holds their shifts along the
/// three axes and then their masses, `pitch` apart.
template <Real T, Index Count>
void deposit_run(const T* run, Index pitch, T spread, Index row, Index column,
                 const Slab<T>& slab) {
  const std::array windows{window_of<T, Count>(run, spread),
                           window_of<T, Count>(run + pitch, spread),
                           window_of<T, Count>(run + 2 * pitch, spread)};
  if constexpr (Count > 1) {
    if (std::max({windows[0].count, windows[1].count, windows[2].count}) > widest_window ||
        windows[0].count * windows[1].count * windows[2].count > largest_window) {
      for (Index i = 0; i < Count; ++i) {
        deposit_run<T, 1>(run + i, pitch, spread, row, column + i, slab);
      }
      return;
    }
  }

  alignas(64) std::array<std::array<std::array<T, Count>, widest_window>, 3> shares;
  for (int axis = 0; axis < 3; ++axis) {
    for (Index n = 0; n < windows[axis].count; ++n) {
      const auto offset = static_cast<T>(windows[axis].first + n);
#pragma omp simd
      for (Index i = 0; i < Count; ++i) {
        shares[axis][n][i] = deposit_share(run[axis * pitch + i] - offset, spread);
      }
    }
  }
  std::array<Index, widest_window> row_starts;
  for (Index n = 0; n < windows[1].count; ++n) {
    row_starts[n] = slab.row_start(row + windows[1].first + n) + column + windows[2].first;
  }

  const hn::CappedTag<T, Count> d;
  constexpr Index lanes = hn::MaxLanes(d);
  // Updates that overlap are kept far apart, since a load cannot use a store that it straddles.
  for (Index n2 = 0; n2 < windows[2].count; ++n2) {
    for (Index n0 = 0; n0 < windows[0].count; ++n0) {
      T* plane = slab.planes[windows[0].first + n0];
      if (plane == nullptr) continue;
      std::array<hn::Vec<decltype(d)>, Count / lanes> masses;
      for (Index i = 0; i < Count; i += lanes) {
        masses[i / lanes] = hn::LoadU(d, run + 3 * pitch + i) * hn::Load(d, &shares[2][n2][i]) *
                            hn::Load(d, &shares[0][n0][i]);
      }
      for (Index n1 = 0; n1 < windows[1].count; ++n1) {
        T* cells = plane + row_starts[n1] + n2;
        for (Index i = 0; i < Count; i += lanes) {
          const auto share = hn::Load(d, &shares[1][n1][i]);
          hn::StoreU(hn::MulAdd(masses[i / lanes], share, hn::LoadU(d, cells + i)), d, cells + i);
        }
      }
    }
  }
}

template <Real T>
void deposit_plane(const Particles<T>& particles, Index plane, const Slab<T>& slab,
                   T* HWY_RESTRICT line) {
  const auto [n0, n1, n2] = particles.cells;
  const Index pitch = round_up(n2, run_length);
  for (Index row = 0; row < n1; ++row) {
    const Index start = (plane * n1 + row) * n2;
    for (int axis = 0; axis < 3; ++axis) {
      const auto motion = particles.motion[axis];
      T* shifts = line + axis * pitch;
      for (Index i = 0; i < n2; ++i) {
        shifts[i] = motion.offset + motion.first_scale * motion.first[start + i] +
                    motion.second_scale * motion.second[start + i];
      }
      // The padding has no mass, and must not widen the last window.
      std::fill(shifts + n2, shifts + pitch, shifts[n2 - 1]);
    }
    for (Index i = 0; i < n2; ++i) {
      line[3 * pitch + i] =
          particles.mass * (1 + particles.growth * particles.linear_density[start + i]);
    }
    for (Index column = 0; column < n2; column += run_length) {
      deposit_run<T, run_length>(line + column, pitch, particles.spread, row, column, slab);
    }
  }
}

/// Moves a finished plane out of the ring, folding its margins in, and leaves zeros behind.
template <Real T>
void collect_plane(T* filled, const Slab<T>& slab, Index columns, Deposit mode, T* density) {
  for (Index row = 0; row < slab.rows; ++row) {
    T* from = filled + slab.row_start(row);
    for (Index i = 1; i <= slab.margin; ++i) {
      const Index beyond = i <= columns ? i - 1 : (i - 1) % columns;
      from[columns - 1 - beyond] += from[-i];
      from[beyond] += from[columns - 1 + i];
    }
    T* HWY_RESTRICT to = density + row * columns;
    if (mode == Deposit::start) {
      for (Index i = 0; i < columns; ++i) to[i] = from[i] - 1;
    } else {
      for (Index i = 0; i < columns; ++i) to[i] += from[i];
    }
    std::fill_n(from - slab.margin, slab.row_pitch, T{0});
  }
}

template <Real T>
void deposit_slabs(const Particles<T>& particles, Deposit mode, View<T> density,
                   Workspace& workspace) {
  const Shape& n = particles.cells;
  const auto reach_along = [&](int axis) {
    return static_cast<Index>(
        std::ceil(particles.motion[axis].farthest * 1.001 + particles.spread));
  };
  const Index reach = reach_along(0);
  const Index margin = reach_along(2);
  const Index slabs = std::min<Index>(workspace.threads(), n[0]);
  const Index ring_planes = std::min(2 * reach + 1, n[0] / slabs + 1);
  const Index row_pitch = round_up(n[2], run_length) + round_up(2 * margin, 16);
  const Index plane_pitch = round_up(n[1] * row_pitch, 1024) + 176;
  ThreadScratch<T> rings(ring_planes * plane_pitch, workspace);
  ThreadScratch<T> lines(4 * round_up(n[2], run_length), workspace);

  workspace.parallel_for(slabs, [&](Index number, int thread) {
    std::vector<T*> targets(2 * reach + 1);
    const Slab<T> slab{.first = n[0] * number / slabs,
                       .last = n[0] * (number + 1) / slabs,
                       .rows = n[1],
                       .margin = margin,
                       .row_pitch = row_pitch,
                       .planes = &targets[reach]};
    for (Index source = slab.first - reach; source < slab.last + reach; ++source) {
      for (Index target = source - reach; target <= source + reach; ++target) {
        const bool owned = target >= slab.first && target < slab.last;
        targets[target - source + reach] =
            owned ? rings[thread] + target % ring_planes * plane_pitch : nullptr;
      }
      deposit_plane(particles, wrap(source, n[0]), slab, lines[thread]);
      if (targets[0] != nullptr) {
        collect_plane(targets[0], slab, n[2], mode, density.plane(source - reach));
      }
    }
  });
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void deposit(const Particles<T>& particles, Deposit mode, View<T> density, Workspace& workspace) {
  REION_DISPATCH(deposit_slabs<T>, particles, mode, density, workspace);
}

template void deposit(const Particles<float>&, Deposit, View<float>, Workspace&);
template void deposit(const Particles<double>&, Deposit, View<double>, Workspace&);

}  // namespace reion
#endif
