/// The unit is a run: consecutive cells of the region along the last axis. Runs are numbered in C
/// order, and those that overlap in neighbouring rows are found a word at a time.

#include "reion/statistics/friends_of_friends.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>

#include "core/dispatch.hpp"

// No vectors here: each build gains its instruction set's ways of counting bits.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/friends_of_friends.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

/// Two of the region's words at once, which halves the loops whose ends cannot be predicted.
using Word = std::uint64_t;
constexpr int word_bits = 64;

void widen(const Region::Word* narrow, Index count, Word* wide) {
  for (Index w = 0; w < count; w += 2) {
    wide[w / 2] = narrow[w] | (w + 1 < count ? Word{narrow[w + 1]} << Region::word_bits : 0);
  }
}

/// The first bit of each run of ones in `word`, which follows `previous`.
constexpr Word starts(Word word, Word previous) {
  return word & ~(word << 1U | previous >> (word_bits - 1));
}

/// The bits of `word` up to and including the lowest bit of `marks`.
constexpr Word up_to(Word word, Word marks) { return word & (marks ^ (marks - 1)); }

/// Disjoint sets of runs. An entry is a run's parent, or for a root minus the cells in its set.
class Groups {
 public:
  Groups(const Region& region, Workspace& workspace) : words_((region.words_per_row() + 1) / 2) {
    const Shape& cells = region.box().cells;
    bits_ = workspace.borrow<Word>(cells[0] * cells[1] * words_);
    first_run_.reserve(cells[0] * cells[1] + 1);
    first_run_.push_back(0);
    for (Index row = 0; row < cells[0] * cells[1]; ++row) {
      widen(region.row(0, 0) + row * region.words_per_row(), region.words_per_row(), bits(row));
      first_run_.push_back(first_run_.back() + count_runs(bits(row)));
    }
    memory_ = workspace.borrow<Index>(first_run_.back());
    entries_ = memory_.get();
  }

  /// Makes each run of `row` a set of its own.
  void add(Index row) {
    const Word* word = bits(row);
    Index* entry = entries_ + first_run_[row];
    Index start = 0;
    Word previous = 0;
    for (Index w = 0; w < words_; previous = word[w++]) {
      // Edges alternate between a run's first cell and the one after its last.
      Word inside = previous >> (word_bits - 1);
      for (Word edges = word[w] ^ (word[w] << 1U | inside); edges != 0; edges &= edges - 1) {
        const Index at = w * word_bits + std::countr_zero(edges);
        if (inside != 0) *entry++ = start - at;
        start = at;
        inside ^= 1U;
      }
    }
    if (previous >> (word_bits - 1) != 0) *entry = start - words_ * word_bits;
  }

  /// Joins the overlapping runs of two rows. With `after_neighbours`, the rows before each are
  /// already joined to them and to each other, so overlaps that those rows share are skipped.
  void join_rows(Index row, Index other, bool after_neighbours) {
    const Word* a = bits(row);
    const Word* b = bits(other);
    Index run_a = first_run_[row] - 1;
    Index run_b = first_run_[other] - 1;
    Word previous_a = 0;
    Word previous_b = 0;
    for (Index w = 0; w < words_; ++w) {
      const Word starts_a = starts(a[w], previous_a);
      const Word starts_b = starts(b[w], previous_b);
      Word overlaps = starts(a[w] & b[w], previous_a & previous_b);
      if (after_neighbours) overlaps &= ~(a[w - words_] & b[w - words_]);
      for (; overlaps != 0; overlaps &= overlaps - 1) {
        join(run_a + std::popcount(up_to(starts_a, overlaps)),
             run_b + std::popcount(up_to(starts_b, overlaps)));
      }
      run_a += std::popcount(starts_a);
      run_b += std::popcount(starts_b);
      previous_a = a[w];
      previous_b = b[w];
    }
  }

  void join_ends(Index row) { join(first_run_[row], first_run_[row + 1] - 1); }

  [[nodiscard]] std::vector<Index> sizes() const {
    std::vector<Index> cells;
    for (Index run = 0; run < first_run_.back(); ++run) {
      if (entries_[run] < 0) cells.push_back(-entries_[run]);
    }
    return cells;
  }

 private:
  [[nodiscard]] Word* bits(Index row) const { return bits_.get() + row * words_; }

  [[nodiscard]] Index count_runs(const Word* word) const {
    Index runs = std::popcount(starts(word[0], 0));
    for (Index w = 1; w < words_; ++w) runs += std::popcount(starts(word[w], word[w - 1]));
    return runs;
  }

  Index root(Index run) {
    Index top = run;
    while (entries_[top] >= 0) top = entries_[top];
    while (run != top) run = std::exchange(entries_[run], top);
    return top;
  }

  void join(Index run, Index other) {
    Index larger = root(run);
    Index smaller = root(other);
    if (larger == smaller) return;
    if (entries_[larger] > entries_[smaller]) std::swap(larger, smaller);
    entries_[larger] += std::exchange(entries_[smaller], larger);
  }

  Index words_;
  Scratch<Word> bits_;
  std::vector<Index> first_run_;
  Scratch<Index> memory_;
  Index* entries_ = nullptr;
};

std::vector<Index> group_sizes(const Region& region, bool periodic, Workspace& workspace) {
  const auto [n0, n1, n2] = region.box().cells;
  Groups groups(region, workspace);
  for (Index i = 0; i < n0; ++i) {
    for (Index j = 0; j < n1; ++j) {
      const Index row = i * n1 + j;
      groups.add(row);
      if (j > 0) groups.join_rows(row, row - 1, false);
      if (i > 0) groups.join_rows(row, row - n1, j > 0);
      if (!periodic) continue;
      if (region.contains(i, j, 0) && region.contains(i, j, n2 - 1)) groups.join_ends(row);
      if (j == n1 - 1) groups.join_rows(row, i * n1, false);
      if (i == n0 - 1) groups.join_rows(row, j, j > 0);
    }
  }
  return groups.sizes();
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

BubbleVolumes friends_of_friends(const Region& region, const FriendsOfFriendsOptions& options,
                                 Workspace& workspace) {
  workspace.require_cpu("finding friends of friends");
  if (region.cells() == 0) return {};
  BubbleVolumes volumes{
      .cells = [&] { REION_DISPATCH(group_sizes, region, options.periodic, workspace); }()};
  std::ranges::sort(volumes.cells, std::greater{});
  const double cell_mpc3 = region.box().cell_volume_mpc3();
  volumes.volume_mpc3.reserve(volumes.cells.size());
  for (const Index cells : volumes.cells) {
    volumes.volume_mpc3.push_back(static_cast<double>(cells) * cell_mpc3);
  }
  volumes.largest_fraction =
      static_cast<double>(volumes.cells.front()) / static_cast<double>(region.cells());
  return volumes;
}

}  // namespace reion
#endif
