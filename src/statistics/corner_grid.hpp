#pragma once

#include <cstdint>

#include "reion/statistics/region.hpp"

namespace reion {

/// All that trilinear interpolation of a region needs, in one byte per cell: bit a + 2b + 4c says
/// whether the region holds cell (i + a, j + b, k + c). Four cells share a word, lowest first.
class CornerGrid {
 public:
  CornerGrid(const Region& region, Workspace& workspace);

  [[nodiscard]] static Index words_per_row(const Box& box) { return (box.cells[2] + 3) / 4; }
  [[nodiscard]] const std::uint32_t* words() const { return words_.get(); }

 private:
  Scratch<std::uint32_t> words_;
};

}  // namespace reion
