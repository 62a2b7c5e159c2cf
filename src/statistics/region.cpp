#include "reion/statistics/region.hpp"

#include <atomic>
#include <bit>
#include <limits>
#include <numeric>

#include "core/dispatch.hpp"
#include "core/gpu.hpp"
#include "reion/core/grid.hpp"
#include "statistics/region_packing.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/region.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {

/// Packs the cells of plane `i` that pass, and counts them in each row.
/// Returns whether every value was finite.
template <Real T>
bool pack_plane(View<const T> field, Index i, CellTest<T> test, Region::Word* words,
                Index* counts) {
  using Word = Region::Word;
  const Index length = field.shape()[2];
  Word unusable = 0;
  const auto pack = [&](const T* cells, Word count) HWY_ATTR {
    Word word = 0;
    Word bad = 0;
#pragma omp simd reduction(| : word, bad)
    for (Word bit = 0; bit < count; ++bit) {
      word |= Word{test.passes(cells[bit])} << bit;
      bad |= Word{!CellTest<T>::usable(cells[bit])};
    }
    unusable |= bad;
    return word;
  };
  for (Index j = 0; j < field.shape()[1]; ++j) {
    Index count = 0;
    for (Index k = 0; k < length; k += Region::word_bits) {
      const T* cells = &field(i, j, k);
      // A constant count lets whole words unroll.
      const Word word = length - k >= Region::word_bits
                            ? pack(cells, Region::word_bits)
                            : pack(cells, static_cast<Word>(length - k));
      count += std::popcount(word);
      *words++ = word;
    }
    counts[j] = count;
  }
  return unusable == 0;
}

}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {
namespace {

template <Real T>
bool pack_cells(View<const T> field, CellTest<T> test, Region::Word* words, Index* counts,
                const Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, pack_cells(field, test, words, counts, workspace));
  const Index rows = field.shape()[1];
  const Index row_words = round_up(field.shape()[2], Region::word_bits) / Region::word_bits;
  const auto pack = [&](Index i) {
    REION_DISPATCH(pack_plane<T>, field, i, test, words + i * rows * row_words, counts + i * rows);
  };
  std::atomic<bool> finite = true;
  workspace.parallel_for(field.shape()[0], [&](Index i, int) {
    if (!pack(i)) finite = false;
  });
  return finite;
}

}  // namespace

template <Real T>
void Region::select(View<const T> field, Workspace& workspace) {
  box_.validate();
  require_shape("the field", field.shape(), box_.cells);
  constexpr double largest = std::numeric_limits<T>::max();
  require_between("the threshold", threshold_.value, -largest, largest);

  const Index rows = box_.cells[1];
  words_.resize(box_.cells[0] * rows * words_per_row());
  cells_before_.resize(box_.cells[0] * rows + 1);
  const Contiguous<T> cells(field, workspace);
  const bool finite = pack_cells(cells.view(), CellTest<T>(threshold_), words_.data(),
                                 cells_before_.data() + 1, workspace);
  // This finds the cell, and refuses it.
  if (!finite) summarise("the field", cells.view(), workspace);
  std::partial_sum(cells_before_.begin(), cells_before_.end(), cells_before_.begin());
}

template void Region::select(View<const float>, Workspace&);
template void Region::select(View<const double>, Workspace&);

}  // namespace reion
#endif
