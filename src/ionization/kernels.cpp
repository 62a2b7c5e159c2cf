#include "ionization/kernels.hpp"

#include "core/dispatch.hpp"
#include "core/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ionization/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reion::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr Index block = 64;

template <Real T>
HWY_INLINE bool all_common(const T* density) {
  const hn::ScalableTag<T> d;
  auto highest = hn::LoadU(d, density);
  for (Index i = hn::MaxLanes(d); i < block; i += hn::MaxLanes(d)) {
    highest = hn::Max(highest, hn::LoadU(d, density + i));
  }
  return hn::AllTrue(d, hn::Le(highest, hn::Set(d, CollapseFit<T>::highest_common)));
}

template <class Operation>
void cell_loop(const Operation& operation, Index count, const Workspace& workspace) {
  for_cells(operation, count, workspace);
}

template <Real T>
double radius_loop(const NextRadius<T> next, Index count) {
  std::array<T, block> sums{};
  const auto advance = [&](Index start, auto length) {
    // Clang vectorises only with pointers that storing a mark, which is a byte, cannot change.
    const T* cells = next.density + start;
    T* roots = next.roots + start;
    Mark* marks = next.marks + start;
    const auto replace = [&](const auto& root_of) {
#pragma omp simd
      for (Index i = 0; i < Index{length}; ++i)
        sums[i] += next.replace(roots[i], marks[i], root_of(cells[i]));
    };
    if (length == block && all_common(cells)) {
      replace([&](T cell) { return next.fit.common_root(cell); });
    } else {
      replace([&](T cell) { return next.fit.root(cell); });
    }
  };
  Index start = 0;
  for (; start + block <= count; start += block) {
    // The next run of this half of the plane usually follows this one in memory.
    prefetch(next.roots + start, block, std::min<Index>(count, 2048));
    prefetch(next.marks + start, block, std::min<Index>(count, 2048));
    advance(start, std::integral_constant<Index, block>{});
  }
  advance(start, count - start);
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < block; ++i) sum += sums[i];
  return sum;
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <class Operation>
void for_cells_fast(const Operation& operation, Index count, const Workspace& workspace) {
  REION_DISPATCH(cell_loop<Operation>, operation, count, workspace);
}

template <Real T>
double sum_next_radius(const NextRadius<T>& operation, Index count, const Workspace& workspace) {
  REION_RETURN_ON_GPU(workspace, sum_cells(operation, count, workspace));
  REION_DISPATCH(radius_loop<T>, operation, count);
}

#define REION_INSTANTIATE(T)                                                     \
  template void for_cells_fast(const ApplyVerdict<T>&, Index, const Workspace&); \
  template void for_cells_fast(const Settle<T>&, Index, const Workspace&);       \
  template double sum_next_radius(const NextRadius<T>&, Index, const Workspace&);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion
#endif
