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

template <Real T>
HWY_INLINE Mark marked(Verdict<T> verdict, T root, Mark mark) {
  return std::max(mark, root > verdict.threshold ? verdict.mark : Mark{0});
}

template <Real T>
void verdict_loop(Verdict<T> verdict, const T* roots, Mark* HWY_RESTRICT marks, Index count) {
  for (Index i = 0; i < count; ++i) marks[i] = marked(verdict, roots[i], marks[i]);
}

template <Real T>
double radius_loop(Verdict<T> verdict, CollapseFit<T> fit, const T* density, T* HWY_RESTRICT roots,
                   Mark* HWY_RESTRICT marks, Index count) {
  std::array<T, block> sums{};
  const auto advance = [&](Index start, auto length) {
    const T* cells = density + start;
    const auto replace = [&](const auto& root_of) {
      for (Index i = 0; i < length; ++i) {
        marks[start + i] = marked(verdict, roots[start + i], marks[start + i]);
        roots[start + i] = root_of(cells[i]);
        sums[i] += CollapseFit<T>::relative_fraction(roots[start + i]);
      }
    };
    if (length == block && all_common(cells)) {
      replace([&](T cell) { return fit.common_root(cell); });
    } else {
      replace([&](T cell) { return fit.root(cell); });
    }
  };
  Index start = 0;
  for (; start + block <= count; start += block) {
    // The next run of this half of the plane usually follows this one in memory.
    prefetch(roots + start, block, std::min<Index>(count, 2048));
    prefetch(marks + start, block, std::min<Index>(count, 2048));
    advance(start, std::integral_constant<Index, block>{});
  }
  advance(start, count - start);
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (Index i = 0; i < block; ++i) sum += sums[i];
  return sum;
}

template <Real T>
void settle_loop(PartialIonization<T> partial, const T* roots, const T* density, const Mark* marks,
                 T* HWY_RESTRICT neutral_fraction, Index count) {
  for (Index i = 0; i < count; ++i) {
    const T neutral = partial.neutral_fraction(roots[i], density[i]);
    neutral_fraction[i] = marks[i] != 0 ? T{0} : neutral;
  }
}

}  // namespace
}  // namespace reion::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reion {

template <Real T>
void apply_verdict(Verdict<T> verdict, const T* roots, Mark* marks, Index count) {
  REION_DISPATCH(verdict_loop<T>, verdict, roots, marks, count);
}

template <Real T>
double next_radius(Verdict<T> verdict, const CollapseFit<T>& fit, const T* density, T* roots,
                   Mark* marks, Index count) {
  REION_DISPATCH(radius_loop<T>, verdict, fit, density, roots, marks, count);
}

template <Real T>
void settle(const PartialIonization<T>& partial, const T* roots, const T* density,
            const Mark* marks, T* neutral_fraction, Index count) {
  REION_DISPATCH(settle_loop<T>, partial, roots, density, marks, neutral_fraction, count);
}

#define REION_INSTANTIATE(T)                                                                  \
  template void apply_verdict(Verdict<T>, const T*, Mark*, Index);                            \
  template double next_radius(Verdict<T>, const CollapseFit<T>&, const T*, T*, Mark*, Index); \
  template void settle(const PartialIonization<T>&, const T*, const T*, const Mark*, T*, Index);
REION_INSTANTIATE(float)
REION_INSTANTIATE(double)

}  // namespace reion
#endif
