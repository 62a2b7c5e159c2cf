/// A ball is even along every axis, so its transform is real, and is three sums of cosines over
/// one octant. That costs far less than an FFT, and unlike a smooth sphere's it does not ring.

#include "statistics/ball.hpp"

#include <cmath>
#include <numbers>

#include "core/thread_scratch.hpp"

namespace reion {
namespace {

/// How many cells lie at this distance from the centre along one axis.
double mirrored(Index offset) { return offset == 0 ? 1 : 2; }

/// For each offset up to `reach`, the transform of the cells at ± that offset, at each frequency
/// from 0 to `cells` / 2.
template <Real T>
std::vector<std::vector<T>> cosines(Index reach, Index cells) {
  std::vector<std::vector<T>> table(reach + 1, std::vector<T>(cells / 2 + 1));
  for (Index offset = 0; offset <= reach; ++offset) {
    for (Index f = 0; f <= cells / 2; ++f) {
      const double turns = static_cast<double>(offset * f % cells) / static_cast<double>(cells);
      table[offset][f] = static_cast<T>(mirrored(offset) * std::cos(2 * std::numbers::pi * turns));
    }
  }
  return table;
}

template <Real T>
void add_scaled(const std::vector<T>& values, T factor, T* __restrict sums) {
  for (std::size_t i = 0; i < values.size(); ++i) sums[i] += factor * values[i];
}

}  // namespace

Ball::Ball(const Box& box, double radius_mpc) {
  // A centre that lies on the surface is inside, whatever the rounding.
  const double limit = radius_mpc * radius_mpc * (1 + 1e-12);
  const auto squared = [&](int axis, Index offset) {
    return std::pow(static_cast<double>(offset) * box.cell_mpc(axis), 2);
  };
  const auto within = [&](int axis, double room) {
    return static_cast<Index>(std::sqrt(std::max(room, 0.0)) / box.cell_mpc(axis));
  };
  for (int axis = 0; axis < 3; ++axis) reach_[axis] = within(axis, limit);
  heights_.resize(reach_[0] + 1);
  for (Index i = 0; i <= reach_[0]; ++i) {
    const double room = limit - squared(0, i);
    for (Index j = 0; j <= within(1, room); ++j) {
      const Index height = within(2, room - squared(1, j));
      heights_[i].push_back(height);
      cells_ += mirrored(i) * mirrored(j) * static_cast<double>(2 * height + 1);
    }
  }
}

template <Real T>
void Ball::average(const Spectrum<T>& field, Spectrum<T>& mean, Workspace& workspace) const {
  const Shape& n = field.box().cells;
  const Index half0 = n[0] / 2 + 1;
  const Index half1 = n[1] / 2 + 1;
  const auto along0 = cosines<T>(reach_[0], n[0]);
  const auto along1 = cosines<T>(reach_[1], n[1]);
  // The transform of a column of each height.
  auto columns = cosines<double>(reach_[2], n[2]);
  for (Index height = 1; height <= reach_[2]; ++height) {
    add_scaled(columns[height - 1], 1.0, columns[height].data());
  }

  const Index disc_values = (reach_[0] + 1) * half1;
  ThreadScratch<T> scratch(disc_values + half0, workspace);
  workspace.parallel_for(field.sheets(), [&](Index k2, int thread) {
    // The transform of the disc at each offset along axis 0.
    T* discs = scratch[thread];
    std::fill_n(discs, disc_values, T{0});
    for (Index i = 0; i <= reach_[0]; ++i) {
      for (Index j = 0; j < std::ssize(heights_[i]); ++j) {
        add_scaled(along1[j], static_cast<T>(columns[heights_[i][j]][k2] / cells_),
                   discs + i * half1);
      }
    }
    T* gain = discs + disc_values;
    const auto multiply_line = [&](Index k1) {
      const std::complex<T>* __restrict from = field.line(k1, k2);
      std::complex<T>* __restrict to = mean.line(k1, k2);
      for (Index k0 = 0; k0 < half0; ++k0) to[k0] = from[k0] * gain[k0];
      for (Index k0 = half0; k0 < n[0]; ++k0) to[k0] = from[k0] * gain[n[0] - k0];
    };
    for (Index k1 = 0; k1 < half1; ++k1) {
      std::fill_n(gain, half0, T{0});
      for (Index i = 0; i <= reach_[0]; ++i) add_scaled(along0[i], discs[i * half1 + k1], gain);
      multiply_line(k1);
      if (k1 > 0 && 2 * k1 < n[1]) multiply_line(n[1] - k1);
    }
  });
}

template void Ball::average(const Spectrum<float>&, Spectrum<float>&, Workspace&) const;
template void Ball::average(const Spectrum<double>&, Spectrum<double>&, Workspace&) const;

}  // namespace reion
