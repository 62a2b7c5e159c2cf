#pragma once

/// The random part of sampling halos. A draw depends only on the seed, the cell and its stream.

#include <array>
#include <cmath>
#include <cstdint>

#include "density/halo_data.hpp"
#include "reion/core/random.hpp"

namespace reion {

/// The random words of streams 4 `block` to 4 `block` + 3 of a cell.
[[nodiscard]] constexpr RandomBlock halo_words(std::uint64_t seed, Index cell, std::uint32_t block,
                                               std::uint32_t draw = 0) {
  // The last word keeps these counters apart from those of modes and of `RandomStream`s.
  return philox({static_cast<std::uint32_t>(cell), static_cast<std::uint32_t>(cell >> 32), draw,
                 0x68616C00 + block},
                seed);
}

/// The draws of one chunk of cells.
class ChunkDraws {
 public:
  /// Takes `size` overdensities from cell `first` on.
  template <Real T>
  ChunkDraws(std::uint64_t seed, const T* density, Index first, Index size);

  [[nodiscard]] std::int32_t level(Index at) const { return levels_[at]; }

  /// A word for each cell. Streams are made four at a time, so take them in order.
  [[nodiscard]] const std::uint32_t* words(int stream);

  /// Writes Poisson counts whose means are `expected` at each cell's `DensityLevel`, and returns
  /// their sum. The word of `stream` is the quantile, so a count changes little when its mean does.
  template <class Count>
  double poisson(int stream, const float* expected, Count* counts);

 private:
  template <class T>
  using Cells = std::array<T, halo_chunk_cells>;

  alignas(64) Cells<std::int32_t> levels_;
  alignas(64) std::array<std::uint32_t, 4 * halo_chunk_cells> words_;
  std::uint64_t seed_;
  Index first_;
  Index size_;
  int block_ = -1;
};

/// More than `ChunkDraws::poisson` can give for this mean.
[[nodiscard]] inline double poisson_ceiling(double mean) { return mean + 6 * std::sqrt(mean) + 10; }

}  // namespace reion
