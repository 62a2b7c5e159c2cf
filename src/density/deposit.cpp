/// Neighbouring particles move together. So a row of them touches only a small window of offsets
/// from their own cells, and each offset is a vector update of a row of the grid.

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/dispatch.hpp"
#include "core/gpu.hpp"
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

/// A row whose window is wider than this, or holds more offsets, goes one particle at a time.
constexpr Index widest_window = 16;
constexpr Index largest_window = 1000;
/// Offsets along axes 0 and 1 are summed in blocks that fit in the vector registers.
constexpr int block0 = HWY_MAX_BYTES >= 64 ? 5 : 2;
constexpr int block1 = HWY_MAX_BYTES >= 64 ? 5 : 4;

/// The offsets along one axis that get a share of some particle.
struct Window {
  Index first;
  Index count;

  template <Real T>
  Window(T lowest_shift, T highest_shift, T spread)
      : first(static_cast<Index>(std::floor(lowest_shift - spread))),
        count(std::max<Index>(static_cast<Index>(std::ceil(highest_shift + spread)) - first + 1,
                              2)) {}
};

/// Deposits rows of particles on the planes [`first`, `last`) that one thread owns.
template <Real T>
class RowDeposit {
 public:
  [[nodiscard]] static Index line_size(Index columns) {
    return round_up(columns + widest_window + 16, 32) + 16;
  }
  [[nodiscard]] static Index scratch_size(Index columns) {
    return (8 + 3 * widest_window) * line_size(columns);
  }

  RowDeposit(const Particles<T>& particles, View<T> density, Index first, Index last, T* scratch)
      : particles_(particles),
        density_(density),
        first_(first),
        last_(last),
        columns_(particles.cells[2]),
        pitch_(line_size(columns_)),
        scratch_(scratch) {}

  /// `plane` counts on past the ends of the box.
  void add(Index plane, Index row) {
    const Index start = (wrap(plane, particles_.cells[0]) * particles_.cells[1] + row) * columns_;
    const std::array windows{move(0, start), move(1, start), move(2, start)};
    const Index begin = std::max(windows[0].first, first_ - plane) - windows[0].first;
    const Index end = std::min(windows[0].count, last_ - plane - windows[0].first);
    if (begin >= end) return;
    T* HWY_RESTRICT masses = moved(3);
    const Particles<T> particles = particles_;
    for (Index i = 0; i < columns_; ++i) masses[i] = particles.mass_of(start + i);

    if (std::max({windows[0].count, windows[1].count, windows[2].count}) > widest_window ||
        windows[0].count * windows[1].count * windows[2].count > largest_window) {
      return add_one_by_one(plane, row);
    }
    find_shares(windows);
    upcoming_ = start + 2 * columns_;
    for (Index n0 = begin; n0 < end; n0 += block0) {
      for (Index n1 = 0; n1 < windows[1].count; n1 += block1) {
        const Block block{.plane = plane + windows[0].first + n0,
                          .row = row + windows[1].first + n1,
                          .along0 = shares(0, n0),
                          .along1 = shares(1, n1),
                          .offsets2 = windows[2].count};
        add_block<block0, block1>(end - n0, windows[1].count - n1, block);
      }
    }
  }

 private:
  using Tag = hn::ScalableTag<T>;
  static constexpr Index lanes = hn::MaxLanes(Tag{});

  struct Block {
    Index plane;
    Index row;
    const T* along0;
    const T* along1;
    Index offsets2;
  };

  /// The row's shifts along the three axes, then its masses.
  [[nodiscard]] T* moved(int line) const { return scratch_ + line * pitch_; }
  /// The same, rotated so that entry 0 is the first particle that can reach cell 0.
  [[nodiscard]] T* rotated(int line) const { return moved(4 + line); }
  /// Each rotated particle's share at the `n`th offset of an axis's window.
  [[nodiscard]] T* shares(int axis, Index n) const {
    return moved(8) + (axis * widest_window + n) * pitch_;
  }

