/// Rows are padded to whole words, so that a warp's threads hold the cells of one word.

#include "core/cell_loops.cuh"
#include "statistics/region_packing.hpp"

namespace reion::gpu {
namespace {

using Counter = unsigned long long;
static_assert(sizeof(Counter) == sizeof(Index));

template <Real T>
struct PackCell {
  View<const T> field;
  CellTest<T> test;
  View<Region::Word> words;
  Counter* counts;
  Counter* unusable;

  __device__ void operator()(Index i, Index j, Index k) const {
    const bool inside = k < field.shape()[2];
    const T value = inside ? field(i, j, k) : 0;
    const Region::Word word = __ballot_sync(~0U, inside && test.passes(value));
    const bool usable = __all_sync(~0U, test.usable(value));
    if (k % Region::word_bits != 0) return;
    words(i, j, k / Region::word_bits) = word;
    atomicAdd(&counts[i * field.shape()[1] + j], static_cast<Counter>(__popc(word)));
    if (!usable) atomicAdd(unusable, Counter{1});
  }
};

}  // namespace

template <Real T>
bool pack_cells(View<const T> field, CellTest<T> test, Region::Word* words, Index* counts,
                const Workspace& workspace) {
  const Shape& n = field.shape();
  const Index rows = n[0] * n[1];
  const Index padded = round_up(n[2], Region::word_bits);
  const ScratchField<Region::Word> packed({n[0], n[1], padded / Region::word_bits}, workspace);
  const Scratch<Counter> counters = workspace.borrow<Counter>(rows + 1);
  check(cudaMemsetAsync(counters.get(), 0, (rows + 1) * sizeof(Counter), workspace.gpu().stream()));
  for_grid(PackCell<T>{field, test, packed.view(), counters.get(), counters.get() + rows},
           {n[0], n[1], padded}, workspace);
  Counter unusable = 0;
  transfer(words, packed.view().data(), packed.view().size() * sizeof(Region::Word), workspace);
  transfer(counts, counters.get(), rows * sizeof(Counter), workspace);
  transfer(&unusable, counters.get() + rows, sizeof(Counter), workspace);
  return unusable == 0;
}

template bool pack_cells(View<const float>, CellTest<float>, Region::Word*, Index*,
                         const Workspace&);
template bool pack_cells(View<const double>, CellTest<double>, Region::Word*, Index*,
                         const Workspace&);

}  // namespace reion::gpu
