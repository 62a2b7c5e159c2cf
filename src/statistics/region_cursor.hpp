#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "reion/statistics/region.hpp"

namespace reion {

/// Finds the cells of a region from their rank in C order, for ranks that never fall.
class RegionCursor {
 public:
  explicit RegionCursor(const Region& region) : region_(region) {}

  [[nodiscard, gnu::always_inline]] Shape at(Index rank) {
    if (rank >= row_end_) enter_row(rank);
    if (rank >= word_end_) enter_word(rank);
    return {i_, j_, word_ * Region::word_bits + bits_[rank - word_start_]};
  }

 private:
  void enter_row(Index rank) {
    const auto before = region_.cells_before_rows();
    ++row_;
    if (rank >= before[row_ + 1])
      row_ = std::ranges::upper_bound(before, rank) - before.begin() - 1;
    i_ = row_ / region_.box().cells[1];
    j_ = row_ % region_.box().cells[1];
    row_end_ = before[row_ + 1];
    word_end_ = before[row_];
    word_ = -1;
  }

  [[gnu::always_inline]] void enter_word(Index rank) {
    const Region::Word* words = region_.row(i_, j_);
    while (rank >= word_end_) {
      word_start_ = word_end_;
      word_end_ += std::popcount(words[++word_]);
    }
    int found = 0;
    for (Region::Word rest = words[word_]; rest != 0; rest &= rest - 1) {
      bits_[found++] = std::countr_zero(rest);
    }
  }

  const Region& region_;
  Index row_ = -1;
  Index i_ = 0;
  Index j_ = 0;
  Index word_ = 0;
  /// The ranks at which the present row ends, and the present word starts and ends.
  Index row_end_ = 0;
  Index word_start_ = 0;
  Index word_end_ = 0;
  /// Where the present word's set bits are.
  std::array<int, Region::word_bits> bits_{};
};

}  // namespace reion
