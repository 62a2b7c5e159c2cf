#include "statistics/corner_grid.hpp"

#include <array>
#include <vector>

namespace reion {
namespace {

/// Moves each of the four lowest bits to the bottom of a byte.
constexpr std::uint32_t spread(std::uint32_t bits) { return (bits & 15U) * 0x204081U & 0x1010101U; }

}  // namespace

CornerGrid::CornerGrid(const Region& region, Workspace& workspace) {
  const Shape& cells = region.box().cells;
  const Index row_words = words_per_row(region.box());
  words_ = workspace.borrow<std::uint32_t>(cells[0] * cells[1] * row_words);
  const std::vector<Region::Word> outside(region.words_per_row());
  const auto row = [&](Index i, Index j) {
    return i < cells[0] && j < cells[1] ? region.row(i, j) : outside.data();
  };
  workspace.parallel_for(cells[0], [&](Index i, int) {
    for (Index j = 0; j < cells[1]; ++j) {
      const std::array rows{row(i, j), row(i + 1, j), row(i, j + 1), row(i + 1, j + 1)};
      std::uint32_t* out = words_.get() + (i * cells[1] + j) * row_words;
      std::uint32_t next = 0;
      for (Index word = row_words - 1; word >= 0; --word) {
        std::uint32_t near = 0;
        for (unsigned r = 0; r < 4; ++r) near |= spread(rows[r][word / 8] >> (word % 8 * 4)) << r;
        out[word] = near | (near >> 8U | next << 24U) << 4U;
        next = near;
      }
    }
  });
}

}  // namespace reion
