#pragma once

/// One ray from its number to its end, for a thread of a GPU. The walks follow the vectors of
/// ray_walkers.hpp operation for operation. There is no CUDA here, so any build can test them.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "statistics/ray_rules.hpp"

namespace reion {

/// A region's bits and counts, in whichever memory the rays can reach.
struct RegionBits {
  const Region::Word* words;
  const Index* cells_before_rows;
  Shape cells;
  Index words_per_row;

  [[nodiscard]] constexpr bool contains(int i, int j, int k) const {
    const Region::Word word = words[(i * cells[1] + j) * words_per_row + k / Region::word_bits];
    return ((word >> (k % Region::word_bits)) & 1U) != 0;
  }

  /// The region's cell of this rank in C order.
  [[nodiscard]] constexpr std::array<int, 3> cell_of(Index rank) const {
    Index row = 0;
    for (Index end = cells[0] * cells[1]; end - row > 1;) {
      const Index middle = (row + end) / 2;
      if (cells_before_rows[middle] <= rank) {
        row = middle;
      } else {
        end = middle;
      }
    }
    const Region::Word* row_words = words + row * words_per_row;
    auto skip = static_cast<int>(rank - cells_before_rows[row]);
    int word = 0;
    while (skip >= std::popcount(row_words[word])) skip -= std::popcount(row_words[word++]);
    Region::Word rest = row_words[word];
    for (; skip > 0; --skip) rest &= rest - 1;
    return {static_cast<int>(row / cells[1]), static_cast<int>(row % cells[1]),
            word * Region::word_bits + std::popcount(~rest & (rest - 1))};
  }
};

/// Goes from one cell face to the next.
struct ExactWalk {
  bool periodic;

  [[nodiscard]] constexpr float length(const RegionBits& region, const RayGeometry& geometry,
                                       std::array<int, 3> cell, const RandomBlock& random) const {
    const float along = 2 * uniform(random[0], 23) - 1;
    const float across = std::sqrt((1 - along) * (1 + along));
    const float angle = uniform(random[1], 16) * (2 * std::numbers::pi_v<float>);
    const std::array per_cell{geometry.cell_sides[0] / (across * std::cos(angle)),
                              geometry.cell_sides[1] / (across * std::sin(angle)),
                              geometry.cell_sides[2] / along};
    std::array faces{uniform(random[1] >> 16U, 16), uniform(random[2], 16),
                     uniform(random[2] >> 16U, 16)};
    while (true) {
      std::array<float, 3> to_face{};
      for (int axis = 0; axis < 3; ++axis) to_face[axis] = faces[axis] * std::abs(per_cell[axis]);
      const float reached = std::min(std::min(to_face[0], to_face[1]), to_face[2]);
      bool left_box = false;
      for (int axis = 0; axis < 3; ++axis) {
        if (to_face[axis] != reached) continue;
        faces[axis] += 1;
        cell[axis] += per_cell[axis] < 0 ? -1 : 1;
        const auto count = static_cast<int>(region.cells[axis]);
        if (cell[axis] >= 0 && cell[axis] < count) continue;
        cell[axis] = cell[axis] < 0 ? count - 1 : 0;
        left_box = !periodic;
      }
      if (left_box || reached >= geometry.cap || !region.contains(cell[0], cell[1], cell[2])) {
        return reached;
      }
    }
  }

  /// The middle of the part of (0, 1) that the lowest `count` bits of `random` choose.
  [[nodiscard]] static constexpr float uniform(std::uint32_t random, unsigned count) {
    return (static_cast<float>(random & ((1U << count) - 1)) + 0.5F) /
           static_cast<float>(1U << count);
  }
};

/// Takes steps of one bin through the interpolated mask.
struct SteppingWalk {
  const DegreeTable* table;

  [[nodiscard]] constexpr float length(const RegionBits& region, const RayGeometry& geometry,
                                       const std::array<int, 3>& cell,
                                       const RandomBlock& random) const {
    const std::uint32_t theta = ((random[0] >> 9U) * 360) >> 23U;
    const std::uint32_t phi = ((random[1] >> 9U) * 360) >> 23U;
    const std::array step{table->sines[theta] * table->cosines[phi] / geometry.cell_sides[0],
                          table->sines[theta] * table->sines[phi] / geometry.cell_sides[1],
                          table->cosines[theta] / geometry.cell_sides[2]};
    for (Index survived = 0; survived < geometry.bins; ++survived) {
      std::array<float, 3> at{};
      bool in_box = true;
      for (int axis = 0; axis < 3; ++axis) {
        at[axis] =
            std::fma(static_cast<float>(survived + 1), step[axis], static_cast<float>(cell[axis]));
        in_box = in_box && at[axis] >= 0 && at[axis] <= geometry.last_cell[axis];
      }
      if (!in_box || interpolate(region, at) <= 0.5F) return static_cast<float>(survived);
    }
    return geometry.cap;
  }

