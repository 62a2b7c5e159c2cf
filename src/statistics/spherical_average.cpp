#include "reion/statistics/spherical_average.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>
#include <optional>

#include "core/thread_scratch.hpp"
#include "reion/core/grid.hpp"
#include "statistics/ball.hpp"

namespace reion {
namespace {

/// A cell's largest radius so far, counted from 1, or 0 for none.
using Rank = std::uint8_t;

std::vector<double> radii_of(const Box& box, const SphericalAverageOptions& options) {
  std::vector<double> radii = options.radii_mpc;
  if (radii.empty()) {
    constexpr int count = 20;
    const double first = 2 * std::max({box.cell_mpc(0), box.cell_mpc(1), box.cell_mpc(2)});
    const double last = std::ranges::min(box.length_mpc) / 2;
    require(last > first * (1 + 1e-9), "half the box's shortest side is ", last,
            " Mpc, but must exceed two cells (", first, " Mpc) unless radii_mpc is given");
    for (int i = 0; i < count - 1; ++i) {
      radii.push_back(first * std::pow(last / first, i / (count - 1.0)));
    }
    radii.push_back(last);
  }
  require(std::ssize(radii) <= SphericalAverageOptions::max_radii, "radii_mpc has ", radii.size(),
          " entries, but may have at most ", SphericalAverageOptions::max_radii);
  double previous = 0;
  for (const double radius : radii) {
    require_between("an entry of radii_mpc", radius, 0, std::ranges::max(box.length_mpc) / 2);
    require(radius > previous, "radii_mpc must rise from 0, but ", radius, " follows ", previous);
    previous = radius;
  }
  return radii;
}

/// `box` with enough cells added that `ball` cannot wrap from one face to the other, in sizes that
/// transform quickly: 8, 9, 10, 12 or 14 times a power of two.
Box padded_for(const Ball& ball, const Box& box) {
  Box padded = box;
  for (int axis = 0; axis < 3; ++axis) {
    const Index least = box.cells[axis] + ball.reach()[axis];
    const auto unit = std::max<Index>(std::bit_floor(static_cast<std::uint64_t>(least)) / 8, 1);
    const Index size = round_up(least, unit);
    padded.cells[axis] = size > 10 * unit ? round_up(size, 2 * unit) : size;
  }
  return padded;
}

template <Real T>
Spectrum<T> transform_within(View<const T> field, const Box& padded, Workspace& workspace) {
  const Shape& cells = field.shape();
  if (cells == padded.cells) return forward_transform(field, padded, workspace);
  const ScratchField<T> scratch(padded.cells, workspace);
  const View<T> whole = scratch.view();
  workspace.parallel_for(padded.cells[0], [&](Index i, int) {
    std::fill_n(whole.plane(i), whole.plane_size(), T{0});
  });
  copy(field, View<T>(whole.data(), cells, whole.strides()), workspace);
  return forward_transform<T>(whole, padded, workspace);
}

/// Gives `rank` to the cells whose mean is at least `least`, and returns the largest mean.
template <Real T>
T mark(const Spectrum<T>& mean, T least, Rank rank, View<Rank> ranks, Workspace& workspace) {
  const Shape& cells = ranks.shape();
  const Index row_length = mean.box().cells[2];
  std::vector<T> largest(cells[0], std::numeric_limits<T>::lowest());
  inverse_transform(mean, {}, Planes{.count = cells[0]}, workspace, [&](const CellRun<T>& run) {
    T top = largest[run.plane];
    for (Index done = 0; done < run.count;) {
      const Index j = (run.offset + done) / row_length;
      const Index k = (run.offset + done) % row_length;
      const Index count = std::min(run.count - done, cells[2] - k);
      if (j < cells[1] && count > 0) {
        const T* __restrict values = run.values + done;
        Rank* __restrict row = &ranks(run.plane, j, k);
        const T needed = least;
        const Rank given = rank;
#pragma omp simd reduction(max : top)
        for (Index c = 0; c < count; ++c) {
          row[c] = values[c] >= needed ? given : row[c];
          top = values[c] > top ? values[c] : top;
        }
      }
      done += row_length - k;
    }
    largest[run.plane] = top;
  });
  return std::ranges::max(largest);
}

SphereSizes count_ranks(View<const Rank> ranks, std::vector<double> radii, Workspace& workspace) {
  const Index count = std::ssize(radii);
  ThreadScratch<Index> counts(count, workspace);
  workspace.parallel_for(ranks.shape()[0], [&](Index i, int thread) {
    Index* own = counts[thread];
    for (const Rank rank : std::span(ranks.plane(i), ranks.plane_size())) {
      if (rank != 0) ++own[rank - 1];
    }
  });
  SphereSizes sizes{.r_mpc = std::move(radii), .cells = std::vector<Index>(count)};
  for (int thread = 0; thread < workspace.threads(); ++thread) {
    for (Index r = 0; r < count; ++r) sizes.cells[r] += counts[thread][r];
  }
  const auto total = static_cast<double>(std::reduce(sizes.cells.begin(), sizes.cells.end()));
  for (Index r = 0; r < count; ++r) {
    sizes.fraction.push_back(static_cast<double>(sizes.cells[r]) / std::max(total, 1.0));
    sizes.mean_r_mpc += sizes.fraction[r] * sizes.r_mpc[r];
  }
  sizes.volume_fraction = total / static_cast<double>(ranks.size());
  return sizes;
}

}  // namespace

template <Real T>
SphereSizes detail::sphere_sizes(View<const T> field, const Box& box,
                                 const SphericalAverageOptions& options, Workspace& workspace) {
  workspace.require_cpu("the spherical average");
  box.validate();
  require_shape("the field", field.shape(), box.cells);
  require_between("the threshold", options.threshold, -1e30, 1e30);
  std::vector<double> radii = radii_of(box, options);
  const auto grid_for = [&](const Ball& ball) {
    return options.periodic ? box : padded_for(ball, box);
  };
  workspace.require_memory("the spherical average",
                           3 * grid_for(Ball(box, radii.back())).template field_bytes<T>());

  const FieldSummary summary = summarise("the field", field, workspace);
  const double top = options.periodic ? summary.max : std::max(summary.max, 0.0);
  const double rounding =
      16 * std::numeric_limits<T>::epsilon() * std::max(-summary.min, summary.max);
  const double least = options.threshold - rounding;
  const ScratchField<Rank> ranks(box.cells, workspace);
  std::fill_n(ranks.view().data(), box.size(), Rank{0});

  // A ball's shortfall is its sum of `top` - value. That only grows with the radius, so the least
  // that was found rules out the radii that could not afford it.
  double shortfall = 0;
  std::optional<Spectrum<T>> modes;
  for (std::size_t r = 0; r < radii.size(); ++r) {
    const Ball ball(box, radii[r]);
    if (shortfall > (top - least) * ball.cells()) continue;
    if (const Box grid = grid_for(ball); !modes || modes->box() != grid) {
      modes.reset();
      modes = transform_within(field, grid, workspace);
    }
    Spectrum<T> mean(modes->box(), workspace);
    ball.average(*modes, mean, workspace);
    const T best =
        mark(mean, static_cast<T>(least), static_cast<Rank>(r + 1), ranks.view(), workspace);
    shortfall = (top - best - rounding) * ball.cells();
  }
  return count_ranks(ranks.view(), std::move(radii), workspace);
}

template SphereSizes detail::sphere_sizes(View<const float>, const Box&,
                                          const SphericalAverageOptions&, Workspace&);
template SphereSizes detail::sphere_sizes(View<const double>, const Box&,
                                          const SphericalAverageOptions&, Workspace&);

SphereSizes spherical_average(const Region& region, const SphericalAverageOptions& options,
                              Workspace& workspace) {
  workspace.require_cpu("the spherical average");
  const Shape& cells = region.box().cells;
  const ScratchField<float> scratch(cells, workspace);
  const View<float> mask = scratch.view();
  workspace.parallel_for(cells[0], [&](Index i, int) {
    for (Index j = 0; j < cells[1]; ++j) {
      for (Index k = 0; k < cells[2]; ++k) mask(i, j, k) = region.contains(i, j, k) ? 1 : 0;
    }
  });
  return spherical_average(mask, region.box(), options, workspace);
}

}  // namespace reion
