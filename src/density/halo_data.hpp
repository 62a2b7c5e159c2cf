#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "density/halo_abundance.hpp"
#include "reion/core/memory.hpp"
#include "reion/density/halos.hpp"

namespace reion {

/// Work on halos goes in chunks of this many cells, counted in C order.
inline constexpr Index halo_chunk_cells = 2048;

[[nodiscard]] inline Index halo_chunks(const Box& box) {
  return round_up(box.size(), halo_chunk_cells) / halo_chunk_cells;
}

struct SingleHalo {
  Index cell;
  double mass_msun;

  friend auto operator<=>(const SingleHalo&, const SingleHalo&) = default;
};

/// The halos between two masses.
struct HaloBin {
  double lightest_msun = 0;
  double heaviest_msun = 0;
  double total = 0;
  /// One count per cell, in the narrowest type that holds the largest.
  std::variant<Scratch<std::uint8_t>, Scratch<std::uint16_t>, Scratch<float>> counts;
};

struct Halos::Data {
  /// In order of cell, and within a cell in an order that the halos alone decide.
  std::vector<SingleHalo, Allocator<SingleHalo>> singles;
  std::vector<HaloBin> bins;
  /// How the halos of a bin are spread in mass. A catalogue has no bins.
  std::optional<HaloAbundance> abundance;
};

}  // namespace reion