  Window move(int axis, Index start) const {
    const Tag d;
    const auto motion = particles_.motion[axis];
    auto low = hn::Set(d, std::numeric_limits<T>::max());
    auto high = hn::Neg(low);
    const auto shift = [&](auto first, auto second) {
      return hn::MulAdd(
          hn::Set(d, motion.first_scale), first,
          hn::MulAdd(hn::Set(d, motion.second_scale), second, hn::Set(d, motion.offset)));
    };
    // The fields are padded, so a row's last vector may read past its end.
    for (Index i = 0; i < columns_; i += lanes) {
      const auto shifts =
          shift(hn::LoadU(d, motion.first + start + i), hn::LoadU(d, motion.second + start + i));
      hn::Store(shifts, d, moved(axis) + i);
      const auto inside = hn::FirstN(d, columns_ - i);
      low = hn::MaskedMinOr(low, inside, low, shifts);
      high = hn::MaskedMaxOr(high, inside, high, shifts);
    }
    return {hn::ReduceMin(d, low), hn::ReduceMax(d, high), particles_.spread};
  }

  void find_shares(const std::array<Window, 3>& windows) const {
    const Index count = round_up(columns_ + windows[2].count - 1, lanes);
    const Index first_column = wrap(1 - windows[2].first - windows[2].count, columns_);
    for (int line = 0; line < 4; ++line) {
      for (Index done = 0, from = first_column; done < count; done += columns_ - from, from = 0) {
        for (Index i = 0; i < std::min(columns_ - from, count - done); i += lanes) {
          hn::StoreU(hn::LoadU(Tag{}, moved(line) + from + i), Tag{}, rotated(line) + done + i);
        }
      }
    }
    find_shares_along<0>(windows[0], count);
    find_shares_along<1>(windows[1], count);
    find_shares_along<2>(windows[2], count);
  }

  /// The shares along axis 2 include the particles' masses. Common window sizes are unrolled, which
  /// lets the loop over particles vectorise.
  template <int Axis, int Size = 2>
  void find_shares_along(Window window, Index count) const {
    if constexpr (Size < widest_window) {
      if (window.count > Size)
        return find_shares_along < Axis,
               Size<6 ? Size + 1 : std::min(Size + 3, int{widest_window})>(window, count);
    }
    const T* shifts = rotated(Axis);
    const T* masses = rotated(3);
    T* HWY_RESTRICT result = shares(Axis, 0);
    const Index pitch = pitch_;
    const T spread = particles_.spread;
    const auto first = static_cast<T>(window.first);
#pragma omp simd
    for (Index i = 0; i < count; ++i) {
      const T mass = Axis == 2 ? masses[i] : 1;
      // The window starts where every ramp is straight, and ends where every ramp is zero.
      const T shift = shifts[i] - first;
      T ramp = shift;
      T remaining = 1;
#pragma GCC unroll 16
      for (int n = 0; n < Size; ++n) {
        const T next = n + 2 < Size ? deposit_ramp(shift - static_cast<T>(n + 1), spread) : 0;
        result[n * pitch + i] = mass * (remaining - (ramp - next));
        remaining = ramp - next;
        ramp = next;
      }
    }
  }

  /// Adds the first `count0` × `count1` offsets of `block`, up to `Count0` × `Count1`.
  template <int Count0, int Count1>
  void add_block(Index count0, Index count1, const Block& block) {
    if constexpr (Count0 > 1) {
      if (count0 < Count0) return add_block<Count0 - 1, Count1>(count0, count1, block);
    }
    if constexpr (Count1 > 1) {
      if (count1 < Count1) return add_block<Count0, Count1 - 1>(count0, count1, block);
    }
    sum_block<Count0, Count1>(block);
  }

