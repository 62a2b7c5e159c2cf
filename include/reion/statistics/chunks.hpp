#pragma once

#include <vector>

#include "reion/core/box.hpp"
#include "reion/core/view.hpp"

namespace reion {

/// A stretch of a lightcone along the line of sight, to be measured as a box.
struct Chunk {
  int line_of_sight = 2;
  Index first_slice = 0;
  Box box;

  [[nodiscard]] Index slices() const { return box.cells[line_of_sight]; }

  template <StridedArray Array>
  [[nodiscard]] View<const ValueOf<Array>> of(const Array& lightcone) const {
    return View<const ValueOf<Array>>(lightcone).sliced(line_of_sight, first_slice, slices());
  }
};

/// `count` chunks of equal depth, from the first slice on. Fewer than `count` slices are left over.
[[nodiscard]] inline std::vector<Chunk> split_into_chunks(const Box& lightcone, Index count,
                                                          int line_of_sight = 2) {
  require_between("the line of sight's axis", line_of_sight, 0, 2);
  const Index slices = lightcone.cells[line_of_sight];
  require(count >= 1 && count <= slices, "the number of chunks is ", count,
          ", but must lie between 1 and the ", slices, " slices");
  Chunk chunk{.line_of_sight = line_of_sight, .box = lightcone};
  chunk.box.cells[line_of_sight] = slices / count;
  chunk.box.length_mpc[line_of_sight] *=
      static_cast<double>(chunk.slices()) / static_cast<double>(slices);
  std::vector<Chunk> chunks(count, chunk);
  for (Index i = 0; i < count; ++i) chunks[i].first_slice = i * chunk.slices();
  return chunks;
}

}  // namespace reion