  /// `at` lies in the box.
  [[nodiscard]] static constexpr float interpolate(const RegionBits& region,
                                                   const std::array<float, 3>& at) {
    std::array<int, 3> low{};
    std::array<int, 3> high{};
    std::array<float, 3> part{};
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = static_cast<int>(at[axis]);
      part[axis] = at[axis] - static_cast<float>(low[axis]);
      high[axis] = low[axis] + (part[axis] > 0 ? 1 : 0);
    }
    const auto edge = [&](int j, int k) {
      return (region.contains(low[0], j, k) ? 1 - part[0] : 0) +
             (region.contains(high[0], j, k) ? part[0] : 0);
    };
    const auto between = [](float share, float from, float to) {
      return std::fma(share, to - from, from);
    };
    const auto face = [&](int k) { return between(part[1], edge(low[1], k), edge(high[1], k)); };
    return between(part[2], face(low[2]), face(high[2]));
  }
};

/// A whole number, so that the order of a sum cannot change it.
using RayCounter = unsigned long long;

struct RayEnd {
  /// Counts to a bin's width. The most rays that may be cast still fit a counter.
  static constexpr float counts_per_bin = 0x1p24F;

  Index bin;
  /// How far it went past the bin's lower edge; zero if it was capped.
  RayCounter excess;
};

template <class Walk>
struct SingleRay {
  Walk walk;
  RegionBits region;
  RayGeometry geometry;
  RayStarts starts;
  std::uint64_t seed;

  [[nodiscard]] constexpr RayEnd operator()(Index ray) const {
    const RandomBlock random = ray_bits(static_cast<std::uint32_t>(ray / rays_per_launch),
                                        static_cast<std::uint32_t>(ray % rays_per_launch), seed);
    const float length =
        walk.length(region, geometry, region.cell_of(starts.rank(ray, random[3])), random);
    const Index bin = geometry.bin_of(length);
    const float excess = bin < geometry.bins ? length - static_cast<float>(bin) : 0;
    return {.bin = bin, .excess = static_cast<RayCounter>(excess * RayEnd::counts_per_bin)};
  }
};

/// Does the work of `cast_rays` with a back end's two functions. `place(pointer, count)` puts a
/// table where rays can reach it, until this returns. `count(single_ray)` casts every ray, and
/// returns a counter for each of `RayTally::counts` and then the sum of the excesses.
template <class Place, class Count>
[[nodiscard]] RayTally cast_singly(const Region& region, const RayBins& bins,
                                   const MeanFreePathOptions& options, const Place& place,
                                   const Count& count) {
  const Shape& cells = region.box().cells;
  const Index rows = cells[0] * cells[1];
  const RegionBits bits{.words = place(region.row(0, 0), rows * region.words_per_row()),
                        .cells_before_rows = place(region.cells_before_rows().data(), rows + 1),
                        .cells = cells,
                        .words_per_row = region.words_per_row()};
  const RayGeometry geometry(region.box(), bins, options.estimator);
  const RayStarts starts(region, options.rays);
  std::vector<RayCounter> counters;
  if (options.estimator == RayEstimator::exact) {
    counters =
        count(SingleRay<ExactWalk>{{options.periodic}, bits, geometry, starts, options.seed});
  } else {
    const DegreeTable table;
    counters =
        count(SingleRay<SteppingWalk>{{place(&table, 1)}, bits, geometry, starts, options.seed});
  }
  RayTally tally{.counts = std::vector<Index>(counters.begin(), counters.end() - 1),
                 .total_length = static_cast<double>(counters.back()) / RayEnd::counts_per_bin};
  for (Index bin = 0; bin <= bins.count; ++bin) {
    const double length = bin < bins.count ? static_cast<double>(bin) : geometry.length_if_capped;
    tally.total_length += length * static_cast<double>(tally.counts[bin]);
  }
  return tally;
}

}  // namespace reion