  template <int Count0, int Count1>
  HWY_NOINLINE void sum_block(Block block) {
    const Tag d;
    const Index pitch = pitch_;
    const Index columns = columns_;
    const Index plane_size = density_.plane_size();
    std::array<T*, Count1> rows{};
    for (int b = 0; b < Count1; ++b) {
      rows[b] = &density_(block.plane, wrap_nearby(block.row + b, particles_.cells[1]), 0);
    }
    const T* along2 = shares(2, 0);
    for (Index column = 0; column < columns; column += lanes) {
      prefetch_particles(upcoming_ + column);
      std::array<std::array<hn::Vec<Tag>, Count1>, Count0> sums;
      for (auto& line : sums) line.fill(hn::Zero(d));
      for (Index n2 = 0; n2 < block.offsets2; ++n2) {
        const Index i = column + block.offsets2 - 1 - n2;
        const auto mass = hn::LoadU(d, along2 + n2 * pitch + i);
        std::array<hn::Vec<Tag>, Count1> weights;
        for (int b = 0; b < Count1; ++b)
          weights[b] = mass * hn::LoadU(d, block.along1 + b * pitch + i);
        for (int a = 0; a < Count0; ++a) {
          const auto share = hn::LoadU(d, block.along0 + a * pitch + i);
          for (int b = 0; b < Count1; ++b) sums[a][b] = hn::MulAdd(share, weights[b], sums[a][b]);
        }
      }
      const auto update = [&](const auto& add_to) {
#pragma GCC unroll 8
        for (int a = 0; a < Count0; ++a) {
#pragma GCC unroll 8
          for (int b = 0; b < Count1; ++b) add_to(rows[b] + a * plane_size + column, sums[a][b]);
        }
      };
      if (const Index left = columns - column; left >= lanes) {
        update([&](T* cells, auto sum) { hn::StoreU(hn::LoadU(d, cells) + sum, d, cells); });
      } else {
        update([&](T* cells, auto sum) {
          hn::StoreN(hn::LoadN(d, cells, left) + sum, d, cells, left);
        });
      }
    }
  }

  /// Fetches particles of a later row while this one is summed.
  HWY_INLINE void prefetch_particles(Index at) const {
    at = std::min(at, density_.size());
    for (const auto& motion : particles_.motion) {
      __builtin_prefetch(motion.first + at);
      __builtin_prefetch(motion.second + at);
    }
    __builtin_prefetch(particles_.linear_density + at);
  }

  void add_one_by_one(Index plane, Index row) const {
    for (Index column = 0; column < columns_; ++column) {
      for_each_share<T>(particles_, {plane, row, column},
                        {moved(0)[column], moved(1)[column], moved(2)[column]}, moved(3)[column],
                        [&](Index i, Index j, Index k, T mass) {
                          if (i >= first_ && i < last_) density_(i, j, k) += mass;
                        });
    }
  }

  const Particles<T>& particles_;
  View<T> density_;
  Index first_;
  Index last_;
  Index columns_;
  Index pitch_;
  T* scratch_;
  Index upcoming_ = 0;
};

template <Real T>
void deposit_slabs(const Particles<T>& particles, Deposit mode, View<T> density,
                   Workspace& workspace) {
  const Shape& n = particles.cells;
  const auto reach =
      static_cast<Index>(particles.motion[0].farthest * 1.001 + particles.spread) + 1;
  const Index slabs = std::min<Index>(workspace.threads(), n[0]);
  ThreadScratch<T> scratch(RowDeposit<T>::scratch_size(n[2]), workspace);
  workspace.parallel_for(slabs, [&](Index slab, int thread) {
    const Index first = n[0] * slab / slabs;
    const Index last = n[0] * (slab + 1) / slabs;
    RowDeposit<T> rows(particles, density, first, last, scratch[thread]);
    for (Index plane = first - reach; plane < last + reach; ++plane) {
      if (mode == Deposit::start && plane + reach < last) {
        std::fill_n(density.plane(plane + reach), density.plane_size(), T{-1});
      }
      for (Index row = 0; row < n[1]; ++row) rows.add(plane, row);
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
  REION_RETURN_ON_GPU(workspace, deposit(particles, mode, density, workspace));
  REION_DISPATCH(deposit_slabs<T>, particles, mode, density, workspace);
}

template void deposit(const Particles<float>&, Deposit, View<float>, Workspace&);
template void deposit(const Particles<double>&, Deposit, View<double>, Workspace&);

}  // namespace reion
#endif
