#include "reion/statistics/region.hpp"

#include <atomic>
#include <bit>
#include <limits>
#include <numeric>

#include "core/dispatch.hpp"
#include "reion/core/grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "statistics/region.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {

/// Packs the cells of plane `i` for which `sign` × value ≥ `least`, and counts them in each row.
/// Returns whether every value was finite.
template <Real T>
bool pack_plane(View<const T> field, Index i, T sign, T least, Region::Word* words, Index* counts) {
  using Word = Region::Word;
  const Index length = field.shape()[2];
  Word unusable = 0;
  const auto pack = [&](const T* cells, Word count) HWY_ATTR {
    Word word = 0;
    Word bad = 0;
#pragma omp simd reduction(| : word, bad)
    for (Word bit = 0; bit < count; ++bit) {
      word |= Word{sign * cells[bit] >= least} << bit;
      bad |= Word{!(std::abs(cells[bit]) <= std::numeric_limits<T>::max())};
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

template <Real T>
void Region::select(View<const T> field, Workspace& workspace) {
  workspace.require_cpu("choosing a region");
  box_.validate();
  require_shape("the field", field.shape(), box_.cells);
  constexpr double largest = std::numeric_limits<T>::max();
  require_between("the threshold", threshold_.value, -largest, largest);

  const Index rows = box_.cells[1];
  words_.resize(box_.cells[0] * rows * words_per_row());
  cells_before_.resize(box_.cells[0] * rows + 1);
  const Contiguous<T> cells(field, workspace);
  const T sign = threshold_.side == Side::at_or_above ? 1 : -1;
  const T least = sign * static_cast<T>(threshold_.value);
  const auto pack = [&](Index i) {
    REION_DISPATCH(pack_plane<T>, cells.view(), i, sign, least, &words_[i * rows * words_per_row()],
                   &cells_before_[i * rows + 1]);
  };
  std::atomic<bool> finite = true;
  workspace.parallel_for(box_.cells[0], [&](Index i, int) {
    if (!pack(i)) finite = false;
  });
  // This finds the cell, and refuses it.
  if (!finite) summarise("the field", cells.view(), workspace);
  std::partial_sum(cells_before_.begin(), cells_before_.end(), cells_before_.begin());
}

template void Region::select(View<const float>, Workspace&);
template void Region::select(View<const double>, Workspace&);

}  // namespace reion
#endif
